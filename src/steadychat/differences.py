"""Where two texts differ, in time that grows no faster than their length."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

MAX_COMPARED_LINES = 1000
"""`difflib` is quadratic at worst, so a longer changed stretch counts as one change."""
MAX_COMPARED_CHARACTERS = 100_000
"""A longer change is not narrowed down to its words."""
_WORDS = re.compile(r"\w+|\W")


class Splice(NamedTuple):
    """`text` takes the place of the old text from `start` to `end`."""

    start: int
    end: int
    text: str


def splices(old: str, new: str) -> list[Splice]:
    """What turns `old` into `new`, in order. Each begins and ends at a word's edge."""
    skipped, olds, news = _differing(old.splitlines(True), new.splitlines(True))
    runs = [(0, len(olds), 0, len(news))] if olds or news else []
    if max(len(olds), len(news)) <= MAX_COMPARED_LINES:
        steps = SequenceMatcher(None, olds, news).get_opcodes()
        runs = [step[1:] for step in steps if step[0] != "equal"]
    starts = list(accumulate(map(len, olds), initial=skipped))
    found = []
    for first, last, new_first, new_last in runs:
        start = starts[first]
        removed, added = "".join(olds[first:last]), "".join(news[new_first:new_last])
        if len(removed) + len(added) <= MAX_COMPARED_CHARACTERS:
            same, old_words, new_words = _differing(_WORDS.findall(removed), _WORDS.findall(added))
            start, removed, added = start + same, "".join(old_words), "".join(new_words)
        found.append(Splice(start, start + len(removed), added))
    return found


def merge(base: str, ours: str, theirs: str) -> str | None:
    """Both sets of changes to `base`, or None if they touch the same words."""
    changes = sorted({*splices(base, ours), *splices(base, theirs)})
    if any(earlier.end >= later.start for earlier, later in pairwise(changes)):
        return None
    pieces, at = [], 0
    for change in changes:
        pieces += [base[at : change.start], change.text]
        at = change.end
    return "".join(pieces) + base[at:]


def moved(offset: int, changes: Sequence[Splice]) -> int:
    """Where an offset of the old text is in the new. One inside a change goes to its end."""
    shift = 0
    for change in changes:
        if change.start > offset:
            break
        offset = max(offset, change.end)
        shift += len(change.text) - (change.end - change.start)
    return offset + shift


def shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many items both begin with, and how many others both end with."""
    head = _common(old, new)
    return head, _common(old[head:][::-1], new[head:][::-1])


def _differing(old: list[str], new: list[str]) -> tuple[int, list[str], list[str]]:
    """How many characters both begin with, and each without their common beginning and end."""
    head, tail = shared_ends(old, new)
    return sum(map(len, old[:head])), old[head : len(old) - tail], new[head : len(new) - tail]


def _common(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
