"""The few numbers that tell whether a conversation has changed, read for many at once."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.store import amendments
from steadychat.store.schema import IS_VISIBLE, conversations, running_replies


class ConversationState(NamedTuple):
    revision: int
    length: int
    title: str
    reply_id: str | None
    """The running reply, if there is one."""
    saved: int | None
    """How many of that reply's chunks are stored."""
    run: str | None
    """That reply's run; None while it waits for approval."""
    amended: int
    """The number of the latest change to a stored message."""


def read(connection: sa.Connection, session_ids: Collection[str]) -> dict[str, ConversationState]:
    c, reply = conversations.c, running_replies.c
    query = sa.select(
        c.id, c.revision, c.length, c.title, reply.id, reply.saved, reply.run, amendments.LATEST
    )
    query = query.select_from(conversations.outerjoin(running_replies)).where(
        c.id.in_(session_ids), IS_VISIBLE
    )
    return {row[0]: ConversationState(*row[1:]) for row in connection.execute(query)}
