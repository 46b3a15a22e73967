"""The arithmetic of holding still: measurements in, corrections out.

The view is one number, `offset`: the place in the content that lies at the viewport's top.

    offset = scrollTop - lead

`lead` is a margin above the content. It takes up whatever scrollTop cannot: the fraction that the
browser rounds away, the room above a short conversation, and a whole correction while a touch
glide must not be disturbed. `slack` is room below the content, which lets text near the end stay
where it is when there is too little under it to scroll that far.

Every length is fractional. On a zoomed or dense screen the largest scrollTop that the browser
allows may lie to either side of the `bottom` worked out here, by up to `Measure.rounding`.

    gesture   from                   until              meanwhile
    GLIDE     a finger drags         rest, a new touch  scrollTop is not written, or iOS would stop
    THUMB     the scrollbar is held  its release        pages wait; the browser would undo a write
"""

from steadychat.core.follow import Follow

NOISE = 0.05
NO_GESTURE, GLIDE, THUMB = "none", "glide", "thumb"
SCROLLBAR_WIDTH = 20  # An overlay scrollbar has no width that could be measured.
REVEAL_MARGIN = 4


class Measure:
    """A scroller at one moment, in CSS pixels and milliseconds. `ratio` is devicePixelRatio."""

    def __init__(self, top: float, height: float, content: float, ratio: float, now: float) -> None:
        self.top = top
        self.height = height
        self.content = content
        self.ratio = ratio
        self.now = now
        # Chromium rounds to the screen's pixels, Firefox and Safari also to whole CSS pixels.
        self.rounding = 1.5 / min(ratio, 1)


class Scroll:
    def __init__(
        self, follow: Follow, first: Measure, lead: float, slack: int, whole: bool
    ) -> None:
        self.top = first.top
        """scrollTop, as the reader or the last correction left it."""
        self.lead = lead
        self.slack = slack
        self.gesture = NO_GESTURE
        self.measure = first
        """The latest that has been corrected for."""
        self._follow = follow
        self._whole = whole
        """The content begins at the conversation's start."""
        self._wanted = self.offset
        self._followed_to = first.top
        """A follower who goes above this has scrolled up."""

    @property
    def offset(self) -> float:
        return self.top - self.lead

    @property
    def at_top(self) -> bool:
        return self.top <= self.measure.rounding

    @property
    def at_bottom(self) -> bool:
        return self.top >= self._bottom(self.measure) - self.measure.rounding

    # What the reader does

    def observe(self, now: Measure, at_live_edge: bool) -> bool:
        """Takes in a measurement. True if the reader has scrolled, rather than the browser."""
        last, top, bottom = self.measure, self._without_bounce(now), self._bottom(now)
        change = top - self.top
        if abs(change) <= NOISE or not last.height:  # Without a height it was in a closed sheet.
            return False
        if change < 0 and bottom < self._bottom(last) and top >= bottom - now.rounding:
            return False  # Clamped, since there is less to scroll than there was.
        if (now.height, now.ratio) != (last.height, last.ratio) and abs(change) < 2 * now.rounding:
            return False  # Rounded afresh by a zoom.
        self.top = top
        if self._follow.following:
            if max(0, now.top) < self._followed_to - NOISE:
                self._follow.stop()
        elif change > 0:
            self._follow.scrolled_down(top, now.now, at_live_edge)
            self._followed_to = min(top, bottom - now.rounding)
        if top == 0 and self.gesture == GLIDE:
            self.gesture = NO_GESTURE  # It stopped at the top, so writing scrollTop is safe.
        return True

    def pushed(self, down: bool, at_live_edge: bool) -> None:
        """A wheel or a key, heard before it scrolls: a chase would cancel its smooth scroll."""
        if not down:
            if self.top > 0:
                self._follow.stop()
        elif not self._follow.following:
            self._follow.pushed_down(self.top, at_live_edge)
            self._followed_to = self.top - self.measure.rounding

    def dragged(self) -> None:
        self.gesture = GLIDE

    def pressed(self, x: float, width: float) -> None:
        """A mouse button has gone down beside the content. The scrollbar may be on either side."""
        if not SCROLLBAR_WIDTH < x < width - SCROLLBAR_WIDTH:
            self.gesture = THUMB

    def ended(self, gesture: str) -> None:
        if self.gesture == gesture:
            self.gesture = NO_GESTURE

    # What the page does

    def go(self, offset: float | None, now: Measure, whole: bool) -> None:
        """Aims the next correction at an offset, or with None at the bottom, to follow."""
        self.ended(GLIDE)
        self._whole = whole
        if offset is None:
            self._follow.start()
            self.slack = 0
        else:
            self._follow.stop()
            highest = min(0, now.content - now.height)
            self.top = self.lead + max(highest, min(offset, now.content))

    def slack_during_change(self) -> int:
        """In a glide, enough that the browser clamps nothing while the content is shorter."""
        return self.slack + (round(self.measure.content) if self.gesture == GLIDE else 0)

    def is_off(self, now: Measure, drift: float) -> bool:
        """Whether there is anything to correct. `drift` is how far layout has moved the anchor."""
        last = self.measure
        if drift or now.height != last.height or abs(now.content - last.content) > NOISE:
            return True
        if self._follow.following:
            return now.top < self._bottom(now) - now.rounding
        text_out_of_reach = self.top == 0 and self.lead < -now.rounding
        return text_out_of_reach or abs(self._without_bounce(now) - self.top) > NOISE

    def correct(self, now: Measure, drift: float) -> float | None:
        """Sets `lead` and `slack`, and returns the scrollTop to write after them, if any."""
        top, offset = self._without_bounce(now), self.offset + drift
        gliding, following = self.gesture == GLIDE, self._follow.following
        if following:
            # A conversation that is here whole starts at the top; others sit on the floor.
            floor = max(0, now.content - now.height) if self._whole else now.content - now.height
            # New text fills any slack before it moves the view.
            offset = max(floor, min(offset, floor + (0 if gliding else self.slack)))
        missing = offset + now.height - now.content
        # Rounded so that a follower is left nothing to scroll, and a reader is never clamped.
        self.slack = 0 if missing <= 1 else int(missing) + (not following)
        self._wanted = offset
        if gliding and not following:
            self.lead = top - offset
            return None
        if abs(self.lead - max(0, -offset)) > now.rounding:
            self.lead = max(0, -offset)
        if following and not self.slack:
            # Aims past the end, since only the browser knows just where that is.
            bouncing = now.top > self._bottom(now) + now.rounding
            return None if bouncing and not drift else self._bottom(now) + now.rounding
        return offset + self.lead if abs(offset + self.lead - top) > NOISE else None

    def corrected(self, now: Measure, streamed: bool) -> None:
        """Hears what the browser made of the correction, and lets `lead` take the difference."""
        self.measure, self.top = now, self._without_bounce(now)
        if self._follow.following:
            self._followed_to = self.top - (0 if self.top == now.top else now.rounding)
        elif abs(self.offset - self._wanted) > NOISE:
            self.lead = self.top - self._wanted
        self._follow.laid_out(self._bottom(now) - now.rounding, now.now, streamed)

    def hidden(self, now: Measure) -> None:
        """It has no height. Its offset is kept, to be restored when it shows again."""
        self.measure = now

    def _bottom(self, at: Measure) -> float:
        return max(0, self.lead + at.content + self.slack - at.height)

    def _without_bounce(self, at: Measure) -> float:
        """Safari reports a scrollTop past either end while its content bounces there."""
        bottom = self._bottom(at)
        return bottom if at.top > bottom + at.rounding else max(0, at.top)


def opened_following(opened_at: float, now: Measure) -> bool:
    """Whether a page that opened at the bottom is still there, when Python takes it over."""
    return now.top >= min(opened_at, now.content - now.height - now.rounding) - NOISE


def distance_to_reveal(top: float, bottom: float, height: float) -> float:
    """The least scroll that shows a box, given from the viewport's top. Its top comes first."""
    if top < 0:
        return top - REVEAL_MARGIN
    return max(0, min(top, bottom - height + REVEAL_MARGIN)) if bottom > height else 0


def offset_to_centre(y: float, at: Measure) -> float:
    """The offset that has the content's `y` in the middle, as far as the content reaches."""
    return max(0, min(y - at.height / 2, at.content - at.height))
