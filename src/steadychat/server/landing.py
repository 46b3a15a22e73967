"""A page to land in: its target goes to the top, so a screenful must follow it."""

from dataclasses import replace

from steadychat.model import Message, Slice
from steadychat.store import OpenConversation, history

BUBBLE_PIXELS = 70
"""The style sheet is given this as a bubble's least height."""
CHARACTERS_PER_PIXEL = 6  # More than any readable column holds in a pixel of its height.
TALL_SCREEN = 1200


def filled(
    conversation: OpenConversation, page: Slice[Message], target: int, pixels: int, maximum: int
) -> Slice[Message]:
    """Adds later messages when those from position `target` on are too short for `pixels`."""
    pixels -= sum(_least_height(message) for message in page.items if message.position >= target)
    count = min(-(-pixels // BUBBLE_PIXELS), maximum - len(page.items))
    if count <= 0 or page.newer_cursor is None:
        return page
    later = history.page(conversation, count, after=page.newer_cursor)
    return replace(page, items=page.items + later.items, newer_cursor=later.newer_cursor)


def _least_height(message: Message) -> int:
    return BUBBLE_PIXELS + len(message.content) // CHARACTERS_PER_PIXEL
