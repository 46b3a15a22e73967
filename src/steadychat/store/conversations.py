"""A user's conversations: create, list, rename and delete."""

import secrets
from datetime import UTC, datetime

import sqlalchemy as sa

from steadychat.model import MAX_TITLE_CHARACTERS, Conversation, Listing, shorten
from steadychat.store import cursors
from steadychat.store.schema import EPOCH, MICROSECOND, conversations
from steadychat.store.thread import Thread, as_conversation, clean


def create(connection: sa.Connection, owner: str, title: str = "", **columns: object) -> Thread:
    """With no title, the first question becomes one."""
    now = datetime.now(UTC)
    values = {"id": secrets.token_hex(10), "owner": owner, "title": _title(title)}
    counters = {"last_seq": 0, "length": 0, "revision": 0, "kept": 0}
    insert = sa.insert(conversations).values(
        {**values, **counters, "created_at": now, "updated_at": now, **columns}
    )
    return Thread(connection, connection.execute(insert.returning(conversations)).one())


def locked(connection: sa.Connection, owner: str, **columns: str) -> Thread | None:
    """The owner's conversation with these values, for writing."""
    query = sa.select(conversations).filter_by(owner=owner, **columns).with_for_update()
    row = connection.execute(query).first()
    return Thread(connection, row) if row else None


def listing(
    connection: sa.Connection, owner: str, limit: int, before: str | None = None
) -> Listing[Conversation]:
    activity, pk = sa.type_coerce(conversations.c.updated_at, sa.BigInteger), conversations.c.pk
    query = sa.select(conversations).where(conversations.c.owner == owner)
    if before is not None:
        query = query.where(sa.tuple_(activity, pk) < tuple(cursors.decode(before, "list", 2)))
    rows = connection.execute(query.order_by(activity.desc(), pk.desc()).limit(limit + 1)).all()
    more = None
    if len(rows) > limit:
        last = rows[limit - 1]
        more = cursors.encode("list", (last.updated_at - EPOCH) // MICROSECOND, last.pk)
    return Listing([as_conversation(row) for row in rows[:limit]], more)


def rename(thread: Thread, title: str) -> None:
    thread.update(title=_title(title))


def delete(thread: Thread) -> None:
    thread.connection.execute(sa.delete(conversations).where(conversations.c.pk == thread.row.pk))


def _title(text: str) -> str:
    return shorten(clean(text), MAX_TITLE_CHARACTERS)
