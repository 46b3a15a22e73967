"""Where a small box goes, to stand beside a selection without hiding it."""

GAP = 8
TOUCH_GAP = 32
"""A touch screen draws its handles under a selection, and its own menu above."""


def left_of(centre: float, width: float, start: float, end: float) -> float:
    """Centred, but within the room from `start` to `end`."""
    return max(start + GAP, min(centre - width / 2, end - GAP - width))


def top_of(top: float, bottom: float, height: float, start: float, end: float, gap: int) -> float:
    """Under the selection if there is room, or else above it, and always on screen."""
    below, above = bottom + gap, top - GAP - height
    wanted = above if below + height > end - GAP and above >= start + GAP else below
    return max(start + GAP, min(wanted, end - GAP - height))
