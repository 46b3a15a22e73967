"""The list of conversations. Each is a page of its own, so no response can land in another."""

import js

from steadychat.browser import api, remembered
from steadychat.browser.dialog import Dialog
from steadychat.browser.dom import bridge, document, find, find_all, focus, notify, show_title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

YEAR = 365 * 24 * 3600


class Sidebar(Dialog):
    """Its dialog renames, exports and deletes."""

    def __init__(self) -> None:
        super().__init__("manage")
        self._panel, self._list = find("#sidebar"), find("#conversations")
        self._session_id = ""

    def toggle(self) -> None:
        if js.getComputedStyle(self._panel).getPropertyValue("--docks"):
            closed = document.body.classList.toggle("sidebar-closed")
            # A cookie, so that the next page's first paint has the same width.
            choice = "closed" if closed else "open"
            document.cookie = f"steadychat_sidebar={choice}; max-age={YEAR}; samesite=lax"
        else:
            self._panel.togglePopover()

    def new(self) -> None:
        def answered(response: "api.Response") -> None:
            if response.ok:
                js.location.assign(response.data["id"])
            else:
                notify(response.problem)

        api.request("POST", api.url("sessions"), answered)

    def load(self, more: "Any" = None) -> None:
        """The next page, in place of its button; or with no button, the first page afresh."""

        def answered(response: "api.Response") -> None:
            if not response.ok:
                notify(response.problem)
            elif not more:
                self._list.replaceChildren()
                bridge.insert(self._list, "beforeend", response.markup, "rows")
            elif more.isConnected:
                row = more.parentElement
                bridge.insert(row, "afterend", response.markup, "rows")
                if row.nextElementSibling:
                    focus(row.nextElementSibling.firstElementChild)
                row.remove()
            here = find(f'[data-session="{api.SESSION}"] > a', self._list)
            if here:
                here.setAttribute("aria-current", "page")

        before = more.getAttribute("data-cursor") if more else None
        api.request("GET", api.url("sessions", view="page", before=before), answered)

    def manage(self, button: "Any") -> None:
        row = button.closest("[data-session]")
        self._session_id = row.getAttribute("data-session")
        find("input", self.element).value = find("[data-title]", row).textContent
        find("details", self.element).open = False
        for link in find_all("[data-format]", self.element):
            path = f"sessions/{self._session_id}/export"
            link.href = api.url(path, format=link.getAttribute("data-format"))
        self.show()

    def rename(self, form: "Any") -> None:
        def answered(response: "api.Response") -> None:
            if self.accepts(response):
                show_title(response.data["id"], response.data["title"])
                self.element.close()

        title = bridge.value(find("input", form))
        api.request("PATCH", api.url("sessions/" + self._session_id), answered, {"title": title})

    def delete(self) -> None:
        session_id = self._session_id

        def answered(response: "api.Response") -> None:
            if self.accepts(response):
                remembered.forget(session_id)
                self.element.close()
                find(f'[data-session="{session_id}"]', self._list).remove()
                if session_id == api.SESSION:
                    js.location.replace("../")

        api.request("DELETE", api.url("sessions/" + session_id), answered)
