"""The anchor: the first character on screen, whose place in the content we keep an eye on."""

from steadychat.browser.dom import bridge
from steadychat.core.geometry import NOISE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

WHOLE = -1
SLIVER = 2  # So little of a line is not being read.
top_of, bottom_of = bridge.top, bridge.bottom  # Both give NaN for what has no box.


class Anchor:
    """A character, or an element without text such as an image, in one of the list's rows."""

    def __init__(self, content: "Any", leaf: "Any", viewport_top: float) -> None:
        self.row, self._node, self._index = leaf.row, leaf.node, leaf.index
        self.lost = False
        self._leaf, self._content = leaf, content
        # An image that is cut by the top edge grows upwards, out of sight.
        cut = self._index == WHOLE and self.top < viewport_top
        self._measure = bottom_of if cut else top_of
        origin = top_of(content, WHOLE)
        self._y = self._measure(self._node, self._index) - origin
        self._row_y = top_of(self.row, WHOLE) - origin

    @property
    def top(self) -> float:
        return float(top_of(self._node, self._index))

    @property
    def path(self) -> str:
        """The child indices that lead to it from its row, joined by dots."""
        return str(self._leaf.path.slice(1).join("."))

    def drift(self, twin: "Callable[[Any], Any]") -> float:
        """How far it has moved within the content since this was last asked."""
        origin = top_of(self._content, WHOLE)
        y = self._measure(self._node, self._index) - origin
        if y != y:  # Hidden or replaced: its row, or the row that replaced that, stands in.
            self.lost, row = True, twin(self.row)
            return float(top_of(row, WHOLE) - origin - self._row_y) if row else 0.0
        moved = y - self._y
        if abs(moved) <= NOISE:
            return 0.0
        self._y, self._row_y = y, top_of(self.row, WHOLE) - origin
        return float(moved)


def take(content: "Any", lists: "list[Any]", viewport_top: float) -> "Anchor | None":
    for rows in lists:
        leaf = bridge.leafBelow(rows, viewport_top + SLIVER)
        if leaf:
            return Anchor(content, leaf, viewport_top)
    last = lists[0].lastElementChild  # Nothing is on screen, so anything that is left will do.
    leaf = last and bridge.leafBelow(lists[0], top_of(last, WHOLE))
    return Anchor(content, leaf, viewport_top) if leaf else None
