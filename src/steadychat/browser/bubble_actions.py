"""The small controls inside a bubble: copying, and fetching an image."""

import js
from pyscript.ffi import create_proxy

from steadychat.browser import api
from steadychat.browser.dom import Timer, bridge, document, find, find_all, focus, notify, t
from steadychat.browser.thread import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SAID_MS = 1500


class Copier:
    def __init__(self) -> None:
        self._button: Any = None
        self._done = create_proxy(self._copied)
        self._timer = Timer(self._unsay)

    def message(self, button: "Any") -> None:
        """Its Markdown, which only the server has."""
        message_id = id_of(button.closest("article"))
        self._copy(
            button, "", api.url("history", session_id=api.SESSION, around=message_id, limit=1)
        )

    def link(self, button: "Any") -> None:
        address = f"../c/{api.SESSION}?m={id_of(button.closest('article'))}"
        self._copy(button, js.URL.new(address, js.location.href).href)

    def code(self, button: "Any") -> None:
        self._copy(button, find("pre", button.parentElement).textContent)

    def _copy(self, button: "Any", text: str, source: str = "") -> None:
        self._button = button
        bridge.copy(self._done, text, source)

    def _copied(self, succeeded: bool) -> None:
        if succeeded:
            self._button.setAttribute("data-said", t("copied"))
            find("#announcer").textContent = t("copied")
            self._timer.start(SAID_MS)
        else:
            notify(t("copy_failed"))

    def _unsay(self) -> None:
        find("#announcer").textContent = ""
        for button in find_all("[data-said]"):
            button.removeAttribute("data-said")


def show_image(button: "Any") -> None:
    image = document.createElement("img")
    image.referrerPolicy = "no-referrer"
    image.alt = button.getAttribute("data-alt")
    image.src = button.getAttribute("data-src")
    focus(button.closest("article"))
    button.replaceWith(image)
