"""The messages of a prompt, in the shape that OpenAI's API gives them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

BYTES_PER_TOKEN = 3
"""The first estimate: a little cautious for English, about right for code and Chinese."""
GAP = "\n\n[… {:,} characters left out to fit the context …]\n\n"


class Function(TypedDict):
    name: str
    arguments: str


class Call(TypedDict):
    id: str
    type: Literal["function"]
    function: Function


class ContextMessage(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: Any
    """A string, or a list of `text` and `image_url` parts in a user's message that has an image."""
    tool_calls: NotRequired[list[Call]]
    tool_call_id: NotRequired[str]


@dataclass(frozen=True, slots=True)
class Recalled:
    """A passage from a team's own recall. With a `message_id`, the reply links to that message."""

    text: str
    message_id: str | None = None


def text_of(message: ContextMessage) -> str:
    """Its text and the calls that it makes."""
    content = message["content"]
    texts = [content] if isinstance(content, str) else [p["text"] for p in content if "text" in p]
    calls = [call["function"] for call in message.get("tool_calls", [])]
    return "\n".join([*texts, *(f"{call['name']}({call['arguments']})" for call in calls)])


def join_neighbours(messages: Iterable[ContextMessage]) -> list[ContextMessage]:
    """Many chat templates refuse two messages in a row from one role."""
    joined: list[ContextMessage] = []
    for message in messages:
        last = joined[-1] if joined else None
        if last and last["role"] == message["role"] != "tool":
            joined[-1] = {**message, "content": _both(last["content"], message["content"])}
        else:
            joined.append(message)
    return joined


def _both(first: Any, second: Any) -> Any:
    if isinstance(first, str) and isinstance(second, str):
        return "\n\n".join(filter(None, [first, second]))
    lists = ([{"type": "text", "text": c}] if isinstance(c, str) else c for c in (first, second))
    return [part for parts in lists for part in parts]


def head(text: str, size: int) -> str:
    """As much of the text's beginning as fits in `size` bytes."""
    return text[: max(size, 0)].encode()[:size].decode(errors="ignore")


def excerpt(text: str, size: int) -> tuple[str, int]:
    """The text in `size` bytes, and how many characters had to be left out of its middle."""
    if len(text) <= size and len(text.encode()) <= size:
        return text, 0
    half = max(1, (size - len(GAP.format(len(text)).encode())) // 2)
    start, end = head(text, half), text[-half:].encode()[-half:].decode(errors="ignore")
    omitted = len(text) - len(start) - len(end)
    return (start + GAP.format(omitted) + end, omitted) if omitted > 0 else (text, 0)
