"""Splits each frame's movement into the reader's part and the page's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from steadychat.testing.frames import Direction, Frame, Line, Step

# A scroll is the reader's for this many frames after their input or their last movement that way,
# which carries a fling or a smooth scroll to its end.
MOMENTUM_FRAMES = 30
# For this many, a scroll the other way is theirs too: in Chromium, a key's smooth scroll takes back
# a turn of the wheel.
REBOUND_FRAMES = 4
# Pages differ on which of the lines at the top they hold; holding any of these will do.
TOP_LINES = 3


@dataclass(frozen=True, slots=True)
class Motion:
    """What happened between one painted frame and the next."""

    scrolled: float
    """How far the reader scrolled; down is positive."""
    slip: float = 0
    """How far the text moved on screen beyond that; down is positive."""
    line: Line | None = None
    vanished: bool = False
    allowed: bool = False


class Attribution:
    """Takes frames in order, and says how far the reader scrolled in each."""

    def __init__(self) -> None:
        self._momentum: dict[Direction, int] = {"up": 0, "down": 0}
        self._recent = 0

    def scrolled(self, frame: Frame) -> float:
        for way, left in self._momentum.items():
            self._momentum[way] = MOMENTUM_FRAMES if way in frame["input"] else max(left - 1, 0)
        self._recent = max(self._recent - 1, 0)
        return sum(self._share(step) for step in frame["steps"])

    def _share(self, step: Step) -> float:
        if step["cause"] == "glide":
            self._momentum, self._recent = {"up": 0, "down": 0}, 0
        clamped = step["at_end"] and step["by"] < 0 and step["lengthened"] < 0
        if step["cause"] != "other" or clamped:
            return 0
        # Native anchoring either made up for the push or did not: take the smaller remainder.
        by = min(step["by"], step["by"] - step["pushed"], key=abs)
        if step["pushed"] and abs(by) < 1:
            return 0
        way: Direction = "up" if by < 0 else "down"
        if self._momentum[way]:
            self._momentum[way], self._recent = MOMENTUM_FRAMES, REBOUND_FRAMES
            return by
        return by if self._recent and not step["lengthened"] else 0


def motions(
    frames: Iterable[Frame], *, everywhere: bool = False, most: bool = False
) -> Iterator[Motion]:
    """One for each frame. It follows the top of the view, or with `everywhere` its worst line.

    With `most`, a top that holds is not enough if most lines move: it may be a date or a spinner.
    """
    attribution = Attribution()
    for before, frame in pairwise(chain([None], frames)):
        assert frame is not None
        scrolled = attribution.scrolled(frame)
        if before is None or before["may_move"] or frame["may_move"]:
            yield Motion(scrolled, allowed=before is not None)
        else:
            yield _motion(before, frame, scrolled, everywhere, most)


def _motion(before: Frame, frame: Frame, scrolled: float, everywhere: bool, most: bool) -> Motion:
    view = frame["view"]
    reflowed = view["width"] != before["view"]["width"]

    def due_in_view(line: Line) -> bool:
        return view["top"] - line["height"] < line["was"] - scrolled < view["bottom"]

    def slip(line: Line) -> float:
        moved = min((now - line["was"] + scrolled for now in line["now"]), key=abs)
        # Rewrapping can carry a word to the next line of a paragraph that was held in place.
        rewrapped = abs(moved - view["top"] + before["view"]["top"]) < 2 * line["height"]
        return 0 if reflowed and rewrapped else moved

    due = [line for line in frame["lines"] if due_in_view(line)]
    found = [line for line in due or frame["lines"] if line["now"]]
    if not found:
        return Motion(scrolled, line=due[0], vanished=True) if due else Motion(scrolled)
    if everywhere and not reflowed:
        line = max(found, key=lambda line: abs(slip(line)))
    else:
        line = min(found[:TOP_LINES], key=lambda line: abs(slip(line)))
    if most and not reflowed:
        middle = sorted(found, key=lambda line: abs(slip(line)))[(len(found) - 1) // 2]
        line = max(line, middle, key=lambda line: abs(slip(line)))
    return Motion(scrolled, slip(line), line)
