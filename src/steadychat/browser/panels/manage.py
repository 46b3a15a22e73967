"""The dialog that renames, exports and deletes a conversation."""

from __future__ import annotations

from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls, storage
from steadychat.browser.platform.dom import bridge, find, find_all


def start(page: Page) -> None:
    Manage()


class Manage(Dialog):
    def __init__(self) -> None:
        super().__init__("manage")
        self._session_id = ""
        self._field = find("input", self.element)
        controls.on({"open-manage": self._open, "rename": self._rename, "delete": self._delete})

    def _open(self, button: Any) -> None:
        row = button.closest("[data-session]")
        self._session_id = row.getAttribute("data-session")
        # The dialog may have opened, and been typed into, while this module was on its way.
        if not (self.element.open and self._field.value):
            self._field.value = find("[data-title]", row).textContent
        if not self.element.open:
            find("details", self.element).open = False
        for link in find_all("[data-format]", self.element):
            path = f"sessions/{self._session_id}/export"
            link.href = api.url(path, format=link.getAttribute("data-format"))
        self.show()

    def _rename(self, _: object) -> None:
        def answered(response: api.Response) -> None:
            if self.accepts(response):
                self.element.close()
                controls.act("refresh-list", None)

        title = bridge.value(self._field)
        api.request("PATCH", api.url("sessions/" + self._session_id), answered, {"title": title})

    def _delete(self, _: object) -> None:
        session_id = self._session_id

        def answered(response: api.Response) -> None:
            if self.accepts(response):
                storage.forget(session_id)
                self.element.close()
                if session_id == api.SESSION:
                    js.location.replace("../")
                else:
                    controls.act("refresh-list", None)

        api.request("DELETE", api.url("sessions/" + session_id), answered)
