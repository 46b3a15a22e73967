"""Judges recorded frames. Nothing here knows which browser or driver they came from."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from steadychat.testing.frames import Frame, from_bottom, height
from steadychat.testing.motion import Motion, motions

TOLERANCE = 1.0
GAP = 160.0
_ROUNDING = 0.02  # Layout counts in 64ths of a pixel.

Kind = Literal[
    "jump", "pulled", "creep", "vanished", "blank", "overlap", "unbounded", "following", "selection"
]


@dataclass(frozen=True, slots=True)
class Fault:
    kind: Kind
    frame: int
    amount: float
    """Pixels, or for `unbounded` a count."""
    what: str

    def __str__(self) -> str:
        return f"{self.kind} in frame {self.frame}: {self.what}"


def jumps(
    frames: Sequence[Frame],
    *,
    tolerance: float = TOLERANCE,
    everywhere: bool = False,
    most: bool = False,
) -> Iterator[Fault]:
    """Text that moved further than the reader moved it, at once or little by little."""
    limit = tolerance + _ROUNDING
    travel = 0.0
    left = False  # The reader has scrolled up, and no jump since then is there to be undone.
    slips: deque[tuple[float, float]] = deque()
    for number, motion in enumerate(motions(frames, everywhere=everywhere, most=most)):
        # Small slips add up for as long as the same text can have been in view.
        travel += motion.scrolled
        left = (left or "up" in frames[number]["input"]) and motion.slip <= limit
        while slips and abs(travel - slips[0][0]) > height(frames[number]):
            slips.popleft()
        if motion.line is None:
            slips.clear()
            continue
        if motion.slip:
            slips.append((travel, motion.slip))
        drift = sum(slip for _, slip in slips)
        key = motion.line["key"]
        line = repr(motion.line["text"]) + (f" in {_name(key)}" if key else "")
        if motion.vanished:
            grown = frames[number]["scroll_end"] - frames[number - 1]["scroll_end"]
            what = f"{line} left the page while in view (the page's length changed {grown:+.0f} px)"
            yield Fault("vanished", number, grown, what)
        elif left and motion.slip < -limit and _pulled(frames[number - 1], frames[number], motion):
            what = f"the page pulled the reader {_pixels(-motion.slip)}, away from {line}"
            yield Fault("pulled", number, motion.slip, what)
        elif abs(motion.slip) > limit:
            reader = _pixels(motion.scrolled) if motion.scrolled else "nothing"
            what = f"{line} moved {_pixels(motion.slip)} by itself (the reader scrolled {reader})"
            yield Fault("jump", number, motion.slip, what)
        elif abs(drift) > limit:
            what = f"{line} has drifted {_pixels(drift)} in {len(slips)} steps"
            yield Fault("creep", number, drift, what)
        else:
            continue
        slips.clear()


def _pulled(before: Frame, frame: Frame, motion: Motion) -> bool:
    """Whether the text moved because the page scrolled down, to the bottom or near it."""
    by_page = frame["scroll_top"] - before["scroll_top"] - motion.scrolled
    ends = from_bottom(frame) < height(frame)
    return ends and abs(by_page + motion.slip) <= 2 * TOLERANCE


def blanks(frames: Sequence[Frame], *, gap: float = GAP, header: bool = False) -> Iterator[Fault]:
    """Stretches of the view, taller than `gap`, that lack a bubble and should have one.

    With `header`, the scroller's first screenful may hold something else, such as a greeting.
    """
    begun = False
    for number, frame in enumerate(frames):
        begun = begun or frame["count"] > 0
        y, bottom = _to_fill(frame, header)
        spans = sorted((bubble["top"], bubble["bottom"]) for bubble in frame["bubbles"])
        for start, end in [*spans, (bottom, bottom)]:
            if begun and start - y > gap:
                what = f"no bubble for {start - y:.0f} px, from y={y:.0f} to y={start:.0f}"
                yield Fault("blank", number, start - y, what)
                break
            y = max(y, end)


def _to_fill(frame: Frame, header: bool) -> tuple[float, float]:
    """The view, less the room above a short conversation and under the last message.

    Such room is at most a screen tall. More than that stands in for bubbles that are missing.
    """
    top, bottom, screen = frame["view"]["top"], frame["view"]["bottom"], height(frame)
    if not frame["bubbles"]:
        return top, bottom
    first, last = frame["first_top"], frame["last_bottom"]
    room_above = first - top + frame["scroll_top"]
    room_below = bottom - last + from_bottom(frame)
    short = (header or last - first < screen) and room_above < screen
    ends = frame["live_edge"] and room_below < screen
    return max(top, first) if short else top, min(bottom, last) if ends else bottom


def overlaps(frames: Sequence[Frame], *, tolerance: float = TOLERANCE) -> Iterator[Fault]:
    """Bubbles in view that cover each other."""
    for number, frame in enumerate(frames):
        for one, other in combinations(frame["bubbles"], 2):
            tall = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            wide = min(one["right"], other["right"]) - max(one["left"], other["left"])
            if min(tall, wide) > tolerance + _ROUNDING:
                what = f"{_name(one['key'])} and {_name(other['key'])} share {tall:.0f} px"
                yield Fault("overlap", number, tall, what)
                break


def excesses(
    frames: Sequence[Frame], bubbles: int, *, elements: int | None = None
) -> Iterator[Fault]:
    """Frames in which the scroller holds more bubbles, or more elements, than it may."""
    for number, frame in enumerate(frames):
        counts = [("bubbles", frame["count"], bubbles), ("elements", frame["elements"], elements)]
        for name, count, limit in counts:
            if limit is not None and count > limit:
                yield Fault(
                    "unbounded", number, count, f"{count} {name}, over the limit of {limit}"
                )


def _name(key: str | None) -> str:
    return "a bubble with no id" if key is None else f"bubble {key}"


def _pixels(distance: float) -> str:
    return f"{abs(distance):.1f} px {'up' if distance < 0 else 'down'}"
