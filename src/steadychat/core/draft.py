"""The draft: all that the reader has typed in this conversation, in this tab, and not yet sent.

That is the composer's text and any open edits. Text leaves only when the server has it, or when
the reader discards it. An edit whose question goes moves to the composer.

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


class Attempt:
    """A send that the server has not been seen to store.

    `typed` is what the reader wrote, and `content` what an extension made of it.
    """

    def __init__(self, client_id: str, typed: str, content: str, replaces: str | None) -> None:
        self.client_id = client_id
        self.typed = typed
        self.content = content
        self.replaces = replaces


class Draft:
    def __init__(self) -> None:
        self.text = ""
        self.edits: dict[str, Edit] = {}
        self.attempt: Attempt | None = None

    def typed(self, text: str) -> None:
        self.text = text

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
                    self._prepend(edit.text)

    def attempting(self, typed: str, content: str, replaces: str | None, new_id: str) -> Attempt:
        """The same words again keep their `client_id`, in case only the answer was lost."""
        last = self.attempt
        same = last and (last.content, last.replaces) == (content, replaces)
        self.attempt = Attempt(
            last.client_id if last and same else new_id, typed, content, replaces
        )
        return self.attempt

    def stored(self, client_ids: list[str]) -> Attempt | None:
        """The server has these. Returns the attempt if it is among them."""
        attempt = self.attempt
        if not attempt or attempt.client_id not in client_ids:
            return None
        self.attempt = None
        edit = self.edits.get(attempt.replaces or "")
        if not attempt.replaces:  # The reader may have typed on.
            self.text = self.text.replace(attempt.typed, "", 1)
        elif edit and edit.text == attempt.typed:
            self.discard_edit(attempt.replaces)
        return attempt

    def record(self) -> str:
        """What to store, which is nothing if nothing has been typed."""
        edits = {name: edit.text for name, edit in self.edits.items() if edit.changed}
        if not self.text and not edits:
            return ""
        sent = self.attempt
        attempt = sent and [sent.client_id, sent.typed, sent.content, sent.replaces]
        return json.dumps({"text": self.text, "edits": edits, "attempt": attempt})

    def restore(self, record: str, client_ids: list[str]) -> None:
        """Takes back a stored draft, less what the server turns out to have."""
        earlier = Draft()
        try:
            fields: Any = json.loads(record)
            earlier.text = fields["text"] + ""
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
        self.attempt = earlier.attempt
        if earlier.text not in self.text:  # Firefox refills the composer by itself.
            self._prepend(earlier.text)

    def _prepend(self, text: str) -> None:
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
