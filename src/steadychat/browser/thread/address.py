"""Keeps the reader's place in the address, so that a reload and Back return to the same line."""

import js

from steadychat.browser.platform import api, controls, phone, storage
from steadychat.browser.platform.dom import bridge, find, find_all, listen
from steadychat.browser.thread.reading import Reading
from steadychat.browser.thread.thread import Thread
from steadychat.core import place

PUSH, REPLACE = "pushState", "replaceState"


class Address:
    def __init__(self, thread: Thread, reading: Reading) -> None:
        self.search = place.parameters(js.location.search).get("q")
        """The query, percent-encoded, whose matches are marked."""
        self._thread, self._reading = thread, reading
        self._next_landing = REPLACE
        self._on_sheet = False
        """An open sheet has a history entry of its own, so that Back closes it."""
        listen(js.window, "popstate", self._returned)
        phone.sheet_toggled.connect(self._sheet_toggled)
        thread.scroller.rested.connect(self.write)
        thread.landed.connect(self._landed)
        self.write()

    def leave(self) -> None:
        """The next landing is a step that Back undoes."""
        self.write()
        self._next_landing, self._on_sheet = REPLACE if self._on_sheet else PUSH, False
        phone.close_sheets()

    def open(self, address: str) -> None:
        """Goes to another page."""
        self.write()
        on_sheet, self._on_sheet = self._on_sheet, False
        (js.location.replace if on_sheet else js.location.assign)(address)

    def _landed(self) -> None:
        how, self._next_landing = self._next_landing, REPLACE
        self.write(how)

    def write(self, how: str = REPLACE) -> None:
        here = None if self._thread.window.following else self._reading.place()
        query = "?" + here.query() if here else ""
        storage.write(storage.PLACE, api.SESSION, query)
        if here and self.search and find("mark", self._reading.bubble()):
            query += "&q=" + self.search
        if query != js.location.search:
            bridge.attempt(js.history, how, None, "", js.location.pathname + query)

    def _sheet_toggled(self, is_open: bool) -> None:
        if is_open and not self._on_sheet:
            self.write()
            self._on_sheet = True
            bridge.attempt(js.history, PUSH, None, "", js.location.href)
        elif self._on_sheet and not is_open:
            js.history.back()

    def _returned(self, _: object) -> None:
        on_sheet, self._on_sheet, self._next_landing = self._on_sheet, False, REPLACE
        phone.close_sheets()
        if not on_sheet:  # A dialog that was opened from a sheet has just closed that sheet.
            for dialog in find_all("dialog[open]"):
                dialog.close()
        address = js.location.search
        parameters = place.parameters(address)
        if on_sheet:
            self.write()
        elif "m" in parameters:
            self._thread.go(place.read(parameters["m"], parameters.get("at", "")))
            if "q" in parameters:
                controls.act("go-to-match", address)
        else:
            self._thread.latest()
