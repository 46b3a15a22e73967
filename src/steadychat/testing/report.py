"""What a failure leaves behind: its faults, its frames, a plot and two screenshots."""

import json
import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import accumulate
from os import environ
from pathlib import Path
from tempfile import mkdtemp

from steadychat.testing.faults import Fault
from steadychat.testing.frames import Frame
from steadychat.testing.motion import motions

FAILURES = Path("steadychat-failures")
Shot = tuple[float, bytes]
"""When the screen was captured, in milliseconds since the epoch, and the JPEG."""

_AROUND = 180  # frames shown on each side of the fault
_LEFT, _WIDTH, _PANEL = 90, 780, 130


class Unsteady(AssertionError):
    """The page broke a rule. `folder` holds the evidence for the first of the `faults`."""

    def __init__(self, faults: Sequence[Fault], folder: Path) -> None:
        more = [f"and {len(faults) - 5} more"] if len(faults) > 5 else []
        super().__init__("\n".join([*map(str, faults[:5]), *more, f"Evidence: {folder}"]))
        self.faults = faults
        self.folder = folder


def check(
    frames: Sequence[Frame],
    faults: Iterable[Fault],
    *,
    shots: Sequence[Shot] = (),
    failures: Path = FAILURES,
) -> None:
    """Raise `Unsteady` if there is a fault, after saving the evidence under `failures`."""
    __tracebackhide__ = True
    if not any(frame["count"] for frame in frames):
        raise AssertionError("Nothing was checked: no painted frame had the scroller and a bubble")
    found = sorted(faults, key=lambda fault: fault.frame)
    if not found:
        return
    failures.mkdir(parents=True, exist_ok=True)
    test = environ.get("PYTEST_CURRENT_TEST", "").rpartition("::")[2].rpartition(" ")[0]
    name = re.sub(r"\W+", "-", f"{test[:80]} {found[0].kind} ").lstrip("-")
    folder = Path(mkdtemp(prefix=name, dir=failures)).resolve()
    at = found[0].frame
    shown = range(max(at - _AROUND, 0), min(at + _AROUND, len(frames)))
    (folder / "faults.txt").write_text("".join(f"{fault}\n" for fault in found), encoding="utf-8")
    (folder / "frames.json").write_text(json.dumps({n: frames[n] for n in shown}, indent=1))
    (folder / "plot.svg").write_text(_plot(frames, shown, found[0]), encoding="utf-8")
    time = frames[at]["time"]
    before = [image for taken, image in shots if taken < time]
    after = [image for taken, image in shots if taken >= time]
    for name, images in [("before.jpg", before[-1:]), ("after.jpg", after[:1])]:
        for image in images:
            (folder / name).write_bytes(image)
    raise Unsteady(found, folder)


def _plot(frames: Sequence[Frame], shown: range, fault: Fault) -> str:
    moves = list(motions(frames[: shown.stop]))[shown.start :]
    panels = {
        "Position of the text on screen": list(accumulate(m.slip - m.scrolled for m in moves)),
        "The part that the reader did not cause": list(accumulate(m.slip for m in moves)),
        "scrollTop": [frames[n]["scroll_top"] for n in shown],
    }
    start = frames[shown.start]["time"]
    span = frames[shown[-1]]["time"] - start or 1
    xs = [_LEFT + (frames[n]["time"] - start) / span * _WIDTH for n in shown]
    mark, bottom = xs[fault.frame - shown.start], 40 + len(panels) * (_PANEL + 40)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {bottom + 30}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="10" y="20" fill="#b91c1c">{escape(str(fault))}</text>',
        f'<path d="M{mark:.1f} 60V{bottom}" stroke="#b91c1c" stroke-dasharray="4"/>',
        f'<text x="{_LEFT}" y="{bottom + 18}">0 ms (frame {shown.start})</text>',
        f'<text x="{_LEFT + _WIDTH}" y="{bottom + 18}" text-anchor="end">'
        f"{span:.0f} ms (frame {shown[-1]})</text>",
    ]
    for index, (title, values) in enumerate(panels.items()):
        parts.append(_panel(title, xs, values, top=80 + index * (_PANEL + 40)))
    return "\n".join([*parts, "</svg>\n"])


def _panel(title: str, xs: list[float], values: list[float], top: int) -> str:
    low = min(values)
    span = max(max(values) - low, 4)
    ys = [top + (value - low) / span * _PANEL for value in values]
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    return (
        f'<text x="{_LEFT}" y="{top - 8}" font-weight="bold">{title}</text>'
        f'<path d="M{_LEFT} {top}v{_PANEL}h{_WIDTH}" fill="none" stroke="#999"/>'
        f'<text x="{_LEFT - 6}" y="{top + 8}" text-anchor="end">{low:.0f} px</text>'
        f'<text x="{_LEFT - 6}" y="{top + _PANEL}" text-anchor="end">{low + span:.0f} px</text>'
        f'<polyline points="{points}" fill="none" stroke="#1d4ed8" stroke-width="1.5"/>'
    )
