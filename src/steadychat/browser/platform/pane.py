"""A `Window` on screen: it makes the window's changes and fetches what the window asks for."""

from __future__ import annotations

from typing import Any, Protocol

from steadychat.browser.platform import api
from steadychat.browser.platform.dom import keep_focus
from steadychat.browser.platform.edges import Edges
from steadychat.browser.platform.scroller import Scroller, layout
from steadychat.core.anchor import first_below
from steadychat.core.events import Signal
from steadychat.core.items import (
    AROUND,
    BEYOND,
    BOTTOM,
    ELSEWHERE,
    LATEST,
    OLDER,
    QUESTION,
    Change,
    Held,
    Item,
    Request,
    read_page,
)
from steadychat.core.scroll import THUMB
from steadychat.core.window import Window

TARGET_GONE = (404, 409)


class Rows(Protocol):
    """The elements that show a window's items."""

    lists: list[Any]
    """The first holds a row for each item, and nothing else."""

    def row(self, item_id: str) -> Any: ...
    def current(self, row: Any) -> Any: ...
    def insert(self, item: Item, where: str, markup: Any) -> None: ...
    def remove(self, item: Item) -> None: ...


class Owner(Protocol):
    """What the thread and the navigator each do in a way of their own."""

    def held(self) -> Held: ...
    def landing(self, item_id: str) -> float:
        """The offset at which a jump to this item ends."""


class Pane:
    def __init__(
        self, window: Window, path: str, root: Any, viewport: Any, rows: Rows, owner: Owner
    ) -> None:
        self.changing = Signal()
        """The moment, with the view held, to bring the rest of the DOM in line with the window."""
        self.changed = Signal()
        """Sends the `Change`."""
        self.missed = Signal()
        """A jump's target is no longer in the conversation."""
        self.window = window
        self.scroller = Scroller(window, viewport, rows.lists, rows.current)
        self.view = self.scroller.view
        self._path, self._rows, self._owner = path, rows, owner
        self._edges = Edges(root, viewport)
        self._held_back: tuple[Request, api.Response] | None = None
        self.scroller.released.connect(self._released)
        self.scroller.rested.connect(self._rested)

    def update(self, change: Change | None = None, markup: Any = None) -> None:
        """Call after each event of the window, with what it returned."""
        change = change or Change()
        request, target = self.window.next_request(), change.view

        def apply() -> None:
            self._apply(change, markup)
            self._edges.show(self.window)
            self.changing.send()

        if not target:
            self.view.hold(apply)
        else:
            self.view.go(apply, None if target == BOTTOM else lambda: self._owner.landing(target))
        if request:
            self._fetch(request)
        self.changed.send(change)

    def retry(self) -> None:
        self.window.retry()
        self.update()

    def near(self, margin: float) -> tuple[int, int] | None:
        """The positions within `margin` of the viewport, open-ended where that reaches an end."""
        self.view.settle()
        items, height = self.window.items, self.view.scroll.measure.height
        if not items or not height:
            return None
        rows, top, head = self._rows.lists[0], self.scroller.screen_top(), items[0].position
        first = first_below(layout, rows, len(items), top - margin)
        last = first_below(layout, rows, len(items), top + height + margin)
        return head + first if first else 0, head + last if last < len(items) - 1 else BEYOND

    def _fetch(self, request: Request) -> None:
        query: dict[str, object] = {"limit": self.window.page_size, "view": "page"}
        if request.kind != LATEST:
            query[request.kind] = request.target
        if request.kind in (AROUND, QUESTION):
            query["screen"] = round(self.view.scroll.measure.height)
        api.get(self._path, lambda response: self._answered(request, response), **query)

    def _answered(self, request: Request, response: api.Response) -> None:
        if request is not self.window.in_flight:
            return
        if not response.ok:
            gone = response.status in TARGET_GONE
            self.window.failed(request, gone)
            self.update()
            if gone and request.edge == ELSEWHERE:
                self.missed.send()
        elif self.view.scroll.gesture == THUMB:
            self._held_back = request, response
        else:
            page = read_page(response.data)
            self.update(self.window.loaded(request, page, self._owner.held()), response.markup)

    def _released(self) -> None:
        if self._held_back:
            (request, response), self._held_back = self._held_back, None
            self._answered(request, response)

    def _rested(self) -> None:
        if len(self.window.items) > self.window.maximum:
            self.update(self.window.rest(self._owner.held()))

    def _apply(self, change: Change, markup: Any) -> None:
        for item in change.dropped:
            keep_focus(self._rows.row(item.id), self.scroller.viewport)
            self._rows.remove(item)
        at_head = change.edge == OLDER
        for item in reversed(change.added) if at_head else change.added:
            self._rows.insert(item, "afterbegin" if at_head else "beforeend", markup)
