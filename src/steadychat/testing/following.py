"""The check that following yields to the reader and resumes."""

from collections.abc import Callable
from dataclasses import dataclass

from steadychat.testing.faults import Fault, jumps
from steadychat.testing.waiting import TIMEOUT
from steadychat.testing.watching import Watch

_PATIENCE = 60  # frames in which a page that follows smoothly must catch up
# scrollHeight and clientHeight are rounded, and scrollTop moves in the screen's own pixels. At the
# bottom, the three disagree by up to 2.1 px at ratios from 0.5 to 3.
_NEAR = 3


@dataclass
class Stream:
    """A reply that streams into a watched page. Each step gives the faults that it saw."""

    watch: Watch
    more: Callable[[], object] = lambda: None
    growth: float = 100
    """Pixels of new text in each step."""
    near: float = _NEAR
    timeout: float = TIMEOUT

    def begin(self, start: Callable[[], object]) -> list[Fault]:
        """Call this, and scroll up, inside one `watch.moving(rest=False)`."""
        start()
        self.grow()  # The question may account for this much.
        return self._chase("after it began")

    def stay_away(self, since: int) -> list[Fault]:
        """The page has no reason to move once the reader has scrolled up, after frame `since`."""
        frames, scrolls = self.watch.frames, self.watch.scrolls
        left = next((n for n in range(since, len(frames)) if scrolls[n] < 0), len(frames))
        for frame in frames[left:]:
            frame["may_move"] = False
        self.grow()
        self.watch.next_frames(2)
        return list(jumps(frames))

    def come_back(self) -> list[Fault]:
        frames = self.watch.frames
        since = len(frames)

        def at_bottom() -> bool:
            self.watch.next_frames()
            return any(step["at_end"] for frame in frames[since:] for step in frame["steps"])

        with self.watch.moving(rest=False):
            self.watch.reader.wheel_until(at_bottom, 2000, timeout=self.timeout)
            return self._chase("after the reader returned to the bottom")

    def grow(self) -> None:
        self.watch.next_frames()
        frames = self.watch.frames
        seen, grown = len(frames), 0.0

        def has_grown() -> bool:
            nonlocal seen, grown
            for n in range(seen, len(frames)):
                grown += max(frames[n]["scroll_end"] - frames[n - 1]["scroll_end"], 0)
            seen = len(frames)
            if grown < self.growth:
                self.more()
            return grown >= self.growth

        what = f"the stream to lengthen the page by {self.growth:g} px"
        self.watch.until(has_grown, what, self.timeout)

    def _chase(self, when: str) -> list[Fault]:
        self.grow()
        frames = self.watch.frames
        target = frames[-1]["scroll_end"]
        for _ in range(_PATIENCE):
            behind = min(target, frames[-1]["scroll_end"]) - frames[-1]["scroll_top"]
            if behind <= self.near:
                return []
            self.watch.next_frames()
        what = f"the view stayed {behind:.0f} px above the stream {when}"
        return [Fault("following", len(frames) - 1, behind, what)]


def assert_following(
    watch: Watch,
    start: Callable[[], object],
    more: Callable[[], object] = lambda: None,
    *,
    up: float = 200,
) -> None:
    """The view follows a stream, holds still once the reader goes `up`, and resumes on return.

    `start` begins the stream. If the test steps it, `more` sends another chunk.
    """
    __tracebackhide__ = True
    stream = Stream(watch, more)
    with watch.moving(rest=False):
        watch.check(stream.begin(start))
        since = len(watch.frames)
        watch.reader.wheel(-up, notch=up)
    watch.check(stream.stay_away(since))
    watch.check(stream.come_back())
