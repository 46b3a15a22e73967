"""The two sentinels, which ask for pages ahead of the reader."""

from pyscript.ffi import create_proxy

from steadychat.browser.dom import bridge, find_all, state
from steadychat.core.items import OLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from steadychat.browser.pane import Pane

AHEAD = 1000
# More than AHEAD, so that recycling never brings the other sentinel near enough to ask in turn.
KEEP = AHEAD + 100
EDGE_ROW = 64  # The height of the row that holds a sentinel, in thread.css.


class Sentinels:
    def __init__(self, pane: "Pane") -> None:
        self._pane = pane
        self._elements = [] if state["embedded"] else find_all("[data-sentinel]")
        self._observer = bridge.watchEdges(pane.scroller.viewport, AHEAD, create_proxy(self._seen))
        self.look()

    def look(self) -> None:
        """Observing afresh reports where they are now; what was queued is about where they were."""
        self.following = self._pane.window.following
        self._observer.takeRecords()
        self._observer.disconnect()
        for element in self._elements:
            self._observer.observe(element)

    def _seen(self, edge: str, near: bool) -> None:
        pane = self._pane
        # Until the reader scrolls up, there is nothing to get ahead of: only fill the viewport.
        if edge == OLDER and pane.window.following:
            near = near and pane.scroller.offset < EDGE_ROW
        pane.window.approach(edge, near)
        if near:
            pane.update()
