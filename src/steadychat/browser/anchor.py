"""The anchor: the first character on screen, whose place in the content we keep an eye on."""

from steadychat.browser.dom import bridge
from steadychat.core.geometry import NOISE, first_past

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TEXT_NODE = 3
WHOLE = -1
top_of, bottom_of = bridge.top, bridge.bottom  # Both give NaN for what has no box.


def first_child_past(node: "Any", count: int, y: float) -> int:
    return first_past(count, lambda index: bottom_of(node, index) > y)


class Anchor:
    """`path` leads from `row` through child nodes to the character, or to a childless element."""

    def __init__(self, content: "Any", row: "Any", y: float) -> None:
        self.row = row
        self.path: list[int] = []
        self.lost = False
        self._content = content
        self._node, self._index = self._descend(row, y) or (row, WHOLE)
        # An image that is cut by the top edge grows upwards, out of sight.
        cut = self._index == WHOLE and self._node is not row and top_of(self._node, WHOLE) < y
        self._edge = bottom_of if cut else top_of
        origin = top_of(content, WHOLE)
        self._y = self._edge(self._node, self._index) - origin
        self._row_y = top_of(row, WHOLE) - origin

    @property
    def top(self) -> float:
        return float(top_of(self._node, self._index))

    def drift(self, twin: "Callable[[Any], Any]") -> float:
        """How far it has moved within the content since this was last asked."""
        origin = top_of(self._content, WHOLE)
        y = self._edge(self._node, self._index) - origin
        if y != y:  # Hidden or replaced: its row, or the row that replaced that, stands in.
            self.lost, row = True, twin(self.row)
            return float(top_of(row, WHOLE) - origin - self._row_y) if row else 0.0
        moved = y - self._y
        if abs(moved) <= NOISE:
            return 0.0
        self._y, self._row_y = y, top_of(self.row, WHOLE) - origin
        return float(moved)

    def _descend(self, node: "Any", y: float) -> "tuple[Any, int] | None":
        if node.nodeType == TEXT_NODE:
            count = node.length
            index = first_child_past(node, count, y)
            if index == count:
                return None
            self.path.append(index)
            return node, index
        children = node.childNodes
        count = children.length
        if not count or (node.nodeName == "DETAILS" and not node.open):
            return (node, WHOLE) if bottom_of(node, WHOLE) > y else None
        for index in range(first_child_past(node, count, y), count):
            self.path.append(index)
            leaf = self._descend(children.item(index), y)
            if leaf:
                return leaf
            self.path.pop()
        return None


def take(content: "Any", lists: "list[Any]", viewport_top: float) -> "Anchor | None":
    y = viewport_top + 2  # A sliver of a line is not being read.
    for rows in lists:
        count = rows.childNodes.length
        for index in range(first_child_past(rows, count, y), count):
            anchor = Anchor(content, rows.childNodes.item(index), y)
            if anchor.path or index == count - 1:
                return anchor
    last = lists[0].lastElementChild
    return Anchor(content, last, y) if last else None
