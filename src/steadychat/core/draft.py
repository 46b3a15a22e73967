"""The draft: all that the reader has typed in this conversation, in this tab, and not yet sent.

That is the composer's text and files, and any open edits. Text leaves only when the server has it,
or when the reader discards it. An edit whose question goes moves to the composer.

Each tab stores its own draft, so no tab can lose another's. Every draft is also on a list that the
tabs share and that outlasts them; a tab with none of its own takes over the newest.
"""

from __future__ import annotations

import json
from typing import Any

SHARED_DRAFTS = 20


class Edit:
    """New words for the question at `position`."""

    def __init__(self, position: int, original: str) -> None:
        self.position = position
        self.original = original
        self.text = original

    @property
    def changed(self) -> bool:
        return self.text != self.original


class Attachment:
    """A file in the composer. It is on its way up until it has an `id` or a `problem`."""

    def __init__(self, name: str, id: str = "", is_image: bool = False, problem: str = "") -> None:
        self.name = name
        self.id = id
        self.is_image = is_image
        self.problem = problem
        self.source: Any = None
        """The browser's own handle on it, which a reload loses."""

    @property
    def uploading(self) -> bool:
        return not (self.id or self.problem)


class Attempt:
    """A send that the server has not been seen to store.

    `typed` is its share of the draft's text, and `content` what an extension made of that.
    """

    def __init__(
        self,
        client_id: str,
        typed: str,
        content: str,
        replaces: str | None,
        files: list[str] | None = None,
    ) -> None:
        self.client_id = client_id
        self.typed = typed
        self.content = content
        self.replaces = replaces
        self.files = files or []


class Draft:
    def __init__(self) -> None:
        self.text = ""
        self.files: list[Attachment] = []
        self.edits: dict[str, Edit] = {}
        self.attempt: Attempt | None = None

    def typed(self, text: str) -> None:
        self.text = text
        if self.attempt and not self.attempt.replaces and self.attempt.typed not in text:
            self.attempt.typed = ""  # What is typed from now on is new, even if it reads the same.

    def quote(self, text: str) -> None:
        lines = "\n".join([("> " + line).rstrip() for line in text.strip("\n").split("\n")])
        self.text = (self.text.rstrip("\n") + "\n\n" if self.text else "") + lines + "\n\n"

    def open_edit(self, message_id: str, position: int, original: str) -> None:
        if message_id not in self.edits:
            self.edits[message_id] = Edit(position, original)

    def edited(self, message_id: str, text: str) -> None:
        self.edits[message_id].text = text

    def discard_edit(self, message_id: str) -> None:
        self.edits.pop(message_id, None)

    def cut(self, kept: int) -> None:
        """Only the first `kept` messages are still there."""
        for message_id, edit in list(self.edits.items()):
            if edit.position > kept:
                del self.edits[message_id]
                if edit.changed:
                    self.prepend(edit.text)

    def attempting(self, attempt: Attempt) -> None:
        """The same question again keeps its `client_id`, in case only the answer was lost."""
        last, self.attempt = self.attempt, attempt
        question = attempt.content, attempt.replaces, attempt.files
        if last and (last.content, last.replaces, last.files) == question:
            attempt.client_id = last.client_id

    def stored(self, client_ids: list[str]) -> Attempt | None:
        """The server has these. Returns the attempt if it is among them."""
        attempt = self.attempt
        if not attempt or attempt.client_id not in client_ids:
            return None
        self.attempt = None
        edit = self.edits.get(attempt.replaces or "")
        if not attempt.replaces:  # The reader may have typed on.
            self.text = self.text.replace(attempt.typed, "", 1)
            self.files = [file for file in self.files if file.id not in attempt.files]
        elif edit and edit.text == attempt.typed:
            self.discard_edit(attempt.replaces)
        return attempt

    def record(self) -> str:
        """What to store, which is nothing if nothing has been typed."""
        edits = {name: edit.text for name, edit in self.edits.items() if edit.changed}
        files = [[file.name, file.id, file.is_image] for file in self.files if not file.problem]
        if not (self.text or edits or files):
            return ""
        sent = self.attempt
        attempt = sent and [sent.client_id, sent.typed, sent.content, sent.replaces, sent.files]
        return json.dumps({"text": self.text, "files": files, "edits": edits, "attempt": attempt})

    def restore(self, record: str, client_ids: list[str]) -> None:
        """Takes back a stored draft, less what the server turns out to have."""
        earlier = Draft()
        try:
            fields: Any = json.loads(record)
            earlier.text = fields["text"] + ""  # Raises TypeError unless it is text.
            earlier.files = [Attachment(*file) for file in fields["files"]]
            for name, text in fields["edits"].items():
                earlier.open_edit(name, 1, "")
                earlier.edited(name, text + "")
            if fields["attempt"]:
                earlier.attempt = Attempt(*fields["attempt"])
                earlier.stored(client_ids)
        except (ValueError, TypeError, KeyError, AttributeError):
            earlier = Draft()
            earlier.text = record  # Whatever it is, it may be someone's words.
        earlier.cut(kept=0)
        self.attempt, self.files = earlier.attempt, earlier.files + self.files
        if not self.text.startswith(earlier.text):  # Firefox refills the composer by itself.
            self.prepend(earlier.text)

    def prepend(self, text: str) -> None:
        self.text = text + "\n\n" + self.text if self.text else text


def shared_records(stored: str) -> list[str]:
    """The drafts that the tabs share, the newest last."""
    try:
        records = json.loads(stored)
    except ValueError:
        records = None
    if isinstance(records, list) and all(isinstance(record, str) for record in records):
        return records
    return [stored] if stored else []


def share(stored: str, former: str, record: str) -> str:
    """The shared list, with one tab's `former` record replaced."""
    others = [other for other in shared_records(stored) if other not in (former, record)]
    records = (others + [record] if record else others)[-SHARED_DRAFTS:]
    return json.dumps(records) if records else ""
