"""The check that following yields to the reader and resumes."""

from collections.abc import Callable

from steadychat.testing.faults import Fault, jumps
from steadychat.testing.watching import Watch

_GROWTH = 100  # pixels of new text in each phase
_PATIENCE = 60  # frames in which a page that follows smoothly must catch up
_NEAR = 2  # scrollHeight and clientHeight are rounded, and scrollTop is not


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
    frames = watch.frames

    def grow() -> None:
        watch.next_frames()
        seen, grown = len(frames), 0.0

        def has_grown() -> bool:
            nonlocal seen, grown
            for n in range(seen, len(frames)):
                grown += max(frames[n]["scroll_end"] - frames[n - 1]["scroll_end"], 0)
            seen = len(frames)
            if grown < _GROWTH:
                more()
            return grown >= _GROWTH

        watch.until(has_grown, f"the stream to lengthen the page by {_GROWTH} px")

    def expect_chase(when: str) -> None:
        __tracebackhide__ = True
        grow()
        target = frames[-1]["scroll_end"]
        for _ in range(_PATIENCE):
            behind = min(target, frames[-1]["scroll_end"]) - frames[-1]["scroll_top"]
            if behind <= _NEAR:
                return
            watch.next_frames()
        what = f"the view stayed {behind:.0f} px above the stream {when}"
        watch.check([Fault("following", len(frames) - 1, behind, what)])

    with watch.moving(rest=False):
        start()
        grow()  # The question may account for this much.
        expect_chase("after it began")
        began = len(frames)
        watch.reader.wheel(-up, notch=up)
    # The page has had no reason to move since the frame in which the reader did.
    left = next((n for n in range(began, len(frames)) if watch.scrolls[n] < 0), len(frames))
    for frame in frames[left:]:
        frame["may_move"] = False
    grow()
    watch.check(jumps(frames))
    with watch.moving(rest=False):
        watch.reader.wheel_until(_at_bottom(watch), 2000)
        expect_chase("after the reader returned to the bottom")


def _at_bottom(watch: Watch) -> Callable[[], bool]:
    since = len(watch.frames)

    def reached() -> bool:
        watch.next_frames()
        return any(step["at_end"] for frame in watch.frames[since:] for step in frame["steps"])

    return reached
