"""A reader who scrolls with real input. Distances are pixels; negative is up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil
from time import time
from typing import TYPE_CHECKING

from steadychat.testing.waiting import TIMEOUT, until

if TYPE_CHECKING:
    from playwright.sync_api import Frame, Locator

_MIDDLE = """(scroller, across) => {
  const box = scroller.getBoundingClientRect();
  const start = scroller === document.scrollingElement ? 0 : box.top;
  const [top, bottom] = [Math.max(start, 0), Math.min(start + scroller.clientHeight, innerHeight)];
  const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
  return [left + (right - left) * across, (top + bottom) / 2, bottom - top];
}"""
_THUMB = """(scroller) => {
  const { left, top } = scroller.getBoundingClientRect();
  const { clientLeft, clientWidth, clientHeight, offsetWidth, scrollHeight, scrollTop } = scroller;
  const bar = offsetWidth - clientWidth - 2 * clientLeft;
  if (bar <= 0 || scrollHeight <= clientHeight) throw new Error("The scroller shows no scrollbar");
  const track = clientHeight - 2 * bar; // between the arrow buttons
  const thumb = Math.max((track * clientHeight) / scrollHeight, bar);
  const along = (scrollTop / (scrollHeight - clientHeight)) * (track - thumb) + thumb / 2;
  return [left + clientLeft + clientWidth + bar / 2, top + scroller.clientTop + bar + along];
}"""
# A click would focus the scroller's keys too, but could hit a control and would drop a selection.
_FOCUS = """(scroller) => {
  if (!scroller.hasAttribute("tabindex")) scroller.tabIndex = -1;
  scroller.focus({ preventScroll: true });
}"""


class Reader:
    """Each gesture returns when its scroll has ended, or with `wait=False` while it goes on."""

    def __init__(self, scroller: Locator, frame: Frame, until_rest: Callable[[], None]) -> None:
        self.across = 0.5
        """How far across the scroller the pointer is, from 0 to 1."""
        self._frame = frame
        self._scroller = scroller
        self._page = scroller.page
        self._until_rest = until_rest

    def wheel(self, distance: float, *, notch: float = 120, wait: bool = True) -> None:
        """Turn the wheel, at most `notch` pixels at a time."""
        x, y, _ = self._point(_MIDDLE)
        self._page.mouse.move(x, y)
        notches = ceil(abs(distance) / notch)
        for _ in range(notches):
            self._page.mouse.wheel(0, distance / notches)
        self._finish(wait)

    def wheel_until(
        self, condition: Callable[[], object], distance: float, *, timeout: float = TIMEOUT
    ) -> None:
        """Keep turning the wheel, `distance` at a time and without a pause, until `condition`."""

        def turn() -> None:
            self.wheel(distance, notch=abs(distance), wait=False)

        until(condition, turn, "the wheel to get there", timeout)
        self._finish(wait=True)

    def swipe(self, distance: float, *, fling: bool = False, wait: bool = True) -> None:
        """Drag a finger across the middle; with `fling`, let go at speed. Chromium only."""
        x, middle, height = self._point(_MIDDLE)
        if abs(distance) >= height:
            raise ValueError(f"A swipe of {abs(distance):g} px does not fit in the scroller")
        session = self._page.context.new_cdp_session(self._page)
        # The events carry their own times, so the speed is the same on a busy machine.
        start, moves = time(), 8

        def touch(kind: str, tick: int, points: list[dict[str, float]]) -> None:
            event = {"type": kind, "touchPoints": points, "timestamp": start + tick / 100}
            session.send("Input.dispatchTouchEvent", event)

        for move in range(moves + 1):
            y = middle + distance * (0.5 - move / moves)
            touch("touchMove" if move else "touchStart", move, [{"x": x, "y": y}])
        touch("touchEnd", moves if fling else moves + 12, [])
        session.detach()
        self._finish(wait)

    def press(self, key: str, *, times: int = 1, wait: bool = True) -> None:
        """Focus the scroller and press `key`; more `times` repeat it as a held key does."""
        self._scroller.evaluate(_FOCUS)
        for _ in range(times):
            self._page.keyboard.down(key)
        self._page.keyboard.up(key)
        self._finish(wait)

    @contextmanager
    def holding_thumb(self) -> Iterator[Callable[[float], None]]:
        """Hold the scrollbar's thumb. Gives a function that drags it by so many screen pixels."""
        mouse = self._page.mouse
        x, y = self._point(_THUMB)

        def drag(distance: float) -> None:
            nonlocal y
            y += distance
            mouse.move(x, y, steps=5)
            self._finish(wait=True)

        mouse.move(x, y)
        mouse.down()
        try:
            yield drag
        finally:
            mouse.up()

    def _point(self, script: str) -> list[float]:
        """What `script` gives, with its x and y moved from the scroller's frame to the page."""
        x, y, *rest = self._scroller.evaluate(script, self.across)
        if self._frame.parent_frame and (box := self._frame.frame_element().bounding_box()):
            x, y = x + box["x"], y + box["y"]
        return [x, y, *rest]

    def _finish(self, wait: bool) -> None:
        if wait:
            self._until_rest()
