"""Reads back through the conversation, and judges jumps, blank frames and the DOM's size."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from time import monotonic

from playwright.sync_api import Request

from steadychat.testing.faults import Fault, blanks, excesses, jumps
from steadychat.testing.frames import Frame, from_bottom, height
from steadychat.testing.verdicts import BOUNDED, FILLED, STILL, CannotJudge, Verdict
from steadychat.testing.watching import Watch

_NOTCH = 120
_CREEP = 3  # pixels. Each correction is rounded to the screen's pixels, and a few may add up.
_LOADS = 3  # of older messages, to be watched on each screen
_LEVEL = 5  # leaps that add no bubbles, after which the DOM is taken to be bounded
# Seconds: for each part of the work; at the top, for older messages; and while a request is out.
_BUDGET, _ARRIVAL, _SLOW_ARRIVAL = 20, 2.5, 8


def _is_a_notch(fault: Fault, frame: Frame) -> bool:
    """On a busy page our own turn of the wheel can land apart from its event, as if unasked."""
    unasked = [step["by"] for step in frame["steps"] if step["cause"] == "other"]
    return any(abs(by) == _NOTCH and abs(by + fault.amount) < 1 for by in unasked)


class Climb:
    """A reader who goes up with the wheel, or with a finger."""

    def __init__(self, view: Watch, *, touch: bool = False) -> None:
        self._view, self._touch = view, touch
        self._ended = self._asked = False
        self._requests: set[Request] = set()
        view.page.on("request", self._sent)
        view.page.on("requestfinished", lambda request: self._requests.discard(request))
        view.page.on("requestfailed", lambda request: self._requests.discard(request))

    def stillness(self) -> Iterator[Verdict]:
        view, screen = self._view, height(self._now)
        if from_bottom(self._now) > self._now["scroll_top"]:  # It opened at its beginning.
            self._leap(from_bottom(self._now))
        self._prove_it_scrolls()
        self._read(-3 * screen)
        deadline = monotonic() + _BUDGET
        while not self._seen_enough() and not self._ended and monotonic() < deadline:
            self._fetch_older()
        self._wait(_ARRIVAL, lambda: not self._requests)
        self._wait(0.5)  # for what comes late, such as an image
        self._read(max(min(2 * screen, from_bottom(self._now) - screen), 0))
        view.rest()
        frames, shots = list(view.frames), list(view.shots)
        if not any(frame["lines"] for frame in frames):
            raise CannotJudge("The bubbles hold no text to follow. Name them with --bubbles.")
        sudden = [one for one in jumps(frames, most=True) if one.kind != "creep"]
        slow = [one for one in jumps(frames, tolerance=_CREEP) if one.kind == "creep"]
        moved = [one for one in sudden + slow if not _is_a_notch(one, frames[one.frame])]
        if not moved and max(frame["scroll_end"] for frame in frames) < screen / 2:
            raise CannotJudge("There is too little to scroll. Open a longer conversation.")
        loads = self._loads()
        note = f"it grew above the reader {loads} times" if loads else "it loaded nothing older"
        note = f"{len(frames)} frames; {note}"
        yield Verdict(STILL, "failed" if moved else "passed", note, moved, frames, shots)
        empty = [one for one in blanks(frames, header=True) if not frames[one.frame]["may_move"]]
        if empty:
            yield Verdict(FILLED, "failed", "", empty, frames, shots)
        else:
            yield Verdict(FILLED, "passed", f"{len(frames)} frames")

    def size(self, limit: int) -> Verdict:
        """Leaps on up, until the DOM is over the limit or has stopped growing."""
        view, level, deadline = self._view, 0, monotonic() + _BUDGET

        def most() -> int:
            return max(frame["count"] for frame in view.frames)

        while most() <= limit and level < _LEVEL and not self._ended and monotonic() < deadline:
            before = most()
            self._leap(-self._now["scroll_top"])
            self._wait_at_top()
            level = level + 1 if most() == before else 0
        if over := list(excesses(view.frames, limit)):
            worst = max(over, key=lambda fault: fault.amount)
            return Verdict(BOUNDED, "failed", "", [worst], view.frames, list(view.shots))
        reach = max(frame["last_bottom"] - frame["first_top"] for frame in view.frames)
        if level >= _LEVEL or -sum(view.scrolls) > reach + height(self._now):
            return Verdict(BOUNDED, "passed", f"at most {most()} bubbles")
        if self._ended:
            note = f"the whole conversation has {most()} bubbles, within the limit of {limit}"
            return Verdict(BOUNDED, "not tried", note)
        note = f"{most()} bubbles and still growing after {_BUDGET} s. Try a lower --max-bubbles."
        return Verdict(BOUNDED, "could not judge", note)

    @property
    def _now(self) -> Frame:
        return self._view.frames[-1]

    def _prove_it_scrolls(self) -> None:
        since = len(self._view.frames)
        with self._view.moving(rest=False):  # Until the reader leaves, it may follow a stream.
            for frame in self._view.frames:
                frame["may_move"] = True
            self._read(-3 * _NOTCH)
        if sum(self._view.scrolls[since:]) < 0:
            return
        if any(frame["steps"] for frame in self._view.frames[since:]):
            raise CannotJudge(
                "A script does the scrolling, so the reader's part cannot be told from the page's."
            )
        raise CannotJudge(
            "The scroller does not move when the reader scrolls. Name another with --scroller, "
            "or if a dialog covers it, use a --storage-state in which that is closed."
        )

    def _read(self, distance: float, done: Callable[[], bool] = lambda: False) -> None:
        """Scrolls at a brisk reader's pace, for so far or until `done`."""
        view, way, stalls = self._view, 1 if distance > 0 else -1, 0
        left = abs(distance)
        while left > 0 and stalls < 6 and not done():
            if (from_bottom(self._now) if way > 0 else self._now["scroll_top"]) < 2:
                return
            since = len(view.frames)
            stride = height(self._now) / 2 if self._touch else _NOTCH
            if self._touch:
                view.reader.swipe(way * stride, wait=False)
            else:
                view.reader.wheel(way * stride, wait=False)
            view.next_frames(2 if stalls else 1)
            if any(view.scrolls[since:]):
                left, stalls = left - stride, 0
            elif (stalls := stalls + 1) == 3:  # Something in a bubble may be taking the scroll.
                view.reader.across = 0.02

    def _leap(self, distance: float) -> None:
        """Skips a long way. No reader does that, so the page is excused while it lands."""
        view, since = self._view, len(self._view.frames)
        with view.moving(rest=False):
            view.reader.wheel(distance, notch=max(abs(distance), 1))
        if not any(view.scrolls[since:]):
            view.reader.across = 0.02

    def _fetch_older(self) -> None:
        screen, loads = height(self._now), self._loads()
        if self._now["scroll_top"] > 5 * screen:
            self._leap(3 * screen - self._now["scroll_top"])
        self._read(-6 * screen, lambda: self._loads() > loads)
        self._wait_at_top()

    def _wait_at_top(self) -> None:
        """If the reader is at the top, waits for older messages, if any will come."""
        view, began, then = self._view, monotonic(), self._now
        while self._now["scroll_top"] < 2:
            if any(abs(self._now[n] - then[n]) > _NOTCH for n in ("scroll_end", "last_bottom")):
                # They came, and the page stayed at its top. Only a new scroll will ask for more.
                self._read(_NOTCH)
                return
            if monotonic() - began > (_SLOW_ARRIVAL if self._requests else _ARRIVAL):
                self._ended = True
                return
            view.next_frames(3)

    def _loads(self) -> int:
        """How often the page has grown by a good part of a screen above the reader, in view."""
        frames, scrolls = self._view.frames, self._view.scrolls
        loads, last = 0, -100
        for n in range(1, len(frames)):
            before, frame = frames[n - 1], frames[n]
            above = frame["scroll_top"] - before["scroll_top"] - scrolls[n]
            grown = max(above, frame["scroll_end"] - before["scroll_end"]) > height(frame) / 3
            if grown and before["scroll_top"] < 5 * height(frame) and not frame["may_move"]:
                loads, last = loads + (n - last > 3), n
        return loads

    def _seen_enough(self) -> bool:
        # A virtual list also grows as it measures rows. With no request, that may be all it did.
        return self._loads() >= (_LOADS if self._asked else 2 * _LOADS)

    def _wait(self, seconds: float, done: Callable[[], bool] = lambda: False) -> None:
        with suppress(TimeoutError):
            self._view.until(done, timeout=seconds)

    def _sent(self, request: Request) -> None:
        if request.resource_type in ("fetch", "xhr"):
            self._asked = True
            self._requests.add(request)
