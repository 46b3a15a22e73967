"""The latest messages, which the model is sent word for word."""

from collections.abc import Iterable
from dataclasses import dataclass

from steadychat.images import without_image_data
from steadychat.memory.budget import Budget
from steadychat.memory.prompt import head
from steadychat.store.open_conversation import size_of
from steadychat.store.passages import Passage

MIN_EXCERPT = 300
MIN_MESSAGES = 3
"""A step never drops the question or the exchange before it."""
GAP = "\n\n[… {:,} characters left out to fit the context …]\n\n"
ONLY_AN_IMAGE = "[An image.]"
NO_TEXT = {
    "complete": "[No text.]",
    "stopped": "[The user stopped this reply before any answer.]",
    "failed": "[This reply failed before any answer.]",
}


@dataclass(frozen=True, slots=True)
class Recent:
    """A message as it is sent."""

    passage: Passage
    text: str
    size: int
    omitted: int = 0
    """Characters left out of its middle."""

    @classmethod
    def of(cls, passage: Passage) -> "Recent":
        text = without_image_data(passage.content)
        if not text.strip():
            text = ONLY_AN_IMAGE if passage.content.strip() else NO_TEXT[passage.status]
        return cls(passage, text, size_of(text))

    def shortened(self, size: int) -> "Recent":
        text = self.text
        half = (size - size_of(GAP.format(len(text)))) // 2
        start, end = head(text[:half], half), text[-half:].encode()[-half:].decode(errors="ignore")
        omitted = len(text) - len(start) - len(end)
        excerpt = start + GAP.format(omitted) + end
        return Recent(self.passage, excerpt, size_of(excerpt), omitted)


def fitting(newest_first: Iterable[Recent], room: int, budget: Budget) -> list[Recent]:
    """As many as fit in `room`, oldest first. The oldest may be shortened."""
    taken: list[Recent] = []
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


def from_step(messages: list[Recent], budget: Budget) -> list[Recent]:
    """Starts them at a message that stays the first for many turns, so that providers can cache.

    Picture a mark at every `step_size` bytes of the conversation. The first message is the oldest
    one that holds a mark, until it no longer fits.
    """
    step = budget.step_size
    for index, message in enumerate(messages):
        passage = message.passage
        if passage.position == 1 or passage.start // step != passage.end // step:
            return messages[max(0, min(index, len(messages) - MIN_MESSAGES)) :]
    return messages
