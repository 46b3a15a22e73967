"""Keeps the samples, and turns them into the tables of docs/performance.md."""

import json
import platform
import re
import sqlite3
from dataclasses import asdict
from importlib.metadata import version
from statistics import median

import cpuinfo
import psutil

from benchmarks import install
from benchmarks.row import Samples
from benchmarks.rows import ROWS

RESULTS = install.CACHE / "results.json"
DOC = install.HERE.parent / "docs" / "performance.md"
GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- /results -->)", re.DOTALL)


def load():
    """The machine that the latest run had, and the latest samples of each row."""
    kept = json.loads(RESULTS.read_text()) if RESULTS.exists() else {"machine": "", "rows": {}}
    rows = {name: Samples(**kept["rows"][name]) for name in ROWS if name in kept["rows"]}
    return kept["machine"], rows


def keep(name, new, browser):
    """Replaces the subjects that were run, so that ours can be run again against kept peers."""
    _, rows = load()
    old = rows.setdefault(name, Samples())
    for subject in new.values | new.failures:
        old.values[subject] = new.values.get(subject, {})
        old.failures[subject] = new.failures.get(subject, [])
    kept = {"machine": _machine(browser), "rows": {n: asdict(s) for n, s in rows.items()}}
    RESULTS.write_text(json.dumps(kept, indent=1))
    return old


def _machine(browser):
    packages = json.loads((install.REACT / "package.json").read_text())["dependencies"]
    peers = [f"{name} {number}" for name, number in packages.items()]
    peers += [
        pins[0].replace("==", " ") for p, pins in install.REQUIREMENTS.items() if p != "react"
    ]
    return (
        f"Measured on {psutil.cpu_count()} cores ({cpuinfo.get_cpu_info()['brand_raw']}) with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, Chromium "
        f"{browser.version} (headless, no GPU), Python {platform.python_version()}, SQLite "
        f"{sqlite3.sqlite_version} and steadychat {version('steadychat')}. "
        f"The peers are {', '.join(peers)}."
    )


def number(value):
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def _spread(values):
    if min(values) == max(values):
        return number(values[0])
    return f"{number(median(values))} ({number(min(values))}–{number(max(values))})"


def _table(head, lines):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *lines])


def figures(row, samples):
    names = list(dict.fromkeys(name for values in samples.values.values() for name in values))
    lines = [["", *names, "runs"]]
    for subject, values in samples.values.items():
        runs = str(max(map(len, values.values()), default=0))
        if failures := samples.failures.get(subject):
            runs += f"; {len(failures)} failed: {failures[0]}"
        cells = [_spread(values[name]) if name in values else "" for name in names]
        lines.append([subject, *cells, runs])
    head, *lines = zip(*lines, strict=True) if ROWS[row].sideways else lines
    return _table(head, lines)


def goals(rows):
    lines = []
    for name, samples in rows.items():
        for index, goal in enumerate(ROWS[name].goals):
            try:
                figure = goal.figure(samples)
                met = goal.at_least <= figure <= goal.at_most
                verdict = [number(figure) + goal.unit, "met" if met else "**missed**"]
            except (KeyError, ValueError):
                verdict = ["", "**not measured**"]
            lines.append(["" if index else ROWS[name].title, goal.text, *verdict])
    return _table(["Work", "Goal", "Measured", "Result"], lines)


def write_doc():
    machine, rows = load()
    parts = [
        machine,
        "Each is a median, with the lowest and highest run in brackets.",
        *(f"## {ROWS[n].title} (`{n}`)\n\n{figures(n, samples)}" for n, samples in rows.items()),
    ]
    DOC.write_text(GENERATED.sub(lambda _: "\n" + "\n\n".join(parts) + "\n\n", DOC.read_text()))
