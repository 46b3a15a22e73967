"""What readers have added to a conversation and its messages, as it travels in an export.

An import fills in what is missing here, and overwrites nothing that cannot be brought back.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from steadychat.model import ChatError
from steadychat.store import amendments, corrections, notes, pins, summaries
from steadychat.store.amendments import Amended
from steadychat.store.open_conversation import OpenConversation, Row

UNAMENDED = Amended()


@dataclass(frozen=True, slots=True)
class Additions:
    """To one message."""

    amended: Amended = UNAMENDED
    pins: tuple[tuple[str, str], ...] = ()
    """The text and the place of each."""


@dataclass(frozen=True, slots=True)
class Memory:
    """What the model is sent besides the messages."""

    notes: str
    summary: str
    summarised: int
    """How many messages the summary covers."""


def reader(conversation: OpenConversation) -> Callable[[Row], Additions]:
    """For the rows of `matching.rows`."""
    pinned: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for pin in pins.every(conversation, set_aside_too=True):
        pinned[pin.message_id].append((pin.text, pin.at))
    return lambda row: Additions(amended(conversation, row), tuple(pinned.get(row.id, ())))


def amended(conversation: OpenConversation, row: Row) -> Amended:
    found = amendments.read_many(conversation.connection, [row.pk]) if row.is_amended else {}
    return found.get(row.pk, UNAMENDED)


def add(conversation: OpenConversation, row: Row, additions: Additions) -> None:
    """To a message that has just been imported."""
    if additions.amended != UNAMENDED:
        amendments.write(conversation, row.pk, additions.amended)
    _pin(conversation, row, additions)


def merge(conversation: OpenConversation, row: Row, content: str, additions: Additions) -> None:
    """Into a message that is here already. `content` is its text at the source."""
    ours, theirs = amended(conversation, row), additions.amended
    if theirs.former and content not in texts(row.content, ours):
        with suppress(ChatError):  # One that is set aside cannot be corrected.
            corrections.correct(conversation, row.id, content)
            if row.content not in texts(content, theirs):  # Both corrected it. Theirs is a Redo.
                corrections.undo(conversation, row.id)
    marks = {name: getattr(theirs, name) for name in ("left_out", "rating", "comment")}
    if new := {name: mark for name, mark in marks.items() if mark and not getattr(ours, name)}:
        amendments.note(conversation, row.pk, **new)
    _pin(conversation, row, additions)


def texts(content: str, amended: Amended) -> list[str]:
    """Every text that a message has had."""
    return [content, *(text.content for text in amended.former)]


def _pin(conversation: OpenConversation, row: Row, additions: Additions) -> None:
    for text, at in additions.pins:
        with suppress(ChatError):  # Its words have been corrected away here.
            pins.add(conversation, row.id, text, at, set_aside_too=True)


def read_memory(conversation: OpenConversation) -> Memory:
    summary = summaries.newest(conversation)
    return Memory(notes.read(conversation), summary.text, summary.whole_messages)


def write_memory(conversation: OpenConversation, memory: Memory, is_new: bool) -> None:
    if memory.notes and not notes.read(conversation):
        notes.write(conversation, memory.notes)
    if is_new and memory.summary and 0 < memory.summarised <= conversation.row.length:
        summaries.adopt(conversation, memory.summarised, memory.summary)
