"""Changes to stored messages, numbered so that an open page can ask for those that it has missed.

Whatever alters how a stored message shows calls `note` in the same transaction.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from steadychat.store import changes
from steadychat.store.open_conversation import OpenConversation, Row, clean
from steadychat.store.schema import IS_LIVE_QUESTION, conversations, messages
from steadychat.store.schema.revisions import amendments, former_texts

Rating = Literal["up", "down"]
MAX_MESSAGES = 1000
"""More than any window holds."""

_NUMBERS = sa.select(sa.func.coalesce(sa.func.max(amendments.c.number), 0))
LATEST = _NUMBERS.where(amendments.c.conversation == conversations.c.pk).scalar_subquery()
"""The number of the latest change, as a column of a query on `conversations`."""

COLUMNS = (
    sa.func.coalesce(amendments.c.corrections, 0).label("corrections"),
    sa.func.coalesce(amendments.c.undone, 0).label("undone"),
    sa.func.coalesce(amendments.c.left_out, False).label("left_out"),
    amendments.c.rating,
    sa.func.coalesce(amendments.c.comment, "").label("comment"),
)
"""The fields of `Message` that are kept here, for a query with an outer join to `amendments`."""

_LATEST_OF = _NUMBERS.where(amendments.c.conversation == sa.bindparam("pk"))


@dataclass(frozen=True, slots=True)
class FormerText:
    content: str
    replaced_at: datetime
    undone: bool
    """It was replaced by Undo, not by a correction."""


@dataclass(frozen=True, slots=True)
class Amended:
    """All that readers have added to one message."""

    left_out: bool = False
    rating: Rating | None = None
    comment: str = ""
    former: tuple[FormerText, ...] = ()


def latest(conversation: OpenConversation) -> int:
    return int(
        conversation.connection.execute(_LATEST_OF, {"pk": conversation.row.pk}).scalar_one()
    )


def note(conversation: OpenConversation, message_pk: int, **values: object) -> None:
    """Has open pages show the message afresh, and sets these columns of its `amendments` row."""
    connection, values = conversation.connection, {**values, "number": latest(conversation) + 1}
    change = sa.update(amendments).where(amendments.c.message == message_pk).values(values)
    if not connection.execute(change).rowcount:
        row = {"message": message_pk, "conversation": conversation.row.pk, **values}
        connection.execute(sa.insert(amendments).values(row))
    if conversation.row.hidden_at is None:
        changes.note_conversation(connection, conversation.row.id)


def since(conversation: OpenConversation, number: int, first: str, last: str) -> list[str]:
    """The ids of the live messages from `first` to `last` that changed after change `number`.

    Below 0, that is all of them.
    """
    rows = _between(conversation, conversation.live, messages.c.seq, first, last)
    return [row.id for row in rows if (row.number or 0) > number]


def questions_since(
    conversation: OpenConversation, number: int, first: str, last: str
) -> list[int]:
    """The same for questions alone, by their numbers; but never one that has not changed."""
    questions = conversation.all & IS_LIVE_QUESTION
    rows = _between(conversation, questions, messages.c.turn, first, last)
    return [row.turn for row in rows if row.number and row.number > number]


def _between(
    conversation: OpenConversation,
    which: sa.ColumnElement[bool],
    order: sa.ColumnElement[int],
    *ends: str,
) -> Sequence[Row]:
    rows = (conversation.find(end, set_aside_too=True) for end in ends)
    low, high = (getattr(row, order.name) for row in rows)
    number = sa.select(amendments.c.number).where(amendments.c.message == messages.c.pk)
    query = sa.select(messages.c.id, messages.c.turn, number.scalar_subquery().label("number"))
    query = query.where(which, order.between(low, high)).order_by(order).limit(MAX_MESSAGES)
    return conversation.connection.execute(query).all()


def read_many(connection: sa.Connection, keys: Collection[int]) -> dict[int, Amended]:
    """By pk, for those of these messages that have ever changed."""
    rows = connection.execute(sa.select(amendments).where(amendments.c.message.in_(keys))).all()
    former: defaultdict[int, list[FormerText]] = defaultdict(list)
    if corrected := [row.message for row in rows if row.corrections or row.undone]:
        query = sa.select(former_texts).where(former_texts.c.message.in_(corrected))
        for text in connection.execute(query.order_by(former_texts.c.pk)):
            former[text.message].append(FormerText(text.content, text.replaced_at, text.undone))
    return {
        row.message: Amended(row.left_out, row.rating, row.comment, tuple(former[row.message]))
        for row in rows
    }


def copy(source: OpenConversation, target: OpenConversation, keys: Mapping[int, int]) -> None:
    """For a fork. `keys` gives each copy's pk. Feedback was given once, so it stays behind."""
    query = sa.select(amendments).where(amendments.c.message.in_(keys))
    for row in source.connection.execute(query).all():
        kept = {name: getattr(row, name) for name in ("corrections", "undone", "left_out")}
        note(target, keys[row.message], **kept)
        texts = sa.select(former_texts).where(former_texts.c.message == row.message)
        for text in source.connection.execute(texts.order_by(former_texts.c.pk)).mappings():
            copied = {name: text[name] for name in text if name != "pk"}
            insert = sa.insert(former_texts).values({**copied, "message": keys[row.message]})
            target.connection.execute(insert)


def write(conversation: OpenConversation, message_pk: int, amended: Amended) -> None:
    """For a message that has just been imported."""
    for text in amended.former:
        row = {**asdict(text), "message": message_pk, "content": clean(text.content)}
        conversation.connection.execute(sa.insert(former_texts), row)
    undone = sum(text.undone for text in amended.former)
    note(
        conversation,
        message_pk,
        corrections=len(amended.former) - undone,
        undone=undone,
        left_out=amended.left_out,
        rating=amended.rating,
        comment=clean(amended.comment),
    )
