"""How large a prompt may be, and each part's share of it. Sizes are UTF-8 bytes."""

from collections.abc import Iterable
from copy import copy

from steadychat.memory.limits import DEFAULT_TOKENS, limits_of
from steadychat.memory.prompt import BYTES_PER_TOKEN, ContextMessage, text_of
from steadychat.store.open_conversation import size_of

FRAMING = 130
"""What a prompt holds besides its sections: a heading, and stand-ins for missing turns."""
SUMMARY_FRAMING = 480
"""What a summarising call holds besides the summary so far and the new part."""
CALL_FRAMING = 40
MIN_ROOM = 600
MAX_RECALL_SIZE = 6000
"""Recalled text changes with each question, so no provider can cache it."""


def size_of_all(messages: Iterable[ContextMessage]) -> int:
    """Without their images."""
    return sum(size_of(text_of(m)) + CALL_FRAMING * len(m.get("tool_calls", [])) for m in messages)


class Budget:
    def __init__(
        self, tokens: int | None, system_prompt: str, summarising: bool, recalling: bool = False
    ) -> None:
        """With no `tokens`, the model's own limit decides."""
        self.system_prompt = system_prompt
        self.summarising = summarising
        self.recalling = recalling
        self._setting = tokens
        self._fixed_size = size_of(system_prompt) + FRAMING
        self._min_size = (self._fixed_size + MIN_ROOM) * 5 // 4
        self.tokens = DEFAULT_TOKENS if tokens is None else tokens
        self.size = self.tokens * BYTES_PER_TOKEN
        if self.size < self._min_size:
            raise ValueError(
                f"A context of {self.tokens} tokens leaves no room for the conversation."
            )

    async def for_model(self, responder: object, session_id: str) -> "Budget":
        """This budget, corrected by what is known of the responder's model."""
        limits = limits_of(responder)
        if limits is None:
            return self
        if self._setting is None:
            await limits.refresh()
        budget = copy(self)
        budget.tokens, ratio = limits.allowance(session_id, self._setting)
        budget.size = max(self._min_size, int(budget.tokens * BYTES_PER_TOKEN / ratio))
        return budget

    def less(self, size: int) -> "Budget":
        """What remains once `size` of `spare` is taken."""
        budget = copy(self)
        budget._fixed_size += size
        return budget

    @property
    def room(self) -> int:
        """For the summary, the messages and recall together."""
        return self.size - self._fixed_size

    @property
    def spare(self) -> int:
        """The most that notes and pins may take."""
        return max(0, self.room - self.summary_size - max(MIN_ROOM, self.size // 10))

    @property
    def recall_size(self) -> int:
        """Kept free for recall, which also gets what a step leaves unused."""
        most = min(self.room * 45 // 100, (self.room - self.summary_size - MIN_ROOM) * 3 // 4)
        return max(0, min(MAX_RECALL_SIZE, most)) if self.recalling else 0

    @property
    def summary_size(self) -> int:
        return self.size // 5

    @property
    def step_size(self) -> int:
        """How far the word-for-word part moves at once."""
        return (self.room - self.summary_size - self.recall_size) * 3 // 5

    @property
    def batch_size(self) -> int:
        """How much of the conversation one summarising call reads."""
        return min(self.size // 2, self.size - self.summary_size - SUMMARY_FRAMING)
