"""Draws docs/performance.svg: a panel of bars for each row that has peers."""

from html import escape
from statistics import median

from benchmarks.servers import OURS, PYODIDE

PANEL, GUTTER, MARGIN, LABEL, BAR, LINE = 460, 24, 24, 218, 180, 23
STYLE = """
svg { --paper: #fff; --edge: #d8dee4; --ink: #1f2328; --quiet: #59636e; --peer: #b9c1ca;
  --ours: #1f7a66; --second: #86bfb1; font: 12px system-ui, sans-serif }
@media (prefers-color-scheme: dark) { svg { --paper: #0d1117; --edge: #30363d; --ink: #e6edf3;
  --quiet: #9198a1; --peer: #4a535e; --ours: #4cc3a7; --second: #2c7263 } }
.paper { fill: var(--paper); stroke: var(--edge) }
text { fill: var(--quiet) }
.heading { fill: var(--ink); font-size: 14px; font-weight: 600 }
.ours text { fill: var(--ink); font-weight: 600 }
g rect { fill: var(--peer) } .ours rect { fill: var(--ours) } .second rect { fill: var(--second) }
path { stroke: var(--ink); opacity: .55 }
"""


def draw(panels):
    """A panel is a heading and, for each subject, its times in milliseconds or why it has none."""
    parts, top = [], MARGIN
    for pair in (panels[at : at + 2] for at in range(0, len(panels), 2)):
        for column, (heading, subjects) in enumerate(pair):
            parts += _panel(MARGIN + column * (PANEL + GUTTER), top, heading, subjects)
        top += 48 + LINE * max(len(subjects) for _, subjects in pair)
    width, height = 2 * (MARGIN + PANEL) + GUTTER, top + 20
    note = "Shorter is better. A bar is the median, and its line spans the lowest and highest run."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
            f"<title>steadychat beside its peers</title><style>{STYLE}</style>",
            f'<rect class="paper" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="8"/>',
            *parts,
            f'<text x="{MARGIN}" y="{top}">{note}</text>',
            "</svg>\n",
        ]
    )


def _panel(left, top, heading, subjects):
    timed = {name: values for name, values in subjects.items() if not isinstance(values, str)}
    scale = BAR / max(map(max, timed.values()), default=1)
    order = [*sorted(timed, key=lambda name: median(timed[name])), *sorted(subjects.keys() - timed)]
    x = left + LABEL
    yield f'<text class="heading" x="{left}" y="{top + 12}">{escape(heading)}</text>'
    for index, name in enumerate(order):
        y = top + 34 + index * LINE
        kind = {OURS: "ours", PYODIDE: "second"}.get(name, "peer")
        label = name.replace(" + Streamdown,", ",")
        yield f'<g class="{kind}"><text x="{left}" y="{y + 4}">{escape(label)}</text>'
        end, figure = 0, subjects[name]
        if name in timed:
            middle, low, end = (pick(timed[name]) * scale for pick in (median, min, max))
            figure = _duration(median(timed[name]))
            yield f'<rect x="{x}" y="{y - 7}" width="{max(middle, 2):.1f}" height="14" rx="2"/>'
            yield f'<path d="M{x + low:.1f} {y}H{x + end:.1f}"/>'
        yield f'<text x="{x + end + 7:.1f}" y="{y + 4}">{escape(figure)}</text></g>'


def _duration(ms):
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:.3g} s"
