"""The one owner of a scroll position: measure, change, ask `core.scroll`, apply.

Our own changes go through `hold` or `go`. Everyone else's (an image, a font, a fold, a resize)
reach `settle` from a ResizeObserver, which also runs before the browser paints.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from steadychat.core import anchor
from steadychat.core.anchor import Anchor, Boxes
from steadychat.core.events import Signal
from steadychat.core.items import NEWER, OLDER
from steadychat.core.scroll import GLIDE, THUMB, Measure, Scroll
from steadychat.core.window import Window


class Surface(Protocol):
    """A scrolling element. It measures and applies, and decides nothing."""

    boxes: Boxes
    content: Any
    lists: list[Any]

    def measure(self) -> Measure: ...
    def screen_top(self) -> float: ...
    def apply(self, lead: float, slack: int, top: float | None = None) -> None: ...
    def current(self, row: Any) -> Any:
        """The row now in the page that stands for this one, which may have been replaced."""


class View:
    def __init__(self, window: Window, surface: Surface, lead: float, slack: int) -> None:
        self.moved = Signal()
        """The reader has scrolled, or has begun or ceased to follow."""
        self.reached = Signal()
        """Sends the edge that the reader has scrolled to, or is pushing against."""
        self.resized = Signal()
        self._window, self._surface = window, surface
        whole = window.older_cursor is None
        self.scroll = Scroll(window.follow, surface.measure(), lead, slack, whole)
        self._anchor: Anchor | None = None
        self._anchor_y = 0.0
        """How far below the viewport's top the anchor has been scrolled."""
        self._changing = False
        self._correct(self.scroll.measure, 0)

    @property
    def anchor(self) -> Anchor | None:
        return self._anchor or self._choose_anchor()

    def hold(self, change: Callable[[], object]) -> None:
        """Makes a change to the DOM, and the text being read stays where it is."""
        if self._changing:
            change()
            return
        self.settle()
        self.pause()
        self._surface.apply(self.scroll.lead, self.scroll.slack_during_change())
        self._make(change)
        self._correct(self._surface.measure(), self._drift())

    def go(self, change: Callable[[], object], offset: Callable[[], float] | None) -> None:
        """Makes a change, then goes to the `offset` measured after it, or to the bottom."""
        self._anchor = None
        self._make(change)
        wanted = offset() if offset else None
        now = self._surface.measure()
        self.scroll.go(wanted, now, self._window.older_cursor is None)
        self._correct(now, 0)

    def settle(self, streamed: bool = False) -> None:
        """Takes in what the reader has done, and undoes what the layout has.

        `streamed` says that the running reply has just grown.
        """
        if self._changing:
            return
        scroll, now = self.scroll, self._surface.measure()
        resized = now.height != scroll.measure.height
        before = scroll.offset
        moved = now.height and scroll.observe(now, self._window.at_live_edge)
        drift = self._drift()
        if moved:
            # While the reader goes up, the anchor travels down the screen and still serves.
            self._anchor_y += before - scroll.offset
            if not 0 < self._anchor_y < now.height:
                self._anchor = None
        if scroll.is_off(now, drift):
            self._correct(now, drift, streamed)
        if resized:
            self.resized.send()
        if moved:
            self._keep_anchor()
            self.moved.send()
            if scroll.at_top or scroll.at_bottom:
                self.reached.send(OLDER if scroll.at_top else NEWER)

    def push(self, down: bool) -> None:
        """The reader means to scroll, with a wheel or a key."""
        was_following = self._window.following
        self.scroll.pushed(down, self._window.at_live_edge)
        if self._window.following != was_following:
            self._keep_anchor()
            self.moved.send()
        if self.scroll.at_bottom if down else self.scroll.at_top:
            self.reached.send(NEWER if down else OLDER)

    def pause(self) -> None:
        """The reader's scrolling has paused, so the anchor returns to the first line on screen."""
        if self._anchor_y:
            self._anchor = None
            self._keep_anchor()

    def let_go(self) -> None:
        """Stops following, so that what is on screen stays there."""
        self.settle()
        self._window.follow.stop()
        self._keep_anchor()
        self.moved.send()

    def move_by(self, distance: float) -> None:
        """Scrolls on the reader's behalf."""
        self.go(lambda: None, lambda: self.scroll.offset + distance)
        self.moved.send()

    def end_glide(self) -> None:
        """Moves the corrections made during a touch glide from the top margin into scrollTop."""
        self.settle()
        self.scroll.ended(GLIDE)
        self._correct(self._surface.measure(), 0)

    def rest(self) -> bool:
        """Nothing has moved for a moment. False if the reader still holds the scrollbar."""
        self._window.follow.rested()
        if self.scroll.gesture == THUMB:
            return False
        self.end_glide()
        return True

    def _make(self, change: Callable[[], object]) -> None:
        self._changing = True
        try:
            change()
        finally:
            self._changing = False

    def _correct(self, now: Measure, drift: float, streamed: bool = False) -> None:
        scroll, surface = self.scroll, self._surface
        if not now.height:  # It is in a closed sheet.
            scroll.hidden(now)
            return
        top = scroll.correct(now, drift)
        surface.apply(scroll.lead, scroll.slack, top)
        scroll.corrected(surface.measure(), streamed)
        surface.apply(scroll.lead, scroll.slack)
        self._keep_anchor()

    def _drift(self) -> float:
        return self._anchor.drift(self._surface.current) if self._anchor else 0.0

    def _keep_anchor(self) -> None:
        if self._window.following and not self.scroll.slack:
            self._anchor, self._anchor_y = None, 0.0  # The bottom is all that a follower needs.
        elif self._anchor is None or self._anchor.lost:
            self._anchor, self._anchor_y = self._choose_anchor(), 0.0

    def _choose_anchor(self) -> Anchor | None:
        surface = self._surface
        return anchor.choose(surface.boxes, surface.content, surface.lists, surface.screen_top())
