"""The anchor: the first character on screen, whose distance from the content's top we watch.

The reader's scrolling does not change that distance, so when it changes, layout has moved the text.
The browser's own hit tests cannot find it: they see overlays, and nothing outside the viewport.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from steadychat.core.scroll import NOISE

WHOLE = -1
SLIVER = 2  # So little of a line is not being read.


class Boxes(Protocol):
    """The layout. Index WHOLE is a node itself, and any other its child or its character there.

    What is hidden or no longer in the page has NaN for its top and bottom.
    """

    def count(self, node: Any) -> int: ...
    def child(self, node: Any, index: int) -> Any:
        """Falsy for a character."""

    def top(self, node: Any, index: int) -> float: ...
    def bottom(self, node: Any, index: int) -> float: ...
    def is_control(self, node: Any) -> bool: ...
    def scrolls(self, node: Any) -> bool: ...


class Anchor:
    """A character, or an element without text such as an image, in one of the list's rows."""

    def __init__(self, boxes: Boxes, content: Any, path: list[Any], index: int, y: float) -> None:
        self.row, self.node, self.index = path[0], path[-1], index
        self.lost = False
        self._boxes, self._content = boxes, content
        # An image that is cut by the top edge grows upwards, out of sight.
        cut = index == WHOLE and boxes.top(self.node, index) < y
        self._edge = boxes.bottom if cut else boxes.top
        origin = boxes.top(content, WHOLE)
        self._y = self._edge(self.node, index) - origin
        self._row_y = boxes.top(self.row, WHOLE) - origin

    def drift(self, current: Callable[[Any], Any]) -> float:
        """How far it has moved within the content since this was last asked.

        Once it is hidden or replaced its row stands in. `current` gives that row's successor.
        """
        top, origin = self._boxes.top, self._boxes.top(self._content, WHOLE)
        moved = self._edge(self.node, self.index) - origin - self._y
        if moved != moved:
            self.lost, row = True, current(self.row)
            moved = top(row, WHOLE) - origin - self._row_y if row else 0.0
            return moved if moved == moved else 0.0
        if abs(moved) <= NOISE:
            return 0.0
        self._y, self._row_y = self._y + moved, top(self.row, WHOLE) - origin
        return moved


def choose(boxes: Boxes, content: Any, lists: list[Any], y: float) -> Anchor | None:
    """The anchor for a viewport whose top is at `y`, among the rows of `lists`."""
    last_row = boxes.top(lists[0], boxes.count(lists[0]) - 1)
    # With nothing on screen, the last row will do.
    for rows, line in [(rows, y + SLIVER) for rows in lists] + [(lists[0], last_row)]:
        path: list[Any] = []
        index = _leaf_below(boxes, rows, line, path)
        if index is not None:
            return Anchor(boxes, content, path, index, y)
    return None


def first_below(boxes: Boxes, node: Any, count: int, y: float) -> int:
    """The index of the first child or character that reaches below `y`, or `count` if none does."""
    low, high, found = 0, count, count
    while low < high:
        middle = shown = (low + high) // 2
        bottom = boxes.bottom(node, shown)
        while bottom != bottom and shown + 1 < high:  # A hidden one says nothing of either side.
            shown += 1
            bottom = boxes.bottom(node, shown)
        if bottom <= y:
            low = shown + 1
        else:
            high, found = middle, shown if bottom > y else found
    return found


def _leaf_below(boxes: Boxes, node: Any, y: float, path: list[Any]) -> int | None:
    """Descends to what is first read below `y`, and leaves the way there in `path`."""
    count = boxes.count(node)
    # What is inside a scroller of its own, as in a widget, moves when nothing has been laid out.
    if not count or (len(path) > 1 and boxes.scrolls(node)):
        return WHOLE if path and not boxes.is_control(node) else None
    first = first_below(boxes, node, count, y)
    for index in range(first, count):
        if index == first or boxes.bottom(node, index) > y:
            child = boxes.child(node, index)
            if not child:
                return index
            path.append(child)
            leaf = _leaf_below(boxes, child, y, path)
            if leaf is not None:
                return leaf
            path.pop()
    return None
