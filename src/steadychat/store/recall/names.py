"""The terms that a passage has from its message: who speaks, and to whom."""

import re

from steadychat.store.recall import terms

NAME = r"[A-ZÀ-ÞА-Я][^\W\d_]{1,20}"
MAX_TURN_CHARACTERS = 600
"""In a longer text, it is a story's characters who address one another."""

# "Ann: ", "**Ann Lee**: " or "[10:42] Ann: ", as a transcript starts a turn.
_LABEL = re.compile(rf"(?:[\[(][^\n\])]{{1,40}}[\])] ?)?\**({NAME})(?: {NAME})?\**:")
# "Well done, Ann!", "Hey Ann," or "Ann, look". A name between commas may be one of a list.
_ADDRESS = re.compile(
    rf", ({NAME})[!?.]|(?:\b(?:Hey|Hi|Hello|Thanks|Oh|Wow),? |^)({NAME})(?=[!?.,])",
)


def of_message(text: str) -> str:
    """Each after a space."""
    held = [label(labelled[1])] if (labelled := _LABEL.match(text)) else []
    if len(text) <= MAX_TURN_CHARACTERS:
        names = (last or first for last, first in _ADDRESS.findall(text))
        held += map(address, names)
    return "".join(f" {term}" for term in held)


def label(name: str) -> str:
    return terms.hashed("@" + "".join(terms.words_of(name)))


def address(name: str) -> str:
    return terms.hashed(">" + "".join(terms.words_of(name)))
