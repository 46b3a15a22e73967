"""A verdict for each rule on each screen, and the HTML report that shows them."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Literal

from steadychat.testing.faults import Fault, Kind
from steadychat.testing.frames import Frame
from steadychat.testing.plot import plot

Shot = tuple[float, bytes]
"""When the screen was captured, in milliseconds since the epoch, and the JPEG."""
Outcome = Literal["passed", "failed", "could not judge", "not tried"]
"""A rule is `not tried` where the page gives it nothing to break, as a short one does."""

STILL, FILLED, BOUNDED = "No jumps", "No blank frames", "Bounded DOM"
FOLLOWS, SELECTION = "Following", "Kept selection"
RULES: dict[str, tuple[Kind, ...]] = {
    STILL: ("jump", "creep", "vanished"),
    FILLED: ("blank",),
    "No overlap": ("overlap",),
    BOUNDED: ("unbounded",),
    FOLLOWS: ("following", "pulled"),
    SELECTION: ("selection",),
}
HEADLINES = ("The page holds still.", "The page does not hold still.", "Could not judge the page.")
"""By exit status."""


class CannotJudge(Exception):
    """Says why, and what would help."""


@dataclass(frozen=True, slots=True)
class Verdict:
    rule: str
    outcome: Outcome
    note: str = ""
    faults: Sequence[Fault] = ()
    frames: Sequence[Frame] = ()
    shots: Sequence[Shot] = ()

    @property
    def reason(self) -> str:
        if not self.faults:
            return self.note
        more = len(self.faults) - 1
        return f"{self.faults[0]}" + (f" (and {more} more)" if more else "")


@dataclass(slots=True)
class Trial:
    """What was seen on one screen."""

    screen: str
    found: str = ""
    verdicts: list[Verdict] = field(default_factory=list)


def exit_status(trials: Sequence[Trial]) -> int:
    """A fault that was seen stands, whatever else could not be judged."""
    outcomes = {verdict.outcome for trial in trials for verdict in trial.verdicts}
    if "failed" in outcomes:
        return 1
    return 2 if "could not judge" in outcomes or "passed" not in outcomes else 0


def captures(shots: Sequence[Shot], frame: Frame) -> dict[str, bytes]:
    """The screen just before the frame and just after, as far as it was captured."""
    before = [("before", image) for taken, image in shots if taken < frame["time"]]
    after = [("after", image) for taken, image in shots if taken >= frame["time"]]
    return dict(before[-1:] + after[:1])


def html(subject: str, trials: Sequence[Trial]) -> str:
    """One file that fetches nothing and runs nothing."""
    from jinja2 import Environment  # Here, since pytest loads this package in every run.

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda image: b64encode(image).decode()
    template = environment.from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    headline = HEADLINES[exit_status(trials)]
    return template.render(
        subject=subject, headline=headline, trials=trials, plot=plot, captures=captures
    )
