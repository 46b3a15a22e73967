"""Pages of messages and of questions. Each is a walk along an index, so depth costs nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from steadychat.model import ChatError, Conflict, Message, Slice, shorten
from steadychat.store import amendments, bodies, cursors, schema
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import IS_LIVE_QUESTION, LIVE, OPENS_A_CUT, messages, running_replies

PAGE_CHARACTERS = 2_000_000
Select = sa.Select[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    number: int
    preview: str
    created_at: datetime
    cursor: str


def with_text(*columns: sa.ColumnElement[Any]) -> Select:
    # Subqueries, not a join: PostgreSQL then reads text only for the rows that a LIMIT keeps.
    mine = schema.bodies.c.message == messages.c.pk
    texts = (sa.select(c).where(mine).scalar_subquery().label(c.key) for c in columns)
    return sa.select(messages, *texts)


_PARENT = messages.alias().c
_PREVIOUS_AT = sa.select(_PARENT.created_at).where(
    _PARENT.conversation == messages.c.conversation,
    _PARENT.cut == LIVE,
    _PARENT.seq == messages.c.parent_seq,
)
_FIELDS = (
    *amendments.COLUMNS,
    schema.memory.RECALLED_COUNT,
    _PREVIOUS_AT.scalar_subquery().label("previous_at"),
)
"""Those of a `Message` that come from other rows."""
_TEXTS = (
    sa.select(messages.c.pk, *bodies.COLUMNS, *_FIELDS)
    .select_from(messages.join(schema.bodies).outerjoin(schema.revisions.amendments))
    .where(messages.c.pk.in_(sa.bindparam("keys", expanding=True)))
)
_QUESTIONS = with_text(
    sa.func.substr(schema.bodies.c.content, 1, 400).label("opening"), schema.bodies.c.parts
)


def page(
    conversation: OpenConversation,
    limit: int,
    before: str | None = None,
    after: str | None = None,
    around: str | None = None,
    question: int | None = None,
    *,
    max_characters: float = PAGE_CHARACTERS,
    whole: bool = False,
) -> Slice[Message]:
    """With `question`, the page around the question of that number; 0 is the very start.

    It has fewer than `limit` messages if they would exceed `max_characters`, but at least one.
    """
    cursors.require_one_position(before=before, after=after, around=around, question=question)
    if around is not None:
        pivot: Row | None = conversation.find(around)
    elif question is not None:
        pivot = _question(conversation, question)
    else:
        pivot = _at_cursor(conversation, before, after)
    if pivot is None:
        rows = _back(conversation, conversation.row.last_seq + 1, limit)
    elif before is not None:
        rows = _back(conversation, pivot.seq, limit)
    elif after is not None:
        rows = _on(conversation, pivot.seq, limit)
    else:
        newer = min(limit // 2, conversation.row.length - pivot.position)
        rows = _back(conversation, pivot.seq + 1, limit - newer)
        rows += _on(conversation, pivot.seq, limit - len(rows))
    rows = _nearest(rows, pivot.position if pivot else conversation.row.length, max_characters)
    # An empty page lies between the cursor's message and the end of the conversation.
    older = rows[0].position > 1 if rows else after is not None
    newer_exist = rows[-1].position < conversation.row.length if rows else before is not None
    items = of_rows(conversation, rows, whole=whole)
    return Slice(
        items,
        (items[0].cursor if items else after) if older else None,
        (items[-1].cursor if items else before) if newer_exist else None,
        conversation.row.revision,
    )


def questions(
    conversation: OpenConversation,
    limit: int,
    before: str | None = None,
    after: str | None = None,
    number: int | None = None,
) -> Slice[Question]:
    """With `number`, the page around that question."""
    tail = conversation.tail()
    count = tail.turn if tail else 0
    cursors.require_one_position(before=before, after=after, question=number)
    pivot = _at_cursor(conversation, before, after)
    if pivot is None:
        last = count if number is None else min(count, max(limit, number + limit // 2))
        first = max(1, last - limit + 1)
    elif before is not None:
        last = pivot.turn - (pivot.role == "user")
        first = max(1, last - limit + 1)
    else:
        first, last = pivot.turn + 1, min(count, pivot.turn + limit)
    query = _QUESTIONS.where(
        conversation.all, IS_LIVE_QUESTION, messages.c.turn.between(first, last)
    )
    items = [
        Question(
            row.id,
            row.turn,
            shorten(row.opening) or shorten(bodies.first_file_name(row.parts)),
            row.created_at,
            _cursor(conversation, row),
        )
        for row in conversation.connection.execute(query.order_by(messages.c.turn))
    ]
    return Slice(
        items,
        (items[0].cursor if items else after) if first > 1 else None,
        (items[-1].cursor if items else before) if last < count else None,
        conversation.row.revision,
    )


def one(conversation: OpenConversation, message_id: str, *, whole: bool = False) -> Message:
    rows = conversation.connection.execute(
        sa.select(messages).where(messages.c.id == message_id)
    ).all()
    return of_rows(conversation, rows, whole=whole)[0]


def latest_question(conversation: OpenConversation) -> str | None:
    tail = conversation.tail()
    row = _question(conversation, tail.turn) if tail and tail.turn else None
    return row.id if row else None


def sent_as(conversation: OpenConversation, client_id: str) -> Message | None:
    query = sa.select(messages.c.id).where(conversation.all, messages.c.client_id == client_id)
    message_id = conversation.connection.scalar(query)
    return None if message_id is None else one(conversation, message_id)


def latest_client_ids(conversation: OpenConversation) -> list[str]:
    """Those of the last few questions."""
    query = sa.select(messages.c.client_id).where(conversation.all, IS_LIVE_QUESTION)
    found = conversation.connection.scalars(query.order_by(messages.c.turn.desc()).limit(10))
    return [client_id for client_id in found if client_id]


def _question(conversation: OpenConversation, number: int) -> Row | None:
    query = sa.select(messages).where(conversation.live).order_by(messages.c.seq)
    if number:
        query = sa.select(messages).where(
            conversation.all, IS_LIVE_QUESTION, messages.c.turn <= number
        )
        query = query.order_by(messages.c.turn.desc())
    return conversation.connection.execute(query.limit(1)).first()


def _at_cursor(conversation: OpenConversation, before: str | None, after: str | None) -> Row | None:
    cursor = before if after is None else after
    if cursor is None:
        return None
    seq = cursors.decode(cursor, conversation.row.id)
    if not 0 < seq <= conversation.row.last_seq:
        raise ChatError("The cursor points at no message.")
    query = sa.select(messages).where(conversation.live, messages.c.seq == seq)
    row = conversation.connection.execute(query).first()
    if row is None:
        raise Conflict("The cursor points into messages that an edit has set aside.")
    return row


def _back(conversation: OpenConversation, end: int, limit: int) -> list[Row]:
    query = (
        sa.select(messages)
        .where(conversation.live, messages.c.seq < end)
        .order_by(messages.c.seq.desc())
    )
    return list(conversation.connection.execute(query.limit(limit)))[::-1]


def _on(conversation: OpenConversation, start: int, limit: int) -> list[Row]:
    query = (
        sa.select(messages)
        .where(conversation.live, messages.c.seq > start)
        .order_by(messages.c.seq)
    )
    return list(conversation.connection.execute(query.limit(limit)))


def _nearest(rows: list[Row], position: int, max_characters: float) -> list[Row]:
    """The rows closest to `position` that fit, in order. They have no gap."""
    kept: list[Row] = []
    for row in sorted(rows, key=lambda row: (abs(row.position - position), -row.position)):
        max_characters -= row.characters
        if kept and max_characters < 0:
            break
        kept.append(row)
    return sorted(kept, key=lambda row: row.position)


def _cursor(conversation: OpenConversation, row: Row) -> str:
    return cursors.encode(conversation.row.id, row.seq)


def of_rows(
    conversation: OpenConversation, rows: Sequence[Row], *, whole: bool = False
) -> list[Message]:
    """For rows of `messages`. Steps are abridged unless `whole`."""
    if not rows:
        return []
    texts = conversation.connection.execute(_TEXTS, {"keys": [row.pk for row in rows]})
    body = {row.pk: row for row in texts}
    parts = {pk: bodies.parts_of(row) for pk, row in body.items()}
    if whole:
        parts = bodies.whole(conversation.connection, parts)
    rivals: defaultdict[int, set[tuple[int, str]]] = defaultdict(set)
    if conversation.row.revision:
        query = sa.select(messages.c.parent_seq, messages.c.seq, messages.c.id).where(
            conversation.all,
            OPENS_A_CUT,
            messages.c.parent_seq.in_([row.parent_seq for row in rows]),
            ~sa.exists().where(running_replies.c.id == messages.c.id),  # It is being continued.
        )
        for parent, seq, message_id in conversation.connection.execute(query):
            rivals[parent].add((seq, message_id))

    def versions(row: Row) -> tuple[str, ...]:
        others = rivals[row.parent_seq]
        return tuple(id for _, id in sorted(others | {(row.seq, row.id)})) if others else ()

    return [
        Message(
            id=row.id,
            role=row.role,
            content="",
            reasoning="",
            parts=parts[row.pk],
            model=row.model,
            status=row.status,
            reason=row.reason,
            created_at=row.created_at,
            position=row.position,
            turn=row.turn,
            cursor=_cursor(conversation, row),
            versions=versions(row),
            omitted=row.omitted,
            **{column.name: getattr(body[row.pk], column.name) for column in _FIELDS},
        )
        for row in rows
    ]
