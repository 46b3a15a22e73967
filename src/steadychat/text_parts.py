"""Puts a corrected text back among a message's other parts."""

from collections.abc import Sequence
from itertools import pairwise

from steadychat import differences
from steadychat.parts import BLANK_LINE, Part, TextPart, content_of

Layout = list[tuple[int, int]]
"""For each text part: how many parts of other kinds come before it, and its length."""


def layout_of(parts: Sequence[Part]) -> Layout:
    texts = [(index, part) for index, part in enumerate(parts) if isinstance(part, TextPart)]
    return [(index - earlier, len(part.text)) for earlier, (index, part) in enumerate(texts)]


def layout_for(parts: Sequence[Part], content: str) -> Layout:
    """Each passage of `content` stays on its own side of every step, file and widget."""
    old = layout_of(parts) or [(len(parts), 0)]
    changes = differences.splices(content_of(parts), content) if len(old) > 1 else []
    layout: Layout = []
    slot, start, old_start = old[0][0], 0, 0
    for (_, length), (next_slot, _) in pairwise(old):
        old_start += length + len(BLANK_LINE)
        moved = differences.moved(old_start, changes)
        if moved >= len(content):  # The rest has been deleted.
            break
        # With no blank line left to part them, the two become one, in the later one's place.
        if (end := content.rfind(BLANK_LINE, start + 1, moved)) >= 0:
            layout.append((slot, end - start))
            start = end + len(BLANK_LINE)
        slot = next_slot
    return [*layout, (slot, len(content) - start)] if content else []


def laid_out(parts: Sequence[Part], content: str, layout: Layout) -> tuple[Part, ...]:
    """`parts`, with `content` in the place of their text."""
    result: list[Part] = [part for part in parts if not isinstance(part, TextPart)]
    start = 0
    for earlier, (slot, length) in enumerate(layout):
        result.insert(slot + earlier, TextPart(content[start : start + length]))
        start += length + len(BLANK_LINE)
    return tuple(result)
