"""What a passage of a text has become, once the text is corrected."""

import re
from difflib import SequenceMatcher

from steadychat.differences import shared_ends
from steadychat.store.search.words import UNSPACED

MAX_SPILL = 3
"""A change that reaches more tokens than this beyond the passage is not the passage's own."""

_TOKEN = re.compile(rf"[^\W_{UNSPACED}]+|\S")


def reworded(passage: str, old: str, new: str) -> str:
    """Empty if little or nothing is left of it. `passage` may lack the Markdown of `old`."""
    before, places = _TOKEN.findall(old), list(_TOKEN.finditer(new))
    start, stop = _place(passage, old, before)
    kept: list[int] = []
    for tag, i, i_end, j, j_end in _changes(before, [place[0] for place in places]):
        if i >= stop or i_end <= start:
            continue
        early, late = max(0, start - i), max(0, i_end - stop)
        if tag == "equal":
            kept += range(j + early, j_end - late)
        elif early + late <= MAX_SPILL:
            kept += range(j, j_end)
    if len(kept) * 3 <= stop - start:
        return ""
    return new[places[kept[0]].start() : places[kept[-1]].end()]


def _place(passage: str, text: str, tokens: list[str]) -> tuple[int, int]:
    own = _TOKEN.findall(passage)
    if (at := text.find(passage)) >= 0:
        start = len(_TOKEN.findall(text[:at]))
        return start, start + len(own)
    anchor = SequenceMatcher(None, tokens, own).find_longest_match()
    first, last = max(0, anchor.a - 3 * anchor.b), anchor.a + 3 * (len(own) - anchor.b)
    blocks = SequenceMatcher(None, tokens[first:last], own).get_matching_blocks()[:-1]
    return (first + blocks[0].a, first + blocks[-1].a + blocks[-1].size) if blocks else (0, 0)


def _changes(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    """The matcher is slow on long texts, so it is spared the ends that they share."""
    start, end = shared_ends(old, new)
    old_end, new_end = len(old) - end, len(new) - end
    middle = SequenceMatcher(None, old[start:old_end], new[start:new_end]).get_opcodes()
    return [
        ("equal", 0, start, 0, start),
        *((tag, a + start, b + start, c + start, d + start) for tag, a, b, c, d in middle),
        ("equal", old_end, len(old), new_end, len(new)),
    ]
