"""Finds which messages of an imported conversation are here already.

Two messages are the same if they say the same, or once did, and their parents are the same.
"""

import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa

from steadychat.model import NewMessage
from steadychat.parts import FilePart
from steadychat.store import additions, bodies
from steadychat.store.additions import Additions, Memory
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import LIVE, messages
from steadychat.store.schema.revisions import amendments

ROWS_PER_FETCH = 8  # A message can be megabytes.
# SQLite lets go of the interpreter for each row, too briefly for a waiting request to take it.
ROWS_PER_PAUSE, PAUSE_SECONDS = 200, 0.001
_IS_AMENDED = sa.exists().where(amendments.c.message == messages.c.pk).correlate(messages)


class Strand(NamedTuple):
    """Where a run of a source's messages begins. Within the run, each follows the one before."""

    first: int
    parent: int
    kind: Literal["live", "opens_cut", "continues_cut"]


class Origin(NamedTuple):
    """What an export of ours says about the conversation that it was made from."""

    id: str
    first_id: str
    """If that was itself a copy, the id of the original."""
    revision: int | None


@dataclass(frozen=True, slots=True)
class Incoming:
    """A conversation to import. Its messages are numbered from 1, and 0 is the root."""

    keys: Sequence[str]
    """The key that it is stored under, then any that an earlier release gave it."""
    digest: str
    title: str
    created_at: datetime | None
    updated_at: datetime | None
    size: int
    message: Callable[[int], NewMessage]
    readings: Mapping[int, Sequence[Sequence[str]]]
    """The other ways in which a message may be here, each as the texts of none, one or several."""
    without_notes: Callable[[str], str]
    """A text without the notes that stand for files which an earlier import lacked."""
    additions: Mapping[int, Additions]
    files: Mapping[int, Sequence[FilePart]]
    """The file parts of each message that has any. They are not stored yet."""
    read_file: Callable[[FilePart], Iterator[bytes]]
    strands: list[Strand]
    origin: Origin | None
    memory: Memory | None


def rows(conversation: OpenConversation, which: sa.ColumnElement[bool]) -> Iterator[Row]:
    """Messages with their bodies, in the order they were written."""
    query = with_text(*bodies.COLUMNS).add_columns(_IS_AMENDED.label("is_amended")).where(which)
    query = query.order_by(messages.c.seq).execution_options(yield_per=ROWS_PER_FETCH)
    with conversation.connection.execute(query) as found:
        yield from found


class Match:
    def __init__(self, source: Incoming) -> None:
        self._source = source
        self.seqs = array("i", [0]) * (source.size + 1)
        """Of each of the source's messages here; 0 if it is not here."""
        self.cuts = array("i", [LIVE]) * (source.size + 1)
        self.source_has_all = True
        self.amended_otherwise: set[int] = set()
        """Those that are here, and have additions that differ at the source."""
        self._firsts = {strand.first for strand in source.strands} | {source.size + 1}
        self._forks: defaultdict[int, list[int]] = defaultdict(list)
        for strand in source.strands:
            self._forks[strand.parent].append(strand.first)

    def find(self, conversation: OpenConversation) -> None:
        numbers = array("i", [0]) + array("i", [-1]) * conversation.row.last_seq
        begun: dict[int, tuple[int, Sequence[str]]] = {}  # By seq: a number, and its texts to come.
        added_here = additions.reader(conversation)
        for row in rows(conversation, conversation.all):
            if row.seq % ROWS_PER_PAUSE == 0:
                time.sleep(PAUSE_SECONDS)
            ours = added_here(row)
            said = additions.texts(row.content, ours.amended)
            said += list(map(self._source.without_notes, said))
            readings = self._readings(numbers[row.parent_seq], row)
            for number, texts in [begun[row.parent_seq]] if row.parent_seq in begun else readings:
                if texts[0] not in said:
                    continue
                if len(texts) > 1:
                    begun[row.seq] = number, texts[1:]
                    break
                numbers[row.seq] = number
                if row.cut == LIVE or not self.seqs[number]:
                    self.seqs[number], self.cuts[number] = row.seq, row.cut
                if number in self._source.additions and self._source.additions[number] != ours:
                    self.amended_otherwise.add(number)
                break
            else:
                self.source_has_all = False

    def _readings(self, parent: int, row: Row) -> Iterator[tuple[int, Sequence[str]]]:
        """The messages that `row` could be, each with the texts that it may be stored as."""
        parents = [parent] if parent >= 0 else []
        for parent in parents:
            following = [] if parent + 1 in self._firsts else [parent + 1]
            for number in self._forks.get(parent, []) + following:
                message = self._source.message(number)
                others = self._source.readings.get(number, ())
                if self._may_be(message, row):
                    yield number, [message.content]
                    yield from ((number, texts) for texts in others if texts)
                    if _was_continued(message, row):
                        yield number, [row.content]
                if not all(others):  # It was left out, so look past it.
                    parents.append(number)

    def _may_be(self, message: NewMessage, row: Row) -> bool:
        # Resending a question repeats its text, and two pictures have none: only time tells.
        goes_by_time = self._source.origin or not row.content
        same_time = message.created_at in (None, row.created_at)
        return message.role == row.role and (same_time or not goes_by_time)


def _was_continued(message: NewMessage, row: Row) -> bool:
    is_unfinished = message.status != "complete" and message.created_at == row.created_at
    return is_unfinished and bool(message.content) and row.content.startswith(message.content)
