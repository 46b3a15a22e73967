"""A scrolling element: the surface that a `core.view.View` holds still, and its input."""

from collections.abc import Callable
from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.platform.dom import Timer, bridge, document, listen, now
from steadychat.core import anchor
from steadychat.core.anchor import WHOLE
from steadychat.core.events import Signal
from steadychat.core.scroll import THUMB, Measure, distance_to_reveal
from steadychat.core.view import View
from steadychat.core.window import Window

PAUSE_MS, REST_MS = 50, 100  # From the last scroll to a pause, and from there to rest.


class Layout:
    def __init__(self) -> None:
        self.count, self.child, self.scrolls = bridge.count, bridge.child, bridge.scrolls
        self.top, self.bottom = bridge.top, bridge.bottom

    def is_control(self, node: Any) -> bool:
        return bool(node.nodeName == "BUTTON")


layout = Layout()
_height = bridge.height


class Scroller:
    def __init__(
        self, window: Window, viewport: Any, lists: list[Any], current: Callable[[Any], Any]
    ) -> None:
        self.rested = Signal()
        self.released = Signal()
        """The scrollbar has been let go."""
        self.viewport, self.lists, self._current = viewport, lists, current
        self.boxes: anchor.Boxes = layout
        self.content, self._floor = viewport.firstElementChild, viewport.lastElementChild
        self._timer, self._paused = Timer(self._waited), False
        self._wheel, self._wheel_listener = create_proxy(self._wheeled), None

        # Take over from the style sheet's stand-ins for lead and slack, without moving anything.
        lead = layout.top(self.content, WHOLE) - self.screen_top() + viewport.scrollTop
        lead, slack = lead if lead == lead else 0, self._floor.offsetHeight
        self._lead, self._slack = 0.0, 0
        self.apply(lead, slack)
        viewport.classList.remove("on-floor", "opens-within")
        self.view = view = View(window, self, lead, slack)
        view.moved.connect(self._stirred)

        observer = js.ResizeObserver.new(create_proxy(lambda *_: view.settle()))
        observer.observe(self.content)
        observer.observe(viewport)
        listen(viewport, "scroll", lambda _: view.settle())
        listen(viewport, "touchstart", lambda _: view.end_glide())  # The finger has stopped it.
        listen(viewport, "touchmove", self._dragged)
        listen(viewport, "pointerdown", self._pressed)
        for kind in ("pointerup", "pointercancel", "contextmenu"):
            listen(document, kind, self._released)
        self.listen_to_wheel(True)

    # The surface

    def measure(self) -> Measure:
        viewport = self.viewport
        height, content = _height(viewport), _height(self.content)
        return Measure(viewport.scrollTop, height, content, js.devicePixelRatio, now())

    def screen_top(self) -> float:
        return float(layout.top(self.viewport, WHOLE))

    def apply(self, lead: float, slack: int, top: float | None = None) -> None:
        if slack != self._slack:
            self._slack, self._floor.style.height = slack, f"{slack}px"
        if lead != self._lead:
            self._lead, self.content.style.marginTop = lead, f"{lead:.3f}px"
        if top is not None:
            self.viewport.scrollTop = top

    def current(self, row: Any) -> Any:
        return self._current(row)

    # Measuring and moving for others

    def y_of(self, node: Any) -> float:
        """Its top, from the viewport's."""
        return float(layout.top(node, WHOLE) - self.screen_top())

    def offset_at(self, screen_y: float) -> float:
        """The offset that brings this height on screen to the viewport's top."""
        return float(screen_y - layout.top(self.content, WHOLE))

    def shows(self, node: Any) -> bool:
        return bool(-_height(node) < self.y_of(node) < self.view.scroll.measure.height)

    def reveal(self, element: Any) -> None:
        """Scrolls as little as will show it."""
        view = self.view
        view.settle()
        top, height = self.y_of(element), view.scroll.measure.height
        distance = height and distance_to_reveal(top, top + _height(element), height)
        if distance:
            view.move_by(distance)

    # The reader's input

    def listen_to_wheel(self, wanted: bool) -> None:
        """Even a passive listener brings each turn to the main thread, so it comes and goes."""
        if wanted and not self._wheel_listener:
            self._wheel_listener = bridge.listen(self.viewport, "wheel", self._wheel, True)
        elif self._wheel_listener and not wanted:
            self._wheel_listener.abort()
            self._wheel_listener = None

    def _wheeled(self, event: Any) -> None:
        down = event.deltaY
        if abs(down) > abs(event.deltaX) and not event.ctrlKey:  # With Ctrl, a wheel zooms.
            self.view.push(down > 0)

    def _dragged(self, _: object) -> None:
        self.view.scroll.dragged()
        self._stirred()

    def _pressed(self, event: Any) -> None:
        if event.pointerType == "mouse" and self.viewport.isSameNode(event.target):
            self.view.scroll.pressed(event.offsetX, self.viewport.offsetWidth)

    def _released(self, _: object) -> None:
        if self.view.scroll.gesture == THUMB:
            self.view.scroll.ended(THUMB)
            self._stirred()
            self.released.send()

    def _stirred(self) -> None:
        self._paused = False
        self._timer.start(PAUSE_MS)

    def _waited(self) -> None:
        if not self._paused:
            self._paused = True
            self._timer.start(REST_MS)
            self.view.settle()
            self.view.pause()
        elif self.view.rest():
            self.rested.send()
