"""What the reader is looking at: the first line on screen, or a search's match while it shows."""

from typing import Any

from steadychat.browser.platform.dom import bridge, document, find, find_all
from steadychat.browser.platform.scroller import layout
from steadychat.browser.thread.bubbles import id_of
from steadychat.browser.thread.thread import Thread
from steadychat.core.anchor import WHOLE
from steadychat.core.place import WHOLE_MESSAGE, Place


class Reading:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self.match = find("[data-best]", thread.viewport) or find("mark", thread.viewport)
        """The match that the reader was last taken to."""

    def bubble(self) -> Any:
        """Falsy if there is none."""
        return self._spot()[0]

    def turn(self) -> int:
        """The number of the question that is being read, or whose answer is."""
        window = self._thread.window
        bubble = None if window.following else self.bubble()
        item = bubble and window.find(id_of(bubble))
        return item.turn if item else window.items[-1].turn if window.items else 0

    def place(self) -> Place | None:
        bubble, node, index = self._spot()
        return place_of(self._thread, bubble, node, index) if bubble else None

    def _spot(self) -> tuple[Any, Any, int]:
        match = self.match
        if match and self._thread.scroller.shows(match):
            return match.closest("article"), match, WHOLE
        anchor = self._thread.view.anchor
        return (anchor.row, anchor.node, anchor.index) if anchor else (None, None, WHOLE)


def place_of(thread: Thread, bubble: Any, node: Any, index: int) -> Place:
    """The place of a node, or of its character at `index`, as it lies on screen now."""
    part, offset, top = WHOLE_MESSAGE, 0, layout.top(node, index)
    # Outside any part, as in a footer, the text before it stands in.
    begun = [p for p in find_all("[data-part]", bubble) if layout.top(p, WHOLE) <= top + 1]
    if begun:
        before = document.createRange()  # Its length is counted as JavaScript counts.
        before.setStart(begun[-1], 0)
        before.setEnd(node, max(index, 0))
        part, offset = (
            int(begun[-1].getAttribute("data-part")),
            document.createTextNode(before.toString()).length,
        )
    y = bridge.placeTop(bubble, part, offset) - thread.scroller.screen_top()
    return Place(id_of(bubble), part, offset, y)
