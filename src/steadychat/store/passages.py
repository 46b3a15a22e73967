"""The conversation as a model meets it: runs of text measured in bytes, and their summaries."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.model import Role
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, clean, size_of
from steadychat.store.schema import LIVE, bodies, messages, summaries

BATCH = 20
_PASSAGES = with_text(bodies.c.content)


@dataclass(frozen=True, slots=True)
class Passage:
    """A live message, which fills the conversation's bytes from `start` to `end`."""

    pk: int
    id: str
    position: int
    role: Role
    content: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Summary:
    """Covers the first `end` bytes, which end inside or with the message at `seq`."""

    text: str = ""
    end: int = 0
    seq: int = 0
    whole_messages: int = 0


def walk(conversation: OpenConversation, *, from_seq: int | None = None) -> Iterator[Passage]:
    """Back from the live edge, or on from `from_seq`, for as long as the caller reads."""
    seq, backwards = messages.c.seq, from_seq is None
    edge = conversation.row.last_seq + 1 if from_seq is None else from_seq - 1
    query = (
        _PASSAGES.where(conversation.live).order_by(seq.desc() if backwards else seq).limit(BATCH)
    )
    while rows := conversation.connection.execute(
        query.where(seq < edge if backwards else seq > edge)
    ).all():
        for row in rows:
            start = row.cumulative_size - size_of(row.content)
            yield Passage(
                row.pk, row.id, row.position, row.role, row.content, start, row.cumulative_size
            )
        edge = rows[-1].seq


def summary(conversation: OpenConversation) -> Summary:
    whole = messages.c.position - sa.case(
        (summaries.c.cumulative_size < messages.c.cumulative_size, 1), else_=0
    )
    query = (
        sa.select(summaries.c.text, summaries.c.cumulative_size, messages.c.seq, whole)
        .join_from(summaries, messages)
        .where(summaries.c.conversation == conversation.row.pk, messages.c.cut == LIVE)
        .order_by(summaries.c.cumulative_size.desc())
    )
    row = conversation.connection.execute(query.limit(1)).first()
    return Summary(*row) if row else Summary()


def save_summary(conversation: OpenConversation, last: Passage, end: int, text: str) -> None:
    row = {
        "conversation": conversation.row.pk,
        "message": last.pk,
        "cumulative_size": end,
        "text": clean(text),
    }
    conversation.connection.execute(sa.insert(summaries), row)
