"""The few numbers that tell whether a conversation has changed, read for many at once."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.store.schema import conversations, drafts


class Pulse(NamedTuple):
    revision: int
    length: int
    title: str
    draft_id: str | None
    saved: int | None


def take(connection: sa.Connection, session_ids: Collection[str]) -> dict[str, Pulse]:
    c = conversations.c
    query = sa.select(c.id, c.revision, c.length, c.title, drafts.c.id, drafts.c.saved)
    rows = connection.execute(query.outerjoin(drafts).where(c.id.in_(session_ids)))
    return {row[0]: Pulse(*row[1:]) for row in rows}
