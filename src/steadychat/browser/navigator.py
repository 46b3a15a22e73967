"""The question navigator: a window of its own, which keeps the question being read in sight."""

from steadychat.browser.anchor import WHOLE, bottom_of, top_of
from steadychat.browser.dom import bridge, find, listen, state
from steadychat.browser.pane import Pane, read_page
from steadychat.browser.thread import Listener
from steadychat.core.items import OLDER, Held, Item
from steadychat.core.window import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from steadychat.browser.thread import Thread
    from steadychat.core.items import Change


class Navigator(Pane):
    path = "history/turns"

    def __init__(self) -> None:
        self.panel = find("[data-turn-nav]")
        page = read_page(state["questions"])
        window = Window(page, state["turn_page_size"], state["turn_max"], page.newer_cursor is None)
        self.current = 0
        self._marked: Any = None
        self._sought = 0
        super().__init__(window, self.panel, find(".turns", self.panel), [find("ol", self.panel)])
        listen(self.panel, "toggle", lambda _: self._reveal())

    def heard(self, frame: "Any") -> None:
        if frame["revision"] > self.window.revision:
            self._sought = 0
        self.window.heard(frame["revision"], frame["questions"])
        self.update()

    def arrived(self, message: Item, revision: int, markup: "Any") -> None:
        question = Item(message.id, message.turn, message.cursor, message.turn)
        self.update(self.window.arrived(question, revision, self.held()), markup)

    def reached(self, edge: str) -> None:
        """Only the reader asks for pages here, even when the list does not fill its panel."""
        more = self.window.older_cursor if edge == OLDER else self.window.newer_cursor
        if more and not self.window.in_flight:
            self.window.approach(edge)
            self.update()
            self.window.approach(edge, False)

    def mark(self, number: int) -> None:
        if number != self.current:
            self.current = number
            self.show()
            self._reveal()

    def seek(self) -> None:
        """Fetches the question being read, once: after that the list is the reader's to browse."""
        if self.current != self._sought:
            self._sought = self.current
            if self.current and not self._entry():
                self.update(self.window.jump_to_question(self.current))

    def _entry(self) -> "Any":
        items = self.window.items
        index = self.current - items[0].position if items else -1
        return self.row(items[index].id).firstChild if 0 <= index < len(items) else None

    def _reveal(self) -> None:
        entry, viewport = self._entry(), self.scroller.viewport
        if entry and viewport.clientHeight:
            self.scroller.settle()
            above = top_of(entry, WHOLE) - self.scroller.screen_top
            below = bottom_of(entry, WHOLE) - bottom_of(viewport, WHOLE)
            if above < 0 or below > 0:
                self.scroller.go(lambda: None, lambda: above - 4 if above < 0 else below + 4)

    # What a pane asks

    def row(self, item_id: str) -> "Any":
        return find(f'[data-turn-id="{item_id}"]', self.list).parentElement

    def held(self) -> Held:
        return Held(self.near(0))

    def insert(self, item: Item, where: str, markup: "Any") -> None:
        bridge.insert(
            self.list, where, markup, "question" if bridge.has(markup, "question") else item.id
        )

    def distance(self, item_id: str) -> float:
        """To the middle, as far as the list reaches."""
        viewport = self.scroller.viewport
        content = viewport.firstElementChild
        middle = super().distance(item_id) - viewport.clientHeight / 2
        floor = bottom_of(content, WHOLE) - bottom_of(viewport, WHOLE)
        return float(max(top_of(content, WHOLE) - self.scroller.screen_top, min(middle, floor)))

    def show(self) -> None:
        if self._marked:
            self._marked.removeAttribute("aria-current")
        self._marked = self._entry()
        if self._marked:
            self._marked.setAttribute("aria-current", "true")

    def updated(self, change: "Change | None") -> None:
        if change and change.added and self.current != self._sought:
            self.seek()


class Marker(Listener):
    """Tells the navigator which question is being read."""

    def __init__(self, thread: "Thread", navigator: Navigator) -> None:
        self._thread, self._navigator = thread, navigator
        self.rested()

    def moved(self) -> None:
        window = self._thread.window
        at_end = window.following and window.items
        self._navigator.mark(window.items[-1].turn if at_end else self._thread.turn_in_view())

    def rested(self) -> None:
        self.moved()
        self._navigator.seek()

    def entered(self, item: Item, bubble: "Any") -> None:
        if self._thread.window.following:
            self._navigator.mark(self._thread.window.items[-1].turn)

    def landed(self, view: str) -> None:
        self.rested()
