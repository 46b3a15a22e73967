"""Position against time, as SVG."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate

from steadychat.testing.faults import Fault
from steadychat.testing.frames import Frame
from steadychat.testing.motion import motions

_AROUND = 180  # frames shown on each side of the fault
_LEFT, _WIDTH, _PANEL = 90, 780, 90


def around(frames: Sequence[Frame], fault: Fault | None) -> range:
    """The frames near the fault, or all of them."""
    if fault is None:
        return range(len(frames))
    return range(max(fault.frame - _AROUND, 0), min(fault.frame + _AROUND, len(frames)))


def plot(frames: Sequence[Frame], fault: Fault | None = None) -> str:
    shown = around(frames, fault)
    moves = list(motions(frames[: shown.stop], most=True))[shown.start :]
    panels = {
        "Position of the text on screen, px": list(accumulate(m.slip - m.scrolled for m in moves)),
        "The part that the reader did not cause, px": list(accumulate(m.slip for m in moves)),
        "Distance from the top, px": [frames[n]["scroll_top"] for n in shown],
        "Bubbles in the page": [float(frames[n]["count"]) for n in shown],
    }
    start = frames[shown.start]["time"]
    span = frames[shown[-1]]["time"] - start or 1
    xs = [_LEFT + (frames[n]["time"] - start) / span * _WIDTH for n in shown]
    bottom = 20 + len(panels) * (_PANEL + 40)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {bottom + 30}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_LEFT}" y="{bottom + 18}">0 ms (frame {shown.start})</text>',
        f'<text x="{_LEFT + _WIDTH}" y="{bottom + 18}" text-anchor="end">'
        f"{span:.0f} ms (frame {shown[-1]})</text>",
    ]
    if fault:
        mark = xs[fault.frame - shown.start]
        parts += [
            f'<text class="fault" x="10" y="20" fill="#b91c1c">{escape(str(fault))}</text>',
            f'<path class="fault" d="M{mark:.1f} 40V{bottom}" stroke="#b91c1c" '
            'stroke-dasharray="4"/>',
        ]
    for index, (title, values) in enumerate(panels.items()):
        parts.append(_panel(title, xs, values, top=60 + index * (_PANEL + 40)))
    return "\n".join([*parts, "</svg>\n"])


def _panel(title: str, xs: list[float], values: list[float], top: int) -> str:
    low = min(values)
    span = max(max(values) - low, 4)
    ys = [top + (1 - (value - low) / span) * _PANEL for value in values]
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    return (
        f'<text x="{_LEFT}" y="{top - 8}" font-weight="bold">{title}</text>'
        f'<path d="M{_LEFT} {top}v{_PANEL}h{_WIDTH}" fill="none" stroke="#999"/>'
        f'<text x="{_LEFT - 6}" y="{top + 8}" text-anchor="end">{low + span:z.0f}</text>'
        f'<text x="{_LEFT - 6}" y="{top + _PANEL}" text-anchor="end">{low:z.0f}</text>'
        f'<polyline points="{points}" fill="none" stroke="#1d4ed8" stroke-width="1.5"/>'
    )
