"""Following is the reader's intent, never a distance from the bottom.

    following      any move up, however small     -> not following
    not following  reaching the live edge's bottom -> following

A growing reply moves that bottom away, so the reader need only reach the one they could see.
"""

ON_SCREEN_MS = 100  # The compositor scrolls against a layout that is a few frames old.


class Follow:
    def __init__(self, following: bool) -> None:
        self.following = following
        self.unseen = 0
        """Messages that have arrived since the reader last followed."""
        self._bottom = 0.0
        self._former_bottom = 0.0
        """The bottom before a reply last moved it."""
        self._moved_at = 0.0
        self._aimed_at: float | None = None
        """The bottom when the reader began to scroll down. A smooth scroll runs no further."""

    def start(self) -> None:
        self.following, self.unseen, self._aimed_at = True, 0, None

    def stop(self) -> None:
        self.following, self._aimed_at = False, None

    def arrived(self, count: int) -> None:
        if not self.following:
            self.unseen += count

    def cut(self) -> None:
        self.unseen = 0

    def laid_out(self, bottom: float, now: float, streamed: bool) -> None:
        """From `bottom` on, a scrollTop is at the bottom.

        Earlier bottoms count only while a reply grows; other changes shift what they meant.
        """
        if bottom != self._bottom:
            self._former_bottom, self._moved_at = self._bottom if streamed else bottom, now
            self._aimed_at = self._aimed_at if streamed else None
            self._bottom = bottom

    def pushed_down(self, top: float, at_live_edge: bool) -> None:
        """A wheel or a key, heard before it scrolls."""
        if at_live_edge and top >= self._bottom:
            self.start()
        else:
            self._aimed_at = self._bottom

    def scrolled_down(self, top: float, now: float, at_live_edge: bool) -> None:
        former = self._former_bottom if now - self._moved_at < ON_SCREEN_MS else None
        seen = [bottom for bottom in (self._bottom, self._aimed_at, former) if bottom is not None]
        if at_live_edge and top >= min(seen):
            self.start()

    def rested(self) -> None:
        self._aimed_at = None
