"""What a responder is given and what it may yield."""

from collections.abc import AsyncIterable, Callable, Iterable
from dataclasses import dataclass

from steadychat.memory.prompt import ContextMessage


@dataclass(frozen=True, slots=True)
class Turn:
    """One request for a reply. `messages` is the model's context; it ends in the question."""

    messages: list[ContextMessage]
    user: str
    session_id: str


@dataclass(frozen=True, slots=True)
class Reasoning:
    """Thinking, folded away above the answer and kept out of later context."""

    text: str


@dataclass(frozen=True, slots=True)
class Status:
    """A line such as "Searching…", shown until the next one or until more text comes."""

    text: str


class Caveat(Status):
    """A status that stays with the finished reply: the model did not read all of its prompt."""


@dataclass(frozen=True, slots=True)
class WasReasoning:
    """Says that all the answer text so far was reasoning; the answer starts again from nothing."""


class ReplyError(Exception):
    """Fails a reply with a reason that the reader sees. Other exceptions are only logged."""


class Overflow(ReplyError):
    """The prompt was too long for the model."""


class Refused(ReplyError):
    """The model or its filter rejects this text, so asking again will not help."""


Chunk = str | Reasoning | WasReasoning | Status
Responder = Callable[[Turn], AsyncIterable[Chunk] | Iterable[Chunk]]
