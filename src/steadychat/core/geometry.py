"""The arithmetic of holding still.

The view is one number, `offset`: the place in the content that lies at the viewport's top.

    offset = scrollTop - lead

`lead` is a margin above the content. It takes up whatever scrollTop cannot: the fraction that the
browser rounds away, the room above a short conversation, and a whole correction while a touch
glide must not be disturbed. `slack` is room below the content, which lets text near the end stay
where it is when there is too little under it to scroll that far.
"""

NOISE = 0.05


def by_reader(before: float, top: float, old_bottom: float, bottom: float, resized: bool) -> bool:
    """Whether a change of scrollTop that we did not make was the reader's or the browser's."""
    clamped = bottom < old_bottom and top < before and top >= bottom - 1
    rounded_by_zoom = resized and abs(top - before) < 2
    return abs(top - before) > NOISE and not clamped and not rounded_by_zoom


def bottom_offset(content: float, viewport: float, hangs_from_top: bool) -> float:
    """A conversation that opened whole starts at the top; one with more above sits on the floor."""
    return max(0.0, content - viewport) if hangs_from_top else content - viewport


def chase(offset: float, bottom: float, slack: int) -> float:
    """Where a follower looks. New text fills any slack before it moves the view."""
    return max(bottom, min(offset, bottom + slack))


def slack_for(offset: float, content: float, viewport: float) -> int:
    missing = offset + viewport - content
    return round(missing) if missing > 1 else 0
