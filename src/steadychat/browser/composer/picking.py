"""Takes files into the draft from the button, a paste or a drop. `attachments` uploads them.

They join the draft at once, so that a Send that comes before that module does not go without them.
"""

from typing import Any

from steadychat.browser.composer.outbox import Outbox
from steadychat.browser.platform import modules
from steadychat.browser.platform.dom import as_list, bridge, document, find, listen
from steadychat.browser.thread.thread import Thread
from steadychat.core.draft import Attachment


class Picking:
    def __init__(self, thread: Thread, outbox: Outbox) -> None:
        self._thread, self._outbox = thread, outbox
        self._input = find("[data-attach]")
        self._attachments: Any = None
        listen(self._input, "change", self._chosen)
        listen(document, "paste", self._pasted, passive=False)
        listen(document, "dragover", self._dragged, passive=False)
        listen(document, "dragleave", self._dragged)
        listen(document, "drop", self._dropped, passive=False)
        while bridge.earlyFiles.length:
            files, types = bridge.earlyFiles.shift()
            if not _is_text(types):
                self._take(list(files))
        self._input.value = ""
        if outbox.draft.files:
            modules.load("composer.attachments", self._loaded)

    def _chosen(self, _: object) -> None:
        self._take(as_list(self._input.files))
        self._input.value = ""  # Or choosing the same file again would be no change.

    def _pasted(self, event: Any) -> None:
        clipboard = event.clipboardData
        if _offers_files(event, clipboard) and not _is_text(clipboard.types.join()):
            event.preventDefault()
            self._take(as_list(clipboard.files))

    def _dragged(self, event: Any) -> None:
        over = event.type == "dragover" and _offers_files(event, event.dataTransfer)
        find(".composer").classList.toggle("dropping", over)
        if over:
            event.preventDefault()

    def _dropped(self, event: Any) -> None:
        self._dragged(event)
        if _offers_files(event, event.dataTransfer):
            event.preventDefault()
            self._take(as_list(event.dataTransfer.files))

    def _take(self, files: list[Any]) -> None:
        for file in files:
            attachment = Attachment(file.name)
            attachment.source = file
            self._outbox.draft.files.append(attachment)
        modules.load("composer.attachments", self._loaded)

    def _loaded(self, module: Any) -> None:
        draft = self._outbox.draft
        if not module:  # The reader has been told. A file that never shows must not hold up Send.
            draft.files = [file for file in draft.files if not file.uploading]
        elif not self._attachments:
            self._attachments = module.Attachments(self._thread, self._outbox)
        self._outbox.update()


def _offers_files(event: Any, transfer: Any) -> bool:
    """A dialog has uses of its own for them, such as an import."""
    return bool(transfer.types.includes("Files") and not event.target.closest("dialog"))


def _is_text(types: str) -> bool:
    """Word and Excel put a picture of the copied text on the clipboard too."""
    return "text/plain" in types and "text/html" in types
