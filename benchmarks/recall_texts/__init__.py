"""Conversations with questions about them, for the `recall` row. All of it is model-labelled."""

import random
import tomllib
from pathlib import Path

PADDING_DAYS, PADDING_TURNS = 16, 20
LAST_DAYS = 5
"""Of padding, so that no needed text is among the latest messages."""


def read(name):
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))


def padded(name, padding):
    """The messages of one text's days, among days of `padding(rng, the listener's name)`."""
    text, rng = read(name), random.Random(name)
    people = text.get("people", ["", ""])

    def padding_day():
        return [padding(rng, people[1 - n % 2]) for n in range(PADDING_TURNS)]

    days = [said.splitlines() for said in text["days"].values()]
    for _ in range(PADDING_DAYS):
        days.insert(rng.randrange(len(days) + 1), padding_day())
    days += [padding_day() for _ in range(LAST_DAYS)]
    roles = "user", "assistant"
    return [{"role": roles[n % 2], "content": line} for day in days for n, line in enumerate(day)]
