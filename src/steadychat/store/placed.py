"""The conversation as a model meets it: a line of bytes, on which each message has its place.

A place is fixed when the message is written. A correction changes the text and not the place, so
that it need not touch the messages after it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.model import Outcome, Role
from steadychat.parts import Part
from steadychat.store import amendments, bodies
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import LIVE, messages

FIRST_BATCH, MAX_BATCH = 10, 320

_parents = messages.alias()
_PARENTS_END = sa.select(_parents.c.cumulative_size).where(
    _parents.c.conversation == messages.c.conversation,
    _parents.c.cut == LIVE,
    _parents.c.seq == messages.c.parent_seq,
)
START = sa.func.coalesce(_PARENTS_END.scalar_subquery(), 0).label("start")
"""Where a live message begins, as a column of a query on `messages`."""

_PLACED = with_text(*bodies.COLUMNS).add_columns(START)


@dataclass(frozen=True, slots=True)
class Placed:
    """A live message, which fills the conversation's bytes from `start` to `end`."""

    pk: int
    id: str
    position: int
    role: Role
    status: Outcome
    parts: tuple[Part, ...]
    start: int
    end: int


def walk(conversation: OpenConversation, last_seq: int = 0) -> Iterator[Placed]:
    """Backwards, from `last_seq` or else the live edge."""
    return _walk(conversation, (last_seq or conversation.row.last_seq) + 1, descending=True)


def forwards(conversation: OpenConversation, first_seq: int) -> Iterator[Placed]:
    return _walk(conversation, first_seq - 1, descending=False)


def _walk(conversation: OpenConversation, edge: int, descending: bool) -> Iterator[Placed]:
    """Reads only as far as the caller does, in batches that grow."""
    connection, seq, limit = conversation.connection, messages.c.seq, FIRST_BATCH
    query = _PLACED.where(conversation.live).order_by(seq.desc() if descending else seq)
    while rows := connection.execute(
        query.where(seq < edge if descending else seq > edge).limit(limit)
    ).all():
        for row in rows:
            parts = bodies.whole(connection, {row.pk: bodies.parts_of(row)})[row.pk]
            place = row.start, row.cumulative_size
            yield Placed(row.pk, row.id, row.position, row.role, row.status, parts, *place)
        edge, limit = rows[-1].seq, min(limit * 2, MAX_BATCH)


def rows(conversation: OpenConversation, run: Sequence[Placed]) -> Sequence[Row]:
    """Of those that have not been cut since."""
    query = sa.select(messages).where(messages.c.pk.in_([message.pk for message in run]))
    found = conversation.connection.execute(query.order_by(messages.c.seq))
    return [row for row in found if row.cut == LIVE]


def note_omitted(conversation: OpenConversation, question: Placed, characters: int) -> None:
    """Records how much of a question was left out of its prompt."""
    change = sa.update(messages).where(messages.c.pk == question.pk).values(omitted=characters)
    conversation.connection.execute(change)
    amendments.note(conversation, question.pk)
