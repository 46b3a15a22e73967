"""The shapes that travel between the server's layers, the limits on them, and their errors."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, TypeVar

from steadychat.parts import Part, content_of, plain, reasoning_of

Role = Literal["user", "assistant"]
Outcome = Literal["complete", "stopped", "failed"]
T = TypeVar("T")

LOCAL_USER = "local"
MAX_MESSAGE_CHARACTERS = 4_000_000
MAX_TITLE_CHARACTERS = 200
LENGTH_LIMIT = "The reply was cut off at the model's length limit."


class ChatError(Exception):
    """A request that cannot be met. Its text names the cause and is fit to show the user."""

    status = 400


class NotFound(ChatError):
    status = 404


class Conflict(ChatError):
    status = 409


class TooLarge(ChatError):
    status = 413


class TooMany(ChatError):
    status = 429


class Unavailable(ChatError):
    """The database cannot be written for now. The same request may succeed later."""

    status = 503


class DiskFull(Unavailable):
    status = 507


@dataclass(frozen=True, slots=True)
class NewMessage:
    """A message that has no place in a conversation yet. Give its `parts`, or else its text."""

    role: Role
    content: str = ""
    reasoning: str = ""
    status: Outcome = "complete"
    reason: str | None = None
    created_at: datetime | None = None
    parts: tuple[Part, ...] = ()
    model: str | None = None

    def __post_init__(self) -> None:
        _project(self)


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    role: Role
    content: str
    reasoning: str
    status: Outcome
    reason: str | None
    created_at: datetime
    cursor: str
    position: int
    """Its number in the conversation, from 1."""
    turn: int
    """The number of the question that it is or answers; 0 before the first question."""
    versions: tuple[str, ...] = ()
    """Every message that has stood in this place, oldest first; empty if it is the only one."""
    omitted: int = 0
    """How many characters of this question were left out of the model's prompt."""
    parts: tuple[Part, ...] = ()
    """All that it holds, in order. `content` and `reasoning` are the text of these."""
    model: str | None = None
    """The name of the responder that wrote it, where the reader has a choice."""
    previous_at: datetime | None = None
    """When the message before it was written."""
    recalled: int = 0
    """How many recalled passages this reply was given."""
    corrections: int = 0
    """How many earlier texts Undo can bring back."""
    undone: int = 0
    """How many later texts Redo can bring back."""
    left_out: bool = False
    """Of the manuscript."""
    rating: Literal["up", "down"] | None = None
    comment: str = ""

    def __post_init__(self) -> None:
        _project(self)

    @property
    def cut_off(self) -> bool:
        """It failed only by reaching the model's length limit."""
        return self.reason == LENGTH_LIMIT

    @property
    def can_continue(self) -> bool:
        return self.role == "assistant" and (self.status == "stopped" or self.cut_off)


def _project(message: NewMessage | Message) -> None:
    """Fills in the parts from the text, or the text from the parts."""
    if not message.parts:
        object.__setattr__(message, "parts", plain(message.content, message.reasoning))
        return
    for name, project in ("content", content_of), ("reasoning", reasoning_of):
        text = project(message.parts)
        if getattr(message, name) not in ("", text):
            raise ValueError(f"A message's {name} must be the text of its parts, or left empty.")
        object.__setattr__(message, name, text)


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    length: int
    """How many messages it has, without those set aside."""


@dataclass(frozen=True, slots=True)
class Slice(Generic[T]):
    """A contiguous run of a conversation, oldest first. A cursor is None where nothing follows."""

    items: list[T]
    older_cursor: str | None
    newer_cursor: str | None
    revision: int
    """How many times the conversation had been cut or restored when this was read."""


@dataclass(frozen=True, slots=True)
class Listing(Generic[T]):
    """A page of conversations or search hits, newest first."""

    items: list[T]
    next_cursor: str | None


def shorten(text: str, width: int = 80) -> str:
    """The first line that says something, cut to `width` characters."""
    line = " ".join(text.lstrip()[: width * 4].partition("\n")[0].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"
