"""The corrections that the reader is typing, and how a line on screen is found in its source.

    phase    means                                    ends with
    TYPING   the corrector is open                    SAVING, or being discarded
    ASKING   Escape was pressed on changed text       TYPING at the next key, or being discarded
    SAVING   the text is on its way to the server     being done, or TYPING and a problem

Text leaves only when the server has it, or when the reader discards it.
"""

from __future__ import annotations

import json

TYPING, ASKING, SAVING = "typing", "asking", "saving"
SOUGHT_LENGTHS = (60, 30, 15, 8)


class Correction:
    """`base` is the stored text that it began from, so that the server can merge it."""

    def __init__(self, turn: int, base: str, text: str) -> None:
        self.turn = turn
        self.base, self.text = base, text
        self.phase = TYPING
        self.problem = ""
        self.overrules = False
        """The reader has been told of a clash, so the next save replaces whatever is stored."""

    @property
    def changed(self) -> bool:
        return self.text != self.base

    def typed(self, text: str) -> None:
        self.text, self.phase = text, SAVING if self.phase == SAVING else TYPING

    def escape(self) -> bool:
        """Whether it may close. Changed text is discarded only by the button that says so."""
        if self.changed and self.phase == TYPING:
            self.phase = ASKING
        return not self.changed

    def save(self) -> bool:
        """False if a save is under way already."""
        idle, self.phase, self.problem = self.phase != SAVING, SAVING, ""
        return idle

    def saved(self, typed: str) -> bool:
        """Whether it is done. The reader may have typed on."""
        self.base, self.phase, self.overrules = typed, TYPING, False
        return not self.changed

    def failed(self, problem: str, clashed: bool) -> None:
        self.phase, self.problem, self.overrules = TYPING, problem, clashed or self.overrules


def record(corrections: dict[str, Correction]) -> str:
    """What to store, which is nothing if nothing has been changed."""
    kept = [[name, c.turn, c.base, c.text] for name, c in corrections.items() if c.changed]
    return json.dumps(kept) if kept else ""


def restore(stored: str) -> dict[str, Correction]:
    try:
        # Adding "" or 0 raises TypeError for a value of another type.
        return {
            name + "": Correction(turn + 0, base + "", text + "")
            for name, turn, base, text in json.loads(stored)
        }
    except (ValueError, TypeError):
        return {}


def locate(words: str, text: str, near: int) -> int:
    """Where in `text` the beginning of `words` stands, closest to `near`; or else `near`."""
    for length in SOUGHT_LENGTHS:
        sought = words[:length]
        places = text.find(sought, near), text.rfind(sought, 0, near + len(sought))
        found = [(abs(place - near), place) for place in places if place >= 0]
        if found:
            return min(found)[1]
    return near
