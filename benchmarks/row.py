"""What a row of the benchmark is, and the one loop that takes its samples."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median
from threading import Timer

import psutil
from playwright.sync_api import Browser, Error

from benchmarks import measure
from benchmarks.servers import OURS

STUCK_SECONDS = 600


@dataclass
class Samples:
    """For each subject, the values of each measure, and the reasons why any runs failed."""

    values: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    failures: dict[str, list[str]] = field(default_factory=dict)

    def median(self, subject, name):
        return median(self.values[subject][name])

    def worst(self, subject, name):
        return max(self.values[subject][name])

    def best(self, subjects, name):
        return min(self.median(s, name) for s in subjects if name in self.values.get(s, ()))


@dataclass
class Goal:
    text: str
    figure: Callable[[Samples], float]
    unit: str = ""
    at_least: float = float("-inf")
    at_most: float = float("inf")


def lead(peers, theirs, ours=None):
    """How many times the best peer's median is ours."""
    return lambda s: s.best(peers, theirs) / s.median(OURS, ours or theirs)


@dataclass
class Run:
    """One row being measured."""

    browser: Browser
    count: int
    only: Sequence[str]
    tracing: bool
    evenly: bool
    """Whether every subject gets `count` runs, even those that would get one to save time."""
    samples: Samples = field(default_factory=Samples)

    def tab(self):
        return measure.tab(self.browser, self.tracing)

    def chosen(self, subjects):
        """Those that --only names, whole or by a part between commas."""
        only = {name.lower() for name in self.only}
        return [s for s in subjects if not only or only & {s.lower(), *s.lower().split(", ")}]

    def interleave(self, subjects, take, once=()):
        """Takes a sample of each subject in turn, so that a busy moment falls on all alike."""
        for number in range(self.count):
            for subject in subjects:
                if self.evenly or not number or subject not in once:
                    self.sample(subject, take)

    def sample(self, subject, take):
        watchdog = Timer(STUCK_SECONDS, _end_browser)
        watchdog.start()
        try:
            values = take(subject)
        except (TimeoutError, Error) as error:
            values = str(error).partition("\n")[0] or "timed out"
            self.samples.failures.setdefault(subject, []).append(values)
        else:
            for name, value in values.items():
                self.samples.values.setdefault(subject, {}).setdefault(name, []).append(value)
            values = ", ".join(f"{name} {value:.1f}" for name, value in values.items())
        finally:
            watchdog.cancel()
        if values:
            print(f"  {subject}: {values}", file=sys.stderr)


def _end_browser():
    """Some calls to the browser take no timeout. They fail once it is gone."""
    print(f"One run has taken {STUCK_SECONDS} s; giving up.", file=sys.stderr)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in child.name():
                child.kill()


@dataclass
class Row:
    name: str
    title: str
    measure: Callable[[Run], None]
    runs: int
    goals: Sequence[Goal] = ()
    sideways: bool = False
    """Whether its table has a column for each subject, rather than a line."""
