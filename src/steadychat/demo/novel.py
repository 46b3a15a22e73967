"""Writes the demo's novel from the grammar in story.toml and notes.toml.

`«name»` in a text stands for a fact of the current chapter, or else for one line of that rule.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

SLOT = re.compile(r"«(\w+)»")


@cache
def _grammar() -> dict[str, list[Any]]:
    texts = (files(__package__) / name for name in ("story.toml", "notes.toml"))
    return {
        rule: lines for t in texts for rule, lines in tomllib.loads(t.read_text("utf-8")).items()
    }


class Novel:
    def __init__(self, seed: int | str) -> None:
        self.chapter = 0
        self._random = Random(seed)
        self._decks = {
            rule: self._random.sample(lines, len(lines)) for rule, lines in _grammar().items()
        }
        self._facts = {"port": "Candlewick Quay"}

    def sitting(self, length: int) -> list[tuple[str, str]]:
        """The next chapter, of at least `length` characters, and a few rounds of talk about it."""
        self.chapter += 1
        self._sail()
        if length:
            question = self._expand("«ask_long»")
            draft = self._expand("## Chapter «n»: The Round from «port»\n\n") + self._round(length)
        else:
            question = self._expand("«ask_first»" if self.chapter == 1 else "«ask_draft»")
            draft = self._expand("## Chapter «n»: «title»\n\n«scene»")
        notes = [self._draw("note") for _ in range(self._random.randint(2, 4))]
        return [(question, draft), *map(self._exchange, notes)]

    def finale(self) -> list[tuple[str, str]]:
        self.chapter += 1
        self._sail()
        return [self._exchange(exchange) for exchange in _grammar()["finale"]]

    def interlude(self, length: int) -> str:
        self._sail()
        return "## An interlude\n\n" + self._round(length)

    def _round(self, length: int) -> str:
        """One delivery after another until there are `length` characters."""
        text = self._expand("### «port»\n\n«scene»")
        while len(text) < length:
            self._sail()
            text += self._expand("\n\n### «port»\n\n«scene»")
        return text

    def _sail(self) -> None:
        """Moves on to a new port, with a new letter to deliver."""
        knots, hours = self._random.randint(4, 7), self._random.randint(3, 11)
        facts = self._draw("delivery") | {
            "n": self.chapter,
            "last_port": self._facts["port"],
            "port": self._expand("«port_start»«port_end»"),
            "years": self._draw("age"),
            "knots": knots,
            "hours": hours,
            "miles": knots * hours,
            "letters": self._random.randint(12, 90),
            "parcels": self._random.randint(2, 11),
        }
        self._facts = {name: str(fact) for name, fact in facts.items()}

    def _exchange(self, exchange: dict[str, str]) -> tuple[str, str]:
        return self._expand(exchange["ask"]), self._expand(exchange["answer"])

    def _expand(self, text: str) -> str:
        return SLOT.sub(
            lambda slot: self._expand(self._facts.get(slot[1]) or self._draw(slot[1])), text
        )

    def _draw(self, rule: str) -> Any:
        """Deals from near the top of a deck and returns the card to the bottom, so that a line
        cannot come back until most of the others have been used."""
        deck = self._decks[rule]
        deck.append(deck.pop(self._random.randint(0, len(deck) // 4)))
        return deck[-1]
