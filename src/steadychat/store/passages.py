"""The conversation as a model meets it: runs of text measured in bytes, and their summaries."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from steadychat.model import Outcome, Role
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, clean, size_of
from steadychat.store.schema import LIVE, bodies, messages, summaries

FIRST_BATCH, MAX_BATCH = 10, 320
_PASSAGES = with_text(bodies.c.content)
_SUMMARY_END = summaries.c.cumulative_size


@dataclass(frozen=True, slots=True)
class Passage:
    """A live message, which fills the conversation's bytes from `start` to `end`."""

    pk: int
    id: str
    position: int
    role: Role
    status: Outcome
    content: str
    start: int
    end: int


class Summary(NamedTuple):
    """Covers the first `end` bytes, which end inside or with the message at `seq`."""

    text: str = ""
    end: int = 0
    seq: int = 0
    whole_messages: int = 0


def walk(conversation: OpenConversation, last_seq: int = 0) -> Iterator[Passage]:
    """Backwards, from `last_seq` or else the live edge."""
    return _walk(conversation, (last_seq or conversation.row.last_seq) + 1, descending=True)


def forwards(conversation: OpenConversation, first_seq: int) -> Iterator[Passage]:
    return _walk(conversation, first_seq - 1, descending=False)


def _walk(conversation: OpenConversation, edge: int, descending: bool) -> Iterator[Passage]:
    """Reads only as far as the caller does, in batches that grow."""
    seq, limit = messages.c.seq, FIRST_BATCH
    query = _PASSAGES.where(conversation.live).order_by(seq.desc() if descending else seq)
    while rows := conversation.connection.execute(
        query.where(seq < edge if descending else seq > edge).limit(limit)
    ).all():
        for row in rows:
            start, end = row.cumulative_size - size_of(row.content), row.cumulative_size
            yield Passage(
                row.pk, row.id, row.position, row.role, row.status, row.content, start, end
            )
        edge, limit = rows[-1].seq, min(limit * 2, MAX_BATCH)


def note_omitted(conversation: OpenConversation, question: Passage, characters: int) -> None:
    """Records how much of a question was left out of its prompt."""
    change = sa.update(messages).where(messages.c.pk == question.pk).values(omitted=characters)
    conversation.connection.execute(change)


def newest_summary(conversation: OpenConversation) -> Summary:
    query = _summaries(conversation).order_by(_SUMMARY_END.desc()).limit(1)
    row = conversation.connection.execute(query).first()
    return Summary(*row) if row else Summary()


def summaries_from(conversation: OpenConversation, start: int) -> list[Summary]:
    """Those that reach the byte `start`, oldest first. If none does, the newest."""
    query = _summaries(conversation).where(start <= _SUMMARY_END).order_by(_SUMMARY_END)
    rows = conversation.connection.execute(query)
    return [Summary(*row) for row in rows] or [newest_summary(conversation)]


def skipped(conversation: OpenConversation, summary: Summary) -> list[tuple[int, int]]:
    """The first and last position of each batch that the summary passed over."""
    query = (
        _summaries(conversation)
        .with_only_columns(summaries.c.skipped_from, messages.c.position)
        .where(summaries.c.skipped_from.is_not(None), summary.end >= _SUMMARY_END)
    )
    return sorted({(first, last) for first, last in conversation.connection.execute(query)})


def save_summary(
    conversation: OpenConversation,
    last: Passage,
    end: int,
    text: str,
    skipped_from: int | None = None,
) -> None:
    row = {
        "conversation": conversation.row.pk,
        "message": last.pk,
        "cumulative_size": end,
        "text": clean(text),
        "skipped_from": skipped_from,
    }
    conversation.connection.execute(sa.insert(summaries), row)


def _summaries(conversation: OpenConversation) -> sa.Select[*tuple[Any, ...]]:
    ends_inside = sa.case((messages.c.cumulative_size > _SUMMARY_END, 1), else_=0)
    return (
        sa.select(summaries.c.text, _SUMMARY_END, messages.c.seq, messages.c.position - ends_inside)
        .join_from(summaries, messages)
        .where(summaries.c.conversation == conversation.row.pk, messages.c.cut == LIVE)
    )
