"""The two sentinels, which ask for pages ahead of the reader."""

from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.platform.dom import find_all, state
from steadychat.browser.platform.pane import Pane
from steadychat.core.items import OLDER, Change

AHEAD = 1000
# More than AHEAD, so that recycling never brings the other sentinel near enough to ask in turn.
KEEP = AHEAD + 100


class Sentinels:
    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self._elements = [] if state["embedded"] else find_all("[data-sentinel]")
        options = js.Object.new()
        options.root, options.rootMargin = pane.scroller.viewport, f"{AHEAD}px 0px"
        self._observer = js.IntersectionObserver.new(create_proxy(self._observed), options)
        pane.changed.connect(self._changed)
        pane.view.resized.connect(self._look)
        pane.view.moved.connect(self._moved)
        self._following = pane.window.following
        self._look()

    def _changed(self, change: Change) -> None:
        if change.added or change.dropped or change.view:
            self._look()

    def _moved(self) -> None:
        if self._following != self._pane.window.following:
            self._look()

    def _look(self) -> None:
        """Observing afresh reports where they are now; what was queued is about where they were."""
        self._following = self._pane.window.following
        self._observer.takeRecords()
        self._observer.disconnect()
        for element in self._elements:
            self._observer.observe(element)

    def _observed(self, entries: Any, _: object) -> None:
        for entry in entries:
            self._seen(entry.target.getAttribute("data-sentinel"), entry.isIntersecting)

    def _seen(self, edge: str, near: bool) -> None:
        pane = self._pane
        # Until the reader scrolls up, there is nothing to get ahead of: only fill the viewport.
        if edge == OLDER and near and pane.window.following:
            near = pane.scroller.y_of(pane.scroller.lists[0]) > 0
        pane.window.approach(edge, near)
        if near:
            pane.update()
