"""The dialog that renames, exports and deletes a conversation."""

from __future__ import annotations

from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls, storage
from steadychat.browser.platform.dom import bridge, find, find_all, listen, t
from steadychat.core import exporting


def start(page: Page) -> None:
    controls.on({"print": _print})
    Manage()


def _printable(session_id: str, ends: dict[str, int]) -> str:
    query = "&".join([f"{name}={number}" for name, number in ends.items()])
    return f"../manuscript/{session_id}" + (query and "?" + query)


def _print(_: object) -> None:
    """The chat page holds only a window of the conversation, so it is not what to print."""
    js.location.assign(_printable(api.SESSION, {}))


class Manage(Dialog):
    def __init__(self) -> None:
        super().__init__("manage")
        self._session_id = ""
        self._field = find("input", self.element)
        controls.on({"open-manage": self._open, "rename": self._rename, "delete": self._delete})
        listen(find(".range", self.element), "input", lambda _: self._point_links())

    def _open(self, button: Any) -> None:
        row = button.closest("[data-session]")
        if self._session_id not in ("", row.getAttribute("data-session")):
            for end in find_all(".range input", self.element):
                end.value = ""
        self._session_id = row.getAttribute("data-session")
        # The dialog may have opened, and been typed into, while this module was on its way.
        if not (self.element.open and self._field.value):
            self._field.value = find("[data-title]", row).textContent
        if not self.element.open:
            find("details", self.element).open = False
        self.show()
        self._point_links()

    def _point_links(self) -> None:
        ends = exporting.questions(*[end.value for end in find_all(".range input", self.element)])
        self.complain(t("manuscript_bad_range") if ends is None else "")
        for link in find_all("[data-format]", self.element):
            format, path = link.getAttribute("data-format"), f"sessions/{self._session_id}/export"
            if format in ("json", "markdown"):
                link.href = api.url(path, format=format)
            elif ends is None:
                link.removeAttribute("href")
            elif format == "printable":
                link.href = _printable(self._session_id, ends)
            else:
                link.href = api.url(path, format=format, **ends)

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
