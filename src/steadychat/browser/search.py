"""The search dialog. A hit is a link to the page opened at its match."""

from steadychat.browser import api
from steadychat.browser.dialog import Dialog
from steadychat.browser.dom import Timer, bridge, document, find, find_all, listen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TYPING_MS = 120
STEPS = {"ArrowDown": 1, "ArrowUp": -1}


class Search(Dialog):
    def __init__(self) -> None:
        super().__init__("search")
        self._field, self._everywhere = find_all("input", self.element)
        self._hits = find("ul", self.element)
        self._asked = 0
        self._typing = Timer(self.ask)
        listen(self.element, "input", lambda _: self._typing.start(TYPING_MS))
        listen(self.element, "keydown", self._pressed, passive=False)

    def show(self) -> None:
        super().show()
        self._field.select()

    def ask(self, more: "Any" = None, open_first: bool = False) -> None:
        self._typing.cancel()
        self._asked = asked = self._asked + 1

        def answered(response: "api.Response") -> None:
            if asked != self._asked or not self.accepts(response):
                return
            if more:
                more.parentElement.remove()
            else:
                self._hits.replaceChildren()
            count = self._hits.childElementCount
            bridge.insert(self._hits, "beforeend", response.markup, "rows")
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

    def _pressed(self, event: "Any") -> None:
        if event.isComposing:
            return
        if event.key == "Escape":  # A search field would spend the first Escape on clearing itself.
            event.preventDefault()
            self.element.close()
        elif event.key in STEPS:
            event.preventDefault()
            stops = [self._field] + find_all("a, button", self._hits)
            here = [stop.isSameNode(document.activeElement) for stop in stops]
            index = here.index(True) if True in here else 0
            stops[(index + STEPS[event.key]) % len(stops)].focus()
