"""Pages of messages and of questions. Each is a walk along an index, so depth costs nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from steadychat.model import ChatError, Conflict, Message, Slice, shorten
from steadychat.store import cursors
from steadychat.store.schema import IS_LIVE_QUESTION, OPENS_A_CUT, bodies, messages
from steadychat.store.thread import Row, Thread

Query = sa.Select[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    number: int
    preview: str
    created_at: datetime
    cursor: str


def with_text(*columns: sa.ColumnElement[Any]) -> Query:
    # Subqueries, not a join: PostgreSQL then reads text only for the rows that a LIMIT keeps.
    mine = bodies.c.message == messages.c.pk
    texts = (sa.select(c).where(mine).scalar_subquery().label(c.key) for c in columns)
    return sa.select(messages, *texts)


_MESSAGES = with_text(bodies.c.content, bodies.c.reasoning)
_QUESTIONS = with_text(sa.func.substr(bodies.c.content, 1, 400).label("opening"))


def page(
    thread: Thread,
    limit: int,
    before: str | None = None,
    after: str | None = None,
    around: str | None = None,
    question: int | None = None,
) -> Slice[Message]:
    """With `question`, the page around the question of that number; 0 is the very start."""
    _one_position(before=before, after=after, around=around, question=question)
    if around is not None:
        pivot: Row | None = thread.find(around)
    elif question is not None:
        pivot = _question(thread, question)
    else:
        pivot = _at_cursor(thread, before, after)
    if pivot is None:
        rows = _back(thread, thread.row.last_seq + 1, limit)
    elif before is not None:
        rows = _back(thread, pivot.seq, limit)
    elif after is not None:
        rows = _on(thread, pivot.seq, limit)
    else:
        newer = min(limit // 2, thread.row.length - pivot.position)
        rows = _back(thread, pivot.seq + 1, limit - newer)
        rows += _on(thread, pivot.seq, limit - len(rows))
    # An empty page lies between the cursor's message and the end of the conversation.
    older = rows[0].position > 1 if rows else after is not None
    newer_exist = rows[-1].position < thread.row.length if rows else before is not None
    items = _messages(thread, rows)
    return Slice(
        items,
        (items[0].cursor if items else after) if older else None,
        (items[-1].cursor if items else before) if newer_exist else None,
        thread.row.revision,
    )


def questions(
    thread: Thread,
    limit: int,
    before: str | None = None,
    after: str | None = None,
    number: int | None = None,
) -> Slice[Question]:
    """With `number`, the page around that question."""
    tail = thread.tail()
    count = tail.turn if tail else 0
    _one_position(before=before, after=after, question=number)
    pivot = _at_cursor(thread, before, after)
    if pivot is None:
        last = count if number is None else min(count, max(limit, number + limit // 2))
        first = max(1, last - limit + 1)
    elif before is not None:
        last = pivot.turn - (pivot.role == "user")
        first = max(1, last - limit + 1)
    else:
        first, last = pivot.turn + 1, min(count, pivot.turn + limit)
    query = _QUESTIONS.where(thread.all, IS_LIVE_QUESTION, messages.c.turn.between(first, last))
    items = [
        Question(row.id, row.turn, shorten(row.opening), row.created_at, _cursor(thread, row))
        for row in thread.connection.execute(query.order_by(messages.c.turn))
    ]
    return Slice(
        items,
        (items[0].cursor if items else after) if first > 1 else None,
        (items[-1].cursor if items else before) if last < count else None,
        thread.row.revision,
    )


def one(thread: Thread, message_id: str) -> Message:
    rows = thread.connection.execute(_MESSAGES.where(messages.c.id == message_id)).all()
    return _messages(thread, rows)[0]


def sent_as(thread: Thread, client_id: str) -> Message | None:
    query = sa.select(messages.c.id).where(thread.all, messages.c.client_id == client_id)
    message_id = thread.connection.scalar(query)
    return None if message_id is None else one(thread, message_id)


def _one_position(**positions: object) -> None:
    if sum(position is not None for position in positions.values()) > 1:
        raise ChatError(f"Give only one of {', '.join(positions)}.")


def _question(thread: Thread, number: int) -> Row | None:
    query = sa.select(messages).where(thread.live).order_by(messages.c.seq)
    if number:
        query = sa.select(messages).where(thread.all, IS_LIVE_QUESTION, messages.c.turn <= number)
        query = query.order_by(messages.c.turn.desc())
    return thread.connection.execute(query.limit(1)).first()


def _at_cursor(thread: Thread, before: str | None, after: str | None) -> Row | None:
    cursor = before if after is None else after
    if cursor is None:
        return None
    [seq] = cursors.decode(cursor, thread.row.id)
    if not 0 < seq <= thread.row.last_seq:
        raise ChatError("The cursor points at no message.")
    query = sa.select(messages).where(thread.live, messages.c.seq == seq)
    row = thread.connection.execute(query).first()
    if row is None:
        raise Conflict("The cursor points into messages that an edit has set aside.")
    return row


def _back(thread: Thread, end: int, limit: int) -> list[Row]:
    query = _MESSAGES.where(thread.live, messages.c.seq < end).order_by(messages.c.seq.desc())
    return list(thread.connection.execute(query.limit(limit)))[::-1]


def _on(thread: Thread, start: int, limit: int) -> list[Row]:
    query = _MESSAGES.where(thread.live, messages.c.seq > start).order_by(messages.c.seq)
    return list(thread.connection.execute(query.limit(limit)))


def _cursor(thread: Thread, row: Row) -> str:
    return cursors.encode(thread.row.id, row.seq)


def _messages(thread: Thread, rows: Sequence[Row]) -> list[Message]:
    rivals: defaultdict[int, set[tuple[int, str]]] = defaultdict(set)
    if rows and thread.row.revision:
        query = sa.select(messages.c.parent_seq, messages.c.seq, messages.c.id).where(
            thread.all, OPENS_A_CUT, messages.c.parent_seq.in_([row.parent_seq for row in rows])
        )
        for parent, seq, message_id in thread.connection.execute(query):
            rivals[parent].add((seq, message_id))

    def versions(row: Row) -> tuple[str, ...]:
        others = rivals[row.parent_seq]
        return tuple(id for _, id in sorted(others | {(row.seq, row.id)})) if others else ()

    return [
        Message(
            id=row.id,
            role=row.role,
            content=row.content,
            reasoning=row.reasoning,
            status=row.status,
            reason=row.reason,
            created_at=row.created_at,
            position=row.position,
            turn=row.turn,
            cursor=_cursor(thread, row),
            versions=versions(row),
        )
        for row in rows
    ]
