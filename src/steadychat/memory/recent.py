"""Which of the latest messages the model is sent word for word."""

from collections.abc import Iterable

from steadychat.memory.budget import Budget
from steadychat.memory.sent import Sent

MIN_EXCERPT = 300
MIN_MESSAGES = 3
"""A step never drops the question or the exchange before it."""


def fitting(newest_first: Iterable[Sent], room: int, budget: Budget) -> list[Sent]:
    """As many as fit in `room`, oldest first. The oldest may be shortened."""
    taken: list[Sent] = []
    left = room
    for message in newest_first:
        if message.size > left:
            # Further back, an excerpt has a fixed size, so that the prompt's start stays the same.
            size = left if len(taken) < 2 else budget.step_size // 2
            if (len(taken) < 2 or message.size > room) and MIN_EXCERPT <= size <= left:
                taken.append(message.shortened(size))
            break
        taken.append(message)
        left -= message.size
    return taken[::-1]


def from_step(messages: list[Sent], budget: Budget) -> list[Sent]:
    """Starts them at a message that stays the first for many turns, so that providers can cache.

    Picture a mark at every `step_size` bytes of the conversation. The first message is the oldest
    one that holds a mark, until it no longer fits.
    """
    step = budget.step_size
    for index, message in enumerate(messages):
        placed = message.placed
        if placed.position == 1 or placed.start // step != placed.end // step:
            return messages[max(0, min(index, len(messages) - MIN_MESSAGES)) :]
    return messages


def whole_from(messages: list[Sent]) -> int:
    """The place in the conversation, in bytes, from which everything is sent whole."""
    if not messages:
        return 0
    return messages[0].placed.end if messages[0].omitted else messages[0].placed.start
