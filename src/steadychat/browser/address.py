"""Keeps the reader's place in the address, so that a reload and Back return to the same line."""

import js

from steadychat.browser import api, remembered
from steadychat.browser.dom import bridge, find, listen
from steadychat.browser.thread import Listener, id_of
from steadychat.core import place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from steadychat.browser.thread import Thread


def _resume(event: "Any") -> None:
    """A link in the list leads to where the reader left that conversation."""
    link = event.target.closest("a")
    if link:
        session_id = link.parentElement.getAttribute("data-session")
        link.search = remembered.read(remembered.PLACE, session_id)


class Address(Listener):
    def __init__(self, thread: "Thread") -> None:
        self._thread = thread
        self._search = place.parse(js.location.search).get("q")
        self._leaving = False
        listen(js.window, "popstate", self._returned)
        listen(find("#conversations"), "click", _resume)

    def leave(self) -> None:
        """The next landing is a step that Back undoes."""
        self.rested()
        self._leaving = True

    def rested(self) -> None:
        self._write("replaceState")

    def landed(self, view: str) -> None:
        self._write("pushState" if self._leaving else "replaceState")
        self._leaving = False

    def _write(self, how: str) -> None:
        scroller, query = self._thread.scroller, ""
        anchor = None if self._thread.window.following else scroller.anchor
        if anchor:
            query = "?" + place.to_query(
                id_of(anchor.row), anchor.path, anchor.top - scroller.screen_top
            )
            if self._search and find("mark", anchor.row):  # The path counts the marks too.
                query += "&q=" + self._search
        remembered.write(remembered.PLACE, api.SESSION, query)
        if query != js.location.search:
            bridge.attempt(js.history, how, None, "", js.location.pathname + query)

    def _returned(self, _: object) -> None:
        self._leaving = False
        parameters = place.parse(js.location.search)
        if "m" in parameters:
            self._thread.jump(parameters["m"], parameters.get("at", ""))
        else:
            self._thread.latest()
