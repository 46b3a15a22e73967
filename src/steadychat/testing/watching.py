"""The probe, driven by Playwright."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from steadychat.testing.faults import GAP, TOLERANCE, Fault, blanks, excesses, jumps, overlaps
from steadychat.testing.frames import BUBBLES, KEY, SCROLLER, Frame, from_bottom, probe_script
from steadychat.testing.motion import Attribution, motions
from steadychat.testing.reader import Reader
from steadychat.testing.report import FAILURES, check
from steadychat.testing.verdicts import Shot
from steadychat.testing.waiting import TIMEOUT, until

if TYPE_CHECKING:
    from playwright.sync_api import Frame as IFrame
    from playwright.sync_api import Page

_REST_FRAMES = 6
_SHOTS_KEPT = 2000
_TAKE = """async ([count, timeout]) => {
  const late = new Promise((_, reject) => setTimeout(reject, timeout, "No frame was painted"));
  await Promise.race([steadychatProbe.painted(count), late]);
  return steadychatProbe.take();
}"""


class Watch:
    """Records every frame that `page` paints from now on, through reloads, and judges them.

    As a context manager it ends with `assert_steady()`. `may_move` is a selector: while the
    scroller matches it, the text is free to move. With `bubbles=None` they are found by their
    shape. A scroller in an `iframe` is watched until that frame navigates.
    """

    def __init__(
        self,
        page: Page,
        *,
        scroller: str = SCROLLER,
        bubbles: str | None = BUBBLES,
        key: str = KEY,
        may_move: str | None = None,
        iframe: IFrame | None = None,
        screenshots: bool = True,
        failures: Path = FAILURES,
    ) -> None:
        self.page = page
        self.document = iframe or page.main_frame
        self.scroller = self.document.locator(scroller).first
        self.reader = Reader(self.scroller, self.document, lambda: self.rest(reader_only=True))
        self.frames: list[Frame] = []
        self.scrolls: list[float] = []
        """How far the reader scrolled in each of the `frames`; down is positive."""
        self._failures = failures
        self._allowed = 0
        self._attribution = Attribution()
        self.shots: deque[Shot] = deque(maxlen=_SHOTS_KEPT)
        self._started = ExitStack()
        script = probe_script(scroller, bubbles, key, may_move)
        self.document.evaluate(f"() => {{ {script} }}")
        self._started.callback(self.document.evaluate, "() => steadychatProbe.stop()")
        self._started.enter_context(page.add_init_script(f"if (window === top) {{ {script} }}"))
        if screenshots:
            self._started.enter_context(
                page.screencast.start(
                    on_frame=lambda shot: self.shots.append((shot["timestamp"], shot["data"])),
                    quality=50,
                )
            )
        self.next_frames()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        __tracebackhide__ = True
        try:
            if error is None:
                self.assert_steady()
        finally:
            self.stop()

    def stop(self) -> None:
        """Stop recording, which leaves the page free to be idle."""
        if not self.page.is_closed():
            self._started.close()

    def clear(self) -> None:
        """Forget what has happened so far."""
        self.next_frames()
        del self.frames[:-1], self.scrolls[:-1]

    def next_frames(self, count: int = 1) -> None:
        """Wait for `count` more frames to be painted, and bring `frames` up to date."""
        for frame in json.loads(self.document.evaluate(_TAKE, [count, TIMEOUT * 1000])):
            frame["may_move"] |= self._allowed > 0
            self.frames.append(frame)
            self.scrolls.append(self._attribution.scrolled(frame))

    def until(
        self, condition: Callable[[], object], what: str = "the condition", timeout: float = TIMEOUT
    ) -> None:
        """Wait, a frame at a time, for `condition` to hold."""
        self.next_frames()
        until(condition, self.next_frames, what, timeout)

    def rest(self, *, reader_only: bool = False) -> None:
        """Wait until nothing scrolls any more, or only until the reader's own scroll has ended."""

        def resting() -> bool:
            if reader_only:
                return not any(self.scrolls[-_REST_FRAMES:])
            return not any(frame["steps"] for frame in self.frames[-_REST_FRAMES:])

        self.next_frames(_REST_FRAMES)
        until(resting, self.next_frames, "scrolling to end")

    @contextmanager
    def moving(self, *, rest: bool = True) -> Iterator[None]:
        """Let the text move in this block, and on until it rests. The other rules still hold."""
        self.next_frames()
        self._allowed += 1
        try:
            yield
            if rest:
                self.rest()
            self.next_frames()
        finally:
            self._allowed -= 1
        self.next_frames()  # The step out of an allowed frame is allowed too: get it over with.

    @property
    def from_bottom(self) -> float:
        """How far the scroller is from its bottom, in the next frame."""
        self.next_frames()
        return from_bottom(self.frames[-1])

    @property
    def drift(self) -> float:
        """How far the text has moved in all without the reader, where that was not allowed."""
        self.next_frames()
        return sum(motion.slip for motion in motions(self.frames))

    def assert_still(self, *, tolerance: float = TOLERANCE, everywhere: bool = False) -> None:
        """The text being read moved only as far as the reader moved it."""
        __tracebackhide__ = True
        self.check(jumps(self.frames, tolerance=tolerance, everywhere=everywhere))

    def assert_no_blank(self, *, gap: float = GAP) -> None:
        __tracebackhide__ = True
        self.check(blanks(self.frames, gap=gap))

    def assert_no_overlap(self) -> None:
        __tracebackhide__ = True
        self.check(overlaps(self.frames))

    def assert_bounded(self, bubbles: int, *, elements: int | None = None) -> None:
        __tracebackhide__ = True
        self.check(excesses(self.frames, bubbles, elements=elements))

    def assert_steady(self) -> None:
        """Still, with no blank and no overlap."""
        __tracebackhide__ = True
        self.check(chain(jumps(self.frames), blanks(self.frames), overlaps(self.frames)))

    def check(self, faults: Iterable[Fault]) -> None:
        """Bring `frames` up to date, then go through `faults` and fail if there is one."""
        __tracebackhide__ = True
        self.next_frames(2)
        found = list(faults)
        if found:
            self.next_frames(_REST_FRAMES)  # Screenshots arrive a few frames late.
        check(self.frames, found, shots=self.shots, failures=self._failures)


watch = Watch
