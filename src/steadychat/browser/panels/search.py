"""The search dialog. A hit is a link to the page opened at its match."""

from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import (
    Timer,
    as_list,
    bridge,
    document,
    find,
    find_all,
    index_of,
    listen,
)
from steadychat.core import keys

TYPING_MS = 120
STEPS = {"ArrowDown": 1, "ArrowUp": -1}


def start(page: Page) -> None:
    Search()


class Search(Dialog):
    def __init__(self) -> None:
        super().__init__("search")
        self._field, self._everywhere = find_all("input", self.element)
        self._hits = find("ul", self.element)
        self._asked = 0
        self._typing = Timer(self.ask)
        listen(self.element, "input", lambda _: self._typing.start(TYPING_MS))
        listen(self.element, "keydown", self._pressed, passive=False)
        controls.on(
            {
                "open-search": lambda _: self._open(),
                "search": lambda _: self.ask(open_first=True),
                "more-hits": self.ask,
            }
        )
        self._typing.start(TYPING_MS)  # For what was typed while this module was on its way.

    def _open(self) -> None:
        if not self.element.open:
            self.show()
            self._field.select()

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
            count = self._hits.childElementCount
            self._hits.append(*as_list(bridge.parse(response.markup, "rows").children))
            first = find(f"li:nth-child({count + 1}) > a", self._hits)
            if first and more:
                first.focus()
            elif first and open_first:
                first.click()

        address = api.url(
            "search",
            q=bridge.value(self._field),
            session_id=None if self._everywhere.checked else api.SESSION,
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
