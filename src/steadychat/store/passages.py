"""The conversation as a model meets it: runs of text measured in bytes, and their summaries."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.model import Role
from steadychat.store.history import with_text
from steadychat.store.schema import LIVE, bodies, messages, summaries
from steadychat.store.thread import Thread, clean, size_of

BATCH = 20
_PASSAGES = with_text(bodies.c.content)


@dataclass(frozen=True, slots=True)
class Passage:
    """A live message, which fills the conversation's bytes from `start` to `reach`."""

    pk: int
    id: str
    position: int
    role: Role
    content: str
    start: int
    reach: int


@dataclass(frozen=True, slots=True)
class Summary:
    """Covers the first `reach` bytes, which end inside or with the message at `seq`."""

    text: str = ""
    reach: int = 0
    seq: int = 0
    whole_messages: int = 0


def walk(thread: Thread, *, from_seq: int | None = None) -> Iterator[Passage]:
    """Back from the live edge, or on from `from_seq`, for as long as the caller reads."""
    seq, backwards = messages.c.seq, from_seq is None
    edge = thread.row.last_seq + 1 if from_seq is None else from_seq - 1
    query = _PASSAGES.where(thread.live).order_by(seq.desc() if backwards else seq).limit(BATCH)
    while rows := thread.connection.execute(
        query.where(seq < edge if backwards else seq > edge)
    ).all():
        for row in rows:
            start = row.reach - size_of(row.content)
            yield Passage(row.pk, row.id, row.position, row.role, row.content, start, row.reach)
        edge = rows[-1].seq


def summary(thread: Thread) -> Summary:
    whole = messages.c.position - sa.case((summaries.c.reach < messages.c.reach, 1), else_=0)
    query = (
        sa.select(summaries.c.text, summaries.c.reach, messages.c.seq, whole)
        .join_from(summaries, messages)
        .where(summaries.c.conversation == thread.row.pk, messages.c.cut == LIVE)
        .order_by(summaries.c.reach.desc())
    )
    row = thread.connection.execute(query.limit(1)).first()
    return Summary(*row) if row else Summary()


def save_summary(thread: Thread, last: Passage, reach: int, text: str) -> None:
    row = {"conversation": thread.row.pk, "message": last.pk, "reach": reach, "text": clean(text)}
    thread.connection.execute(sa.insert(summaries), row)
