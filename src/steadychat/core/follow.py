"""Following is the reader's intent, never a distance from the bottom.

Any move up ends it, however small. Only arriving at the bottom of the live edge starts it again.
A growing reply moves that bottom away, so the reader need only reach the one they could see.
"""

ROUNDING = 1.5  # scrollHeight and clientHeight are whole pixels; scrollTop need not be.
ON_SCREEN_MS = 100  # The compositor scrolls against a layout that is a few frames old.


class Follow:
    def __init__(self, following: bool) -> None:
        self.following = following
        self.unseen = 0
        """Messages that have arrived since the reader last followed."""
        self.bottom = 0.0
        """The largest scrollTop."""
        self._former = (0.0, 0.0)
        """The bottom before a reply last moved it, and when that was."""
        self._aimed_at: float | None = None

    def set(self, following: bool) -> None:
        self.following = following
        self.unseen = 0 if following else self.unseen
        self._aimed_at = None

    def laid_out(self, bottom: float, now: float, streamed: bool = False) -> None:
        """Earlier bottoms count only while a reply grows; other changes shift what they meant."""
        if not streamed and bottom != self.bottom:
            self._former, self._aimed_at = (bottom, now), None
        elif bottom != self.bottom:
            self._former = (self.bottom, now)
        self.bottom = bottom

    def pushed(self, down: bool, top: float, at_live_edge: bool) -> None:
        """A wheel or key, heard before it scrolls: chasing would cancel a smooth scroll unseen."""
        if not down:
            if top > 0:
                self.set(False)
        elif at_live_edge and top >= self.bottom - ROUNDING:
            self.set(True)
        else:
            self._aimed_at = self.bottom  # A smooth scroll runs no further than this.

    def scrolled(self, before: float, top: float, now: float, at_live_edge: bool) -> None:
        if top < before:
            self.set(False)
        elif at_live_edge:
            former, when = self._former
            seen = [self.bottom, self._aimed_at, former if now - when < ON_SCREEN_MS else None]
            if top >= min(bottom for bottom in seen if bottom is not None) - ROUNDING:
                self.set(True)

    def rest(self) -> None:
        self._aimed_at = None
