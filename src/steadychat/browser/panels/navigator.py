"""The question navigator: a window of its own, which keeps the question being read in sight."""

from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.platform import controls, storage
from steadychat.browser.platform.dom import bridge, find, find_all, listen, state
from steadychat.browser.platform.pane import Pane
from steadychat.core.anchor import WHOLE
from steadychat.core.items import NEWER, OLDER, Change, Held, Item, read_page
from steadychat.core.protocol import MessageFrame, StateFrame
from steadychat.core.scroll import offset_to_centre
from steadychat.core.window import Window

TAB = "tab"


def show_tab(panel_id: str) -> None:
    """The next page opens with the same one."""
    for index, tab in enumerate(find_all('#questions [role="tab"]')):
        name = tab.getAttribute("aria-controls")
        tab.setAttribute("aria-selected", "true" if name == panel_id else "false")
        find("#" + name).hidden = name != panel_id
        if name == panel_id:
            storage.write(TAB, "", name if index else "")


def centred(pane: Pane, row: Any) -> float:
    """The offset that brings a row to the middle of its list."""
    y = pane.scroller.offset_at(bridge.top(row, WHOLE))
    return offset_to_centre(y, pane.scroller.measure()) if y == y else 0  # NaN in a closed sheet.


def ask_for_page(pane: Pane, edge: str) -> None:
    """Only the reader asks for pages here, even when the list does not fill its panel."""
    window = pane.window
    if window.edge_state(edge) == "more" and not window.in_flight:
        window.approach(edge)
        pane.update()
        window.approach(edge, False)


class Entries:
    def __init__(self, element: Any, attribute: str) -> None:
        """Each row's link has its item's id in `attribute`."""
        self.lists, self._attribute = [element], attribute

    def row(self, item_id: str) -> Any:
        return find(f'[{self._attribute}="{item_id}"]', self.lists[0]).parentElement

    def current(self, row: Any) -> Any:
        return row if row.isConnected else None

    def insert(self, item: Item, where: str, markup: Any) -> None:
        entry = bridge.parse(markup, "question") or bridge.parse(markup, item.id)
        self.lists[0].insertAdjacentElement(where, entry)

    def remove(self, item: Item) -> None:
        self.row(item.id).remove()


class Navigator:
    def __init__(self, page: Page) -> None:
        panel, first = find("#question-list"), read_page(state["questions"])
        length = state["conversation"]["questions"]
        sizes = state["turn_page_size"], state["turn_max"]
        self._window = Window(first, length, *sizes, following=first.newer_cursor is None)
        self._entries = Entries(find("ol", panel), "data-turn-id")
        self.pane = Pane(
            self._window, "history/turns", panel, find(".turns", panel), self._entries, self
        )
        self._travel, thread = page.travel, page.thread
        self._current = 0
        self._sought = 0
        """The list goes once to each question that is read; after that it is free to be browsed."""
        self._marked: Any = None
        self.pane.changing.connect(self._show_mark)
        self.pane.changed.connect(self._changed)
        self.pane.view.reached.connect(lambda edge: ask_for_page(self.pane, edge))
        listen(find("#questions"), "toggle", lambda _: self._reveal())
        page.channel.on("state", self._state)
        page.channel.on("message", self._message)
        page.channel.reconnected.connect(self.pane.retry)
        thread.view.moved.connect(self._mark)
        thread.pane.changed.connect(lambda _: self._mark())
        thread.scroller.rested.connect(self._seek)
        thread.landed.connect(self._landed)
        controls.on(
            {
                "earlier-turns": lambda _: ask_for_page(self.pane, OLDER),
                "later-turns": lambda _: ask_for_page(self.pane, NEWER),
                "next-question": self._to_next,
                "show-questions": self._show,
            }
        )
        self._landed()
        if storage.read(TAB, ""):
            controls.act("show-outline", None)

    def held(self) -> Held:
        return Held(self.pane.near(0))

    def landing(self, item_id: str) -> float:
        return centred(self.pane, self._entries.row(item_id))

    def _show(self, _: object) -> None:
        show_tab("question-list")
        self._reveal()

    def _state(self, frame: StateFrame, _: object) -> None:
        if frame["revision"] > self._window.revision:
            self._sought = 0
        self.pane.update(self._window.server_state(frame["revision"], frame["questions"]))

    def _message(self, frame: MessageFrame, markup: Any) -> None:
        if frame["role"] == "user":
            message_id, _, cursor, turn = frame["item"]
            question = Item(message_id, turn, cursor, turn)
            self.pane.update(self._window.arrived(question, frame["revision"], self.held()), markup)
            self._reveal()

    def _to_next(self, _: object) -> None:
        if self._current < self._window.length:
            self._travel.to_question(self._current + 1)
        else:
            self._travel.to_latest()

    def _mark(self) -> None:
        number = self._travel.reading.turn()
        if number != self._current:
            self._current = number
            self._show_mark()
            self._reveal()

    def _landed(self) -> None:
        self._sought = 0
        self._seek()
        self._reveal()

    def _seek(self) -> None:
        self._mark()
        if self._current != self._sought:
            self._sought = self._current
            if self._current and not self._entry():
                self.pane.update(self._window.jump_to_question(self._current))

    def _changed(self, change: Change) -> None:
        if change.added:
            self._seek()

    def _entry(self) -> Any:
        items = self._window.items
        index = self._current - items[0].position if items else -1
        return find("a", self._entries.row(items[index].id)) if 0 <= index < len(items) else None

    def _show_mark(self) -> None:
        if self._marked:
            self._marked.removeAttribute("aria-current")
        self._marked = self._entry()
        if self._marked:
            self._marked.setAttribute("aria-current", "true")

    def _reveal(self) -> None:
        if self._marked:
            self.pane.scroller.reveal(self._marked)
