"""What a responder is given, and what it may yield or raise."""

from collections.abc import AsyncIterable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from steadychat.events import Caveat as Caveat
from steadychat.events import File, Source, ToolCall, ToolResult, Widget
from steadychat.events import Reasoning as Reasoning
from steadychat.events import Status as Status
from steadychat.events import WasReasoning as WasReasoning
from steadychat.memory.prompt import ContextMessage
from steadychat.model import LENGTH_LIMIT, Message
from steadychat.parts import Part

if TYPE_CHECKING:  # Importing the package must not load the database's libraries.
    from steadychat.replies.attachment import Attachment


@dataclass(frozen=True, slots=True)
class Turn:
    """One request for a reply."""

    messages: list[ContextMessage]
    """The model's context. It ends in the question, and holds nothing of `reply`."""
    user: str
    session_id: str
    history: list[Message] = field(default_factory=list)
    """The word-for-word part of `messages`."""
    files: list["Attachment"] = field(default_factory=list)
    """The question's attachments."""
    model: str | None = None
    """The name that the reader chose, where there is a choice."""
    reply: tuple[Part, ...] = ()
    """After an approval or a Continue: the parts so far, to which the responder adds."""
    approvals: Mapping[str, bool] = field(default_factory=dict)
    """The answers that the reply was waiting for, by call id. Each is given here only once."""


class ReplyError(Exception):
    """Fails a reply with a reason that the reader sees. Other exceptions are only logged."""


class LengthLimit(ReplyError):
    """The model stopped at its length limit, so the reader is offered Continue."""

    def __init__(self) -> None:
        super().__init__(LENGTH_LIMIT)


class Overflow(ReplyError):
    """The prompt was too long for the model."""


class Refused(ReplyError):
    """The model or its filter rejects this text, so asking again will not help."""


Chunk = str | Reasoning | WasReasoning | Status | ToolCall | ToolResult | Source | File | Widget
Responder = Callable[[Turn], AsyncIterable[Chunk] | Iterable[Chunk]]
