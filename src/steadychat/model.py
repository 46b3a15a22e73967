"""The shapes that travel between the server's layers, the limits on them, and their errors."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, TypeVar

Role = Literal["user", "assistant"]
Outcome = Literal["complete", "stopped", "failed"]
T = TypeVar("T")

LOCAL_USER = "local"
MAX_MESSAGE_CHARACTERS = 4_000_000
MAX_TITLE_CHARACTERS = 200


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
    """A message that has no place in a conversation yet."""

    role: Role
    content: str
    reasoning: str = ""
    status: Outcome = "complete"
    reason: str | None = None
    created_at: datetime | None = None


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
