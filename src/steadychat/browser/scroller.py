"""The one owner of a scroll position. `core.geometry` explains offset, lead and slack.

Our own changes go through `hold`, which measures, changes and corrects with nothing in between.
Everyone else's (an image, a font, a fold, a resize) reach `settle` from a ResizeObserver, which
also runs before the browser paints.
"""

import js
from pyscript.ffi import create_proxy

from steadychat.browser import anchor
from steadychat.browser.anchor import WHOLE, bottom_of, top_of
from steadychat.browser.dom import Timer, bridge, document, listen
from steadychat.core import geometry
from steadychat.core.follow import ROUNDING
from steadychat.core.items import NEWER, OLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from steadychat.browser.pane import Pane

REST_MS = 150
SCROLLBAR = 20  # At either side. An overlay scrollbar has no width that could be measured.


class Scroller:
    def __init__(self, pane: "Pane", viewport: "Any", lists: "list[Any]") -> None:
        self.viewport = viewport
        self.hangs_from_top = pane.window.older_cursor is None
        self.thumb_held = False
        self._pane, self._window, self._follow = pane, pane.window, pane.window.follow
        self._lists = lists
        self._content, self._floor = viewport.firstElementChild, viewport.lastElementChild
        self._anchor: anchor.Anchor | None = None
        self._gliding = False
        self._rest = Timer(self._rested)
        self._now = js.performance.now.bind(js.performance)

        # Take over from the style sheet's stand-ins, without moving anything.
        self._top, self.height, self._lead, self._slack = viewport.scrollTop, 0, 0.0, 0
        self._set_lead(
            top_of(self._content, WHOLE) - self.screen_top + self._top
            if viewport.clientHeight
            else 0
        )
        self._set_slack(self._floor.offsetHeight)
        viewport.classList.remove("on-floor", "opens-within")
        self._place(self.offset)

        observer = js.ResizeObserver.new(create_proxy(lambda *_: self.settle()))
        observer.observe(self._content)
        observer.observe(viewport)
        listen(viewport, "scroll", lambda _: self.settle())
        self._wheel = create_proxy(self._wheeled)
        self._minding_wheel: Any = None
        self.mind_wheel(True)
        listen(viewport, "touchstart", self._touched)
        listen(viewport, "touchmove", self._dragged)
        listen(viewport, "pointerdown", self._pressed)
        for kind in ("pointerup", "pointercancel", "contextmenu"):
            listen(document, kind, self._released)

    @property
    def offset(self) -> float:
        return float(self._top - self._lead)

    @property
    def screen_top(self) -> float:
        """The viewport's top on screen."""
        return float(top_of(self.viewport, WHOLE))

    @property
    def anchor(self) -> "anchor.Anchor | None":
        return self._anchor or anchor.take(self._content, self._lists, self.screen_top)

    def hold(self, change: "Callable[[], object]", streamed: bool = False) -> None:
        """Makes a change to the DOM, and the text being read stays where it is."""
        self.settle()
        if self._gliding:  # Or the browser would clamp scrollTop while the content is shorter.
            self._set_slack(self._slack + self._content.offsetHeight)
        change()
        self._place(self.offset + self._drift(), streamed)

    def go(self, change: "Callable[[], object]", distance: "Callable[[], float] | None") -> None:
        """Makes a change, then scrolls by the `distance` measured after it, or to the bottom."""
        self._anchor, self._gliding = None, False
        change()
        self._follow.set(distance is None)
        if distance is None:
            self._set_slack(0)
            self._place(-1e9)
        else:
            self._place(self.screen_top - top_of(self._content, WHOLE) + distance())

    def settle(self) -> None:
        """Takes in what the reader has done, and undoes what the layout has."""
        viewport, follow = self.viewport, self._follow
        height = viewport.clientHeight
        if not height:  # A closed sheet.
            self.height = 0
            return
        bottom = viewport.scrollHeight - height
        top = min(max(viewport.scrollTop, 0), bottom)  # Safari bounces past both ends.
        resized = height != self.height
        moved = self.height and geometry.by_reader(self._top, top, follow.bottom, bottom, resized)
        if moved:
            follow.scrolled(self._top, top, self._now(), self._window.at_live_edge)
            self._top = top
            if top == 0:  # The glide has run into what the lead is hiding.
                self._gliding = False
        drift = self._drift()
        astray = (
            top < bottom - ROUNDING if follow.following else abs(top - self._top) > geometry.NOISE
        )
        if drift or astray or resized or bottom != follow.bottom or (top == 0 and self._lead < -1):
            self._place(self.offset + drift)
        if resized:
            self._pane.resized()
        if moved:
            self._anchor = None
            self._keep_anchor()
            self._rest.start(REST_MS)
            self._pane.scrolled()
            if top <= 1 or top >= bottom - 1:
                self._pane.reached(OLDER if top <= 1 else NEWER)

    def mind_wheel(self, wanted: bool) -> None:
        """Even a passive listener brings each turn to the main thread, so it comes and goes."""
        if wanted and not self._minding_wheel:
            self._minding_wheel = bridge.listen(self.viewport, "wheel", self._wheel, True)
        elif self._minding_wheel and not wanted:
            self._minding_wheel.abort()
            self._minding_wheel = None

    def push(self, down: bool) -> None:
        """The reader means to scroll, with a wheel or a key."""
        follow = self._follow
        was = follow.following
        follow.pushed(down, self._top, self._window.at_live_edge)
        if follow.following != was:
            self._keep_anchor()
            self._rest.start(REST_MS)
            self._pane.scrolled()
        if self._top >= follow.bottom - 1 if down else self._top <= 1:
            self._pane.reached(NEWER if down else OLDER)

    def _drift(self) -> float:
        return self._anchor.drift(self._pane.twin) if self._anchor else 0.0

    def _keep_anchor(self) -> None:
        if self._follow.following and not self._slack:
            self._anchor = None
        elif self._anchor is None or self._anchor.lost:
            self._anchor = anchor.take(self._content, self._lists, self.screen_top)

    def _place(self, offset: float, streamed: bool = False) -> None:
        viewport, following = self.viewport, self._follow.following
        self.height = viewport.clientHeight
        if not self.height:
            return
        content = bottom_of(self._content, WHOLE) - top_of(self._content, WHOLE)
        if following:
            bottom = geometry.bottom_offset(content, self.height, self.hangs_from_top)
            offset = geometry.chase(offset, bottom, 0 if self._gliding else self._slack)
        slack = geometry.slack_for(offset, content, self.height)
        if following or not self._gliding:
            self._set_slack(slack)
            if abs(self._lead - max(0, -offset)) > 1:
                self._set_lead(max(0, -offset))
            if abs(viewport.scrollTop - offset - self._lead) > geometry.NOISE:
                viewport.scrollTop = offset + self._lead
        # iOS stops a glide when scrollTop is written, so then the lead takes the whole correction.
        self._top = max(0, viewport.scrollTop)
        if not following:
            self._set_lead(self._top - offset)
        self._set_slack(slack)
        self._follow.laid_out(viewport.scrollHeight - self.height, self._now(), streamed)
        self._keep_anchor()

    def _set_lead(self, lead: float) -> None:
        if abs(lead - self._lead) > geometry.NOISE:
            self._lead = lead
            self._content.style.marginTop = f"{lead:.3f}px"

    def _set_slack(self, slack: int) -> None:
        if slack != self._slack:
            self._slack = slack
            self._floor.style.height = f"{slack}px"

    def _wheeled(self, event: "Any") -> None:
        down = event.deltaY
        if abs(down) > abs(event.deltaX) and not event.ctrlKey:  # With Ctrl, a wheel zooms.
            self.push(down > 0)

    def _touched(self, _: object) -> None:
        self._end_glide()  # A finger on the glass has stopped it anyway.

    def _dragged(self, _: object) -> None:
        self._gliding = True
        self._rest.start(REST_MS)

    def _end_glide(self) -> None:
        self.settle()
        self._gliding = False
        self._place(self.offset)

    def _rested(self) -> None:
        self._follow.rest()
        if not self.thumb_held:
            self._end_glide()
            self._pane.rested()

    def _pressed(self, event: "Any") -> None:
        # The content is narrower than the viewport, so a press beside it lands here too.
        viewport = self.viewport
        if event.pointerType == "mouse" and viewport.isSameNode(event.target):
            self.thumb_held = not SCROLLBAR < event.offsetX < viewport.offsetWidth - SCROLLBAR

    def _released(self, _: object) -> None:
        if self.thumb_held:
            self.thumb_held = False
            self._rest.start(REST_MS)
            self._pane.released()
