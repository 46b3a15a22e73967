"""A page to land in: its target goes to the top, so a screenful must follow it."""

from dataclasses import replace

from steadychat.model import Message, Slice
from steadychat.store import Thread, history

# Under what the style sheet gives a bubble, and a line of the widest column.
BUBBLE_PIXELS, LINE_PIXELS, LINE_CHARACTERS = 70, 22, 130
TALL_SCREEN = 1200


def filled(
    thread: Thread, page: Slice[Message], target: int, pixels: int, maximum: int
) -> Slice[Message]:
    """Adds later messages when those from position `target` on are too short for `pixels`."""
    pixels -= sum(_least_height(message) for message in page.items if message.position >= target)
    count = min(-(-pixels // BUBBLE_PIXELS), maximum - len(page.items))
    if count <= 0 or page.newer_cursor is None:
        return page
    later = history.page(thread, count, after=page.newer_cursor)
    return replace(page, items=page.items + later.items, newer_cursor=later.newer_cursor)


def _least_height(message: Message) -> int:
    return BUBBLE_PIXELS + len(message.content) // LINE_CHARACTERS * LINE_PIXELS
