"""The import dialog, and the notice that keeps an import in view while the dialog is closed.

Only XMLHttpRequest reports an upload's progress in every browser.
"""

from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls, storage
from steadychat.browser.platform.dom import as_list, find, listen, t, write
from steadychat.core.importing import IDLE, Imports, last_report


def start(page: Page) -> None:
    Importing()


class Importing(Dialog):
    def __init__(self) -> None:
        super().__init__("import")
        self._picker, self._link = find("input", self.element), find("a", self.element)
        self._notice = find("#importing")
        self._imports = Imports(t)
        self._files: list[Any] = []
        self._request = js.XMLHttpRequest.new()
        self._warn = create_proxy(lambda event: event.preventDefault())
        listen(self._picker, "change", self._picked)
        listen(self._request.upload, "progress", self._uploaded)
        listen(self._request.upload, "load", self._arrived)
        listen(self._request, "progress", self._reported)
        listen(self._request, "loadend", self._ended)
        listen(self._notice, "click", lambda _: self.show())
        listen(self.element, "close", self._closed)
        controls.on({"open-import": lambda _: self.show()})
        if self._picker.files.length:  # They were chosen while this module was on its way.
            self._picked(None)
        elif name := storage.read(storage.IMPORTING, ""):  # The page that began it was left.
            self._imports.start([name])
            self._request.open("GET", api.url("import"))
            self._request.send()
            self._arrived(None)

    def show(self) -> None:
        super().show()
        self._draw()

    def _picked(self, _: object) -> None:
        self._files = as_list(self._picker.files)
        self._imports.start([file.name for file in self._files])
        self._send_next()

    def _send_next(self) -> None:
        if self._files:
            file = self._files.pop(0)
            self._request.open("POST", api.url("import", name=file.name))
            self._request.send(file)
        else:
            self._picker.value = ""
        self._draw()

    def _uploaded(self, event: Any) -> None:
        self._imports.uploaded(event.loaded / max(event.total, 1))
        self._draw()

    def _arrived(self, _: object) -> None:
        self._imports.arrived()
        storage.write(storage.IMPORTING, "", self._imports.names[0])
        self._draw()

    def _reported(self, _: object) -> None:
        self._imports.reported(last_report(self._request.responseText))
        self._draw()

    def _ended(self, _: object) -> None:
        if self._request.status:  # Leaving the page also ends the request, with no status.
            storage.write(storage.IMPORTING, "", "")
        self._imports.ended(self._request.status, last_report(self._request.responseText))
        self._send_next()

    def _closed(self, _: object) -> None:
        self._notice.hidden = self._imports.phase == IDLE

    def _draw(self) -> None:
        imports, busy = self._imports, self._imports.phase != IDLE
        # Only while it is needed: Firefox keeps no page with this handler for the Back button.
        js.window.onbeforeunload = self._warn if imports.leaving_loses_files else None
        self._picker.disabled = busy
        self._notice.hidden = self.element.open
        self._notice.className = "trouble" if imports.problems else ""
        write(find("button", self._notice), imports.headline)
        write(find('[role="status"]', self.element), imports.status)
        write(find('[role="alert"]', self.element), "\n".join(imports.problems))
        for bar in (find("progress", self.element), find("progress", self._notice)):
            bar.hidden, bar.value = not busy, imports.progress
        self._link.href, self._link.hidden = imports.session_id, not imports.session_id
