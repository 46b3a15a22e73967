"""The few numbers that tell whether a conversation has changed, read for many at once."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.store.schema import IS_VISIBLE, conversations, running_replies


class ConversationState(NamedTuple):
    revision: int
    length: int
    title: str
    reply_id: str | None
    """The running reply, if there is one."""
    saved: int | None
    """How many of that reply's chunks are stored."""


def read(connection: sa.Connection, session_ids: Collection[str]) -> dict[str, ConversationState]:
    c, reply = conversations.c, running_replies.c
    query = sa.select(c.id, c.revision, c.length, c.title, reply.id, reply.saved)
    query = query.outerjoin(running_replies).where(c.id.in_(session_ids), IS_VISIBLE)
    return {row[0]: ConversationState(*row[1:]) for row in connection.execute(query)}
