"""A `Window` on screen: it makes the window's changes and fetches what the window asks for."""

from steadychat.browser import api
from steadychat.browser.anchor import WHOLE, bottom_of, top_of
from steadychat.browser.dom import bridge, find, from_template, keep_focus
from steadychat.browser.scroller import Scroller
from steadychat.core.items import (
    AROUND,
    BOTTOM,
    ELSEWHERE,
    LATEST,
    NEWER,
    OLDER,
    QUESTION,
    Change,
    Held,
    Item,
    Page,
)
from steadychat.core.window import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from steadychat.core.items import Request

TARGET_GONE = (404, 409)
BEYOND = 2**29  # A position after every item, which is where the streaming bubble is.


def read_page(data: "Any") -> Page:
    items = [Item(*fields) for fields in data["items"]]
    return Page(items, data["older_cursor"], data["newer_cursor"], data["revision"])


class Pane:
    """The thread and the navigator fill in the methods under "For subclasses"."""

    path = ""

    def __init__(self, window: Window, root: "Any", viewport: "Any", lists: "list[Any]") -> None:
        self.window = window
        self.list = lists[0]
        self._edges = {
            edge: find(f'[data-edge="{edge}"]', root) for edge in (OLDER, NEWER, ELSEWHERE)
        }
        self._edge_states: dict[str, str] = {}
        self._held_back: tuple[Request, api.Response] | None = None
        self.scroller = Scroller(self, viewport, lists)

    def update(self, change: "Change | None" = None, markup: "Any" = None) -> None:
        """Call after each event of the window, with what it returned."""
        request, view = self.window.next_request(), change and change.view

        def apply() -> None:
            if change:
                self._apply(change, markup)
            self._show_edges()
            self.show()

        if not view:
            self.scroller.hold(apply)
        else:
            self.scroller.hangs_from_top = self.window.older_cursor is None
            self.scroller.go(apply, None if view == BOTTOM else lambda: self.distance(str(view)))
        self.scroller.mind_wheel(self.minds_wheel())
        if request:
            self._fetch(request)
        self.updated(change)

    def retry(self, *edges: str) -> None:
        for edge in edges or list(self.window.failures):
            self.window.retry(edge)
        self.update()

    def released(self) -> None:
        if self._held_back:
            (request, response), self._held_back = self._held_back, None
            self._answered(request, response)

    def _fetch(self, request: "Request") -> None:
        position = {} if request.kind == LATEST else {request.kind: request.target}
        if request.kind in (AROUND, QUESTION):
            position["screen"] = str(self.scroller.height)
        limit = self.window.page_size
        address = api.url(self.path, session_id=api.SESSION, limit=limit, view="page", **position)
        api.request("GET", address, lambda response: self._answered(request, response))

    def _answered(self, request: "Request", response: "api.Response") -> None:
        if request is not self.window.in_flight:
            return
        if not response.ok:
            gone = response.status in TARGET_GONE
            self.window.failed(request, gone)
            self.update()
            if gone and request.edge == ELSEWHERE:
                self.missed()
        elif self.scroller.thumb_held:
            # A browser derives scrollTop from a held thumb, and would undo our correction.
            self._held_back = request, response
        else:
            page = read_page(response.data)
            self.update(self.window.loaded(request, page, self.held()), response.markup)

    def _apply(self, change: Change, markup: "Any") -> None:
        for item in change.dropped:
            row = self.row(item.id)
            keep_focus(row, self.scroller.viewport)
            self.remove(item, row)
        at_head = change.edge == OLDER
        for item in reversed(change.added) if at_head else change.added:
            self.insert(item, "afterbegin" if at_head else "beforeend", markup)

    def _show_edges(self) -> None:
        window = self.window
        for edge, more in (
            (OLDER, window.older_cursor),
            (NEWER, window.newer_cursor),
            (ELSEWHERE, None),
        ):
            loading = window.in_flight and window.in_flight.edge == edge and not window.behind
            state = "loading" if loading else "more" if more else "end"
            state = "failed" if edge in window.failures else state
            if state != self._edge_states.get(edge):
                self._edge_states[edge] = state
                self._show_edge(self._edges[edge], state)

    def _show_edge(self, element: "Any", state: str) -> None:
        failure = find(".failure", element)
        if failure or state in ("failed", "end"):
            keep_focus(element, self.scroller.viewport)
        element.setAttribute("data-state", state)
        if failure:
            failure.remove()
        if state == "failed":
            element.append(from_template("failure"))

    def near(self, margin: float) -> "tuple[int, int] | None":
        """The positions within `margin` of the viewport, open-ended where that reaches an end."""
        self.scroller.settle()
        items, rows, viewport = self.window.items, self.list, self.scroller.viewport
        if not items or not viewport.clientHeight:
            return None
        first = bridge.firstBelow(rows, self.scroller.screen_top - margin)
        last = bridge.firstBelow(rows, bottom_of(viewport, WHOLE) + margin)
        head = items[0].position
        return head + first if first else 0, head + last if last < len(items) - 1 else BEYOND

    def offset_of(self, row: "Any") -> float:
        return float(top_of(row, WHOLE) - self.scroller.screen_top)

    # For subclasses

    def row(self, item_id: str) -> "Any":
        raise NotImplementedError

    def held(self) -> Held:
        raise NotImplementedError

    def insert(self, item: Item, where: str, markup: "Any") -> None:
        raise NotImplementedError

    def remove(self, item: Item, row: "Any") -> None:
        row.remove()

    def twin(self, row: "Any") -> "Any":
        """The row now in the page that stands for this one, which may have been replaced."""
        return row if row.isConnected else None

    def distance(self, item_id: str) -> float:
        """How far to scroll on landing at an item."""
        return self.offset_of(self.row(item_id))

    def minds_wheel(self) -> bool:
        return True

    def show(self) -> None:
        """Brings the rest of the DOM in line with the window, while the view is held."""

    def updated(self, change: "Change | None") -> None: ...

    def missed(self) -> None:
        """A jump's target is no longer in the conversation."""

    def scrolled(self) -> None:
        """The reader has moved, or has begun or ceased to follow."""

    def resized(self) -> None: ...

    def reached(self, edge: str) -> None:
        """The reader has scrolled to, or is pushing against, an end."""

    def rested(self) -> None:
        if len(self.window.items) > self.window.maximum:
            self.update(self.window.rest(self.held()))
