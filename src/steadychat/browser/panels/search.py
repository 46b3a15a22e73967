"""The search dialog. A hit is a link to the page opened at its match."""

import json
from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls, storage
from steadychat.browser.platform.dom import (
    Timer,
    as_list,
    bridge,
    document,
    find,
    find_all,
    index_of,
    is_plain_click,
    listen,
)
from steadychat.core import keys

TYPING_MS = 120
PAGE_SIZE = 20
KEPT = "search"
STEPS = {"ArrowDown": 1, "ArrowUp": -1}


def start(page: Page) -> None:
    Search()


class Search(Dialog):
    def __init__(self) -> None:
        super().__init__("search")
        self._field, self._everywhere, self._oldest_first = find_all("input", self.element)
        self._count = find("output", self.element)
        self._hits = find("ul", self.element)
        self._asked = 0
        self._typing = Timer(self.ask)
        listen(self.element, "input", lambda _: self._typing.start(TYPING_MS))
        listen(self.element, "keydown", self._pressed, passive=False)
        listen(self._hits, "click", self._chosen, passive=False)
        controls.on(
            {
                "open-search": lambda _: self._open(),
                "search": lambda _: self.ask(open_first=True),
                "more-hits": self.ask,
            }
        )
        kept = storage.read(KEPT, "", storage.THIS_TAB)
        if kept and not self._field.value:  # Something may have been typed while this was fetched.
            self._field.value, self._everywhere.checked, self._oldest_first.checked = json.loads(
                kept
            )
            self._field.select()
        self._typing.start(TYPING_MS)

    def _open(self) -> None:
        if not self.element.open:
            self.show()
            self._field.select()
            if self._hits.childElementCount <= PAGE_SIZE + 1:  # Further pages keep their place.
                self.ask()

    def _chosen(self, event: Any) -> None:
        """A hit in this conversation needs no page load."""
        link = event.target.closest("a")
        here = link and link.pathname == js.location.pathname
        if here and is_plain_click(event):
            event.preventDefault()
            self.element.close()
            controls.act("go-to-match", link.search)

    def ask(self, more: Any = None, open_first: bool = False) -> None:
        self._typing.cancel()
        self._asked = asked = self._asked + 1

        def answered(response: api.Response) -> None:
            if asked != self._asked or not self.accepts(response):
                return
            if more:
                more.parentElement.remove()
            else:
                self._hits.replaceChildren()
            self._count.textContent = response.data["count"]
            count = self._hits.childElementCount
            self._hits.append(*as_list(bridge.parse(response.markup, "rows").children))
            first = find(f"li:nth-child({count + 1}) > a", self._hits)
            if first and more:
                first.focus()
            elif first and open_first:
                first.click()

        query = bridge.value(self._field)
        everywhere, oldest_first = self._everywhere.checked, self._oldest_first.checked
        storage.write(KEPT, "", json.dumps([query, everywhere, oldest_first]), storage.THIS_TAB)
        if not query.strip():
            self._hits.replaceChildren()
            self._count.textContent = ""
            return
        address = api.url(
            "search",
            q=query,
            session_id=None if everywhere else api.SESSION,
            order="oldest" if oldest_first else None,
            limit=PAGE_SIZE,
            before=more.getAttribute("data-cursor") if more else None,
            view="page",
        )
        api.request("GET", address, answered)

    def _pressed(self, event: Any) -> None:
        step = STEPS.get(keys.chord(bridge.press(event)))
        if step:
            event.preventDefault()
            stops = [self._field] + find_all("a, button", self._hits)
            stops[(max(0, index_of(document.activeElement, stops)) + step) % len(stops)].focus()
