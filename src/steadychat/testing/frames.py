"""The probe, and its plain records. Lengths are CSS pixels; y runs down the screen."""

import json
from importlib.resources import files
from typing import Literal, TypedDict

SCROLLER = "[data-chat-viewport]"
BUBBLES = "[data-message-list] [data-message-id], [data-streaming]"
KEY = "data-message-id"

Direction = Literal["up", "down"]


class View(TypedDict):
    top: float
    bottom: float
    width: float


class Bubble(TypedDict):
    key: str | None
    top: float
    bottom: float
    left: float
    right: float


class Line(TypedDict):
    """A line that was in view in the frame before."""

    key: str | None
    text: str
    height: float
    was: float
    now: list[float]
    """Empty if it is gone. Several places if its node was replaced and its words repeat."""


class Step(TypedDict):
    """One change of the scroll position."""

    cause: Literal["write", "glide", "other"]
    """The page set it; the page asked for a smooth scroll; the reader or the browser did it."""
    by: float
    at_end: bool
    lengthened: float
    """How much the scrollable range grew meanwhile."""
    pushed: float
    """How far layout pushed the text down meanwhile, if native scroll anchoring is on."""


class Frame(TypedDict):
    time: float
    """Milliseconds since the epoch."""
    view: View
    scroll_top: float
    """From the top, also in a reversed scroller."""
    scroll_end: float
    live_edge: bool
    may_move: bool
    count: int
    """Bubbles in the DOM."""
    elements: int
    first_top: float
    last_bottom: float
    """With `first_top`, the reach of all bubbles, in view or not."""
    bubbles: list[Bubble]
    """Those in view."""
    lines: list[Line]
    steps: list[Step]
    input: list[Direction]
    """The ways in which the reader's input since the frame before could scroll."""


def probe_script(
    scroller: str = SCROLLER,
    bubbles: str | None = BUBBLES,
    key: str = KEY,
    may_move: str | None = None,
) -> str:
    """JavaScript that starts recording. `steadychatProbe.take()` then gives the frames as JSON."""
    options = {"scroller": scroller, "bubbles": bubbles, "key": key, "may_move": may_move}
    source = script("probe.js") if bubbles else script("finder.js", "probe.js")
    return f"{source}steadychatProbe.start({json.dumps(options)});"


def script(*names: str) -> str:
    """The kit's JavaScript files of these names, after the one that they all need."""
    return "".join(files(__package__).joinpath(n).read_text("utf-8") for n in ("tree.js", *names))


def height(frame: Frame) -> float:
    return frame["view"]["bottom"] - frame["view"]["top"]


def from_bottom(frame: Frame) -> float:
    return frame["scroll_end"] - frame["scroll_top"]
