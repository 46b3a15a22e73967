"""The messages of a prompt, in the shape that OpenAI's API gives them."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal, TypedDict

BYTES_PER_TOKEN = 3
"""The first estimate: a little cautious for English, about right for code and Chinese."""


class ContextMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


def join_neighbours(messages: Iterable[ContextMessage]) -> list[ContextMessage]:
    """Many chat templates refuse two messages in a row from one role."""
    return [
        {"role": role, "content": "\n\n".join(message["content"] for message in run)}
        for role, run in groupby(messages, lambda message: message["role"])
    ]


def head(text: str, size: int) -> str:
    """As much of the text's beginning as fits in `size` bytes."""
    return text.encode()[:size].decode(errors="ignore")
