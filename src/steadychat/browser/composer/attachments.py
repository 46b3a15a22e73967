"""Uploads the draft's files, one at a time, and shows each above the composer.

Only XMLHttpRequest reports an upload's progress in every browser.
"""

from __future__ import annotations

from typing import Any

import js

from steadychat.browser.composer.outbox import Outbox
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import announce, find, from_template, keep_focus, listen, t
from steadychat.browser.thread.thread import Thread
from steadychat.core.draft import Attachment
from steadychat.core.uploads import MAX_BYTES, MAX_MEGABYTES, MAX_PER_MESSAGE


class Attachments:
    def __init__(self, thread: Thread, outbox: Outbox) -> None:
        self._view, self._outbox, self._draft = thread.view, outbox, outbox.draft
        self._cards: dict[Attachment, Any] = {}
        self._notes: dict[Attachment, str] = {}
        """For a file that is attached, but that a model cannot read."""
        self._current: Attachment | None = None
        self._shown: object = None
        self._request = js.XMLHttpRequest.new()
        listen(self._request.upload, "progress", self._progressed)
        listen(self._request, "loadend", self._ended)
        controls.on({"remove-file": self._remove, "retry-file": self._retry})
        outbox.changed.connect(self._changed)
        for file in self._draft.files:
            if file.id:
                self._check(file)

    def _check(self, file: Attachment) -> None:
        """A draft can outlast its files: they are swept up, or another tab removes them."""

        def answered(response: api.Response) -> None:
            if response.status == 404:
                file.id, file.problem = "", t("file_gone")
                self._outbox.update()

        api.request("HEAD", api.url("files/" + file.id), answered)

    def _changed(self) -> None:
        count, refused = 0, False
        for file in self._draft.files:
            if file.uploading:
                file.problem = _refusal(file, count)
                refused = refused or bool(file.problem)
            count += not file.problem
        if refused:
            self._outbox.update()
            return
        waiting = [file for file in self._draft.files if file.uploading]
        if waiting and not self._current:
            file = self._current = waiting[0]
            self._request.open("POST", api.url("files", session_id=api.SESSION, name=file.name))
            self._request.send(file.source)
        shown = [(file, file.id, file.problem) for file in self._draft.files]
        if shown != self._shown:
            self._shown = shown
            self._view.hold(self._show)

    def _progressed(self, event: Any) -> None:
        if self._current in self._cards:
            find("progress", self._cards[self._current]).value = event.loaded / max(event.total, 1)

    def _ended(self, _: object) -> None:
        file, self._current = self._current, None
        status = self._request.status
        try:
            response = api.Response(status, self._request.responseText)
        except ValueError:  # Not our JSON: a proxy's page, or no answer.
            response = api.Response(status if status >= 300 else 0)
        if file and response.ok:
            file.id, file.is_image = response.data["id"], bool(response.data["width"])
            self._notes[file] = response.data["problem"] or ""
            announce(t("file_attached", file.name))
        elif file:
            file.problem = response.problem
        if status == 401:
            api.refused.send()
        self._outbox.update()

    def _file_at(self, button: Any) -> Attachment:
        return next(file for file, card in self._cards.items() if card.contains(button))

    def _retry(self, button: Any) -> None:
        keep_focus(button, find("[data-composer]"))
        self._file_at(button).problem = ""
        self._outbox.update()

    def _remove(self, button: Any) -> None:
        file = self._file_at(button)
        self._draft.files.remove(file)
        if file.id:
            api.request("DELETE", api.url("files/" + file.id), lambda _: None)
        elif file is self._current:
            self._request.abort()
        self._outbox.update()

    def _show(self) -> None:
        for file in list(self._cards):
            if file not in self._draft.files:
                keep_focus(self._cards[file], find("[data-composer]"))
                self._cards.pop(file).remove()
                self._notes.pop(file, None)
        for file in self._draft.files:
            if file not in self._cards:
                card = self._cards[file] = from_template("attachment")
                find("b", card).textContent = card.title = file.name
                find(".icon", card).setAttribute("aria-label", t("remove_file", file.name))
                find("#attachments").append(card)
            self._draw(file, self._cards[file])

    def _draw(self, file: Attachment, card: Any) -> None:
        phase = "failed" if file.problem else "uploading" if file.uploading else "attached"
        if card.getAttribute("data-attachment") == phase:
            return
        card.setAttribute("data-attachment", phase)
        note = t("not_attached", file.problem) if file.problem else self._notes.get(file, "")
        find('[role="alert"]', card).textContent = note
        find("progress", card).hidden = not file.uploading
        may_pass = file.problem and file.source is not None and file.source.size <= MAX_BYTES
        find('[data-action="retry-file"]', card).hidden = not may_pass
        find("img", card).hidden = not (file.id and file.is_image)
        if file.id and file.is_image:
            find("img", card).src = api.url("files/" + file.id)


def _refusal(file: Attachment, before_it: int) -> str:
    if file.source is None:
        return t("upload_interrupted")
    if file.source.size > MAX_BYTES:
        return t("file_too_large", MAX_MEGABYTES)
    return t("too_many_files", MAX_PER_MESSAGE) if before_it >= MAX_PER_MESSAGE else ""
