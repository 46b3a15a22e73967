"""A user's conversations: create, list and rename. `hidden` deletes them."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from steadychat.model import MAX_TITLE_CHARACTERS, Conversation, Listing, shorten
from steadychat.store import changes, cursors
from steadychat.store.folding import fold
from steadychat.store.open_conversation import OpenConversation, Row, as_conversation, clean
from steadychat.store.schema import EPOCH, IS_VISIBLE, MICROSECOND, conversations, list_versions

_ACTIVITY = sa.type_coerce(conversations.c.updated_at, sa.BigInteger)
_PLACE = sa.tuple_(_ACTIVITY, conversations.c.id)


@dataclass(frozen=True, slots=True)
class ConversationListing(Listing[Conversation]):
    previous_cursor: str | None
    """Pass it as `after` for more recently active conversations. None at the top of the list."""


def create(
    connection: sa.Connection, owner: str, title: str = "", **columns: object
) -> OpenConversation:
    """With no title, the first question becomes one."""
    now, title = datetime.now(UTC), _title(title)
    names = {"id": secrets.token_hex(10), "title": title, "folded_title": fold(title)}
    counters = {"last_seq": 0, "length": 0, "revision": 0, "kept": 0}
    insert = sa.insert(conversations).values(
        {**names, **counters, "owner": owner, "created_at": now, "updated_at": now, **columns}
    )
    row = connection.execute(insert.returning(conversations)).one()
    if row.hidden_at is None:
        changes.note_list(connection, owner)
    return OpenConversation(connection, row)


def locked(connection: sa.Connection, owner: str, **columns: str) -> OpenConversation | None:
    """The owner's conversation with these values, for writing."""
    query = sa.select(conversations).filter_by(owner=owner, **columns).where(IS_VISIBLE)
    row = connection.execute(query.with_for_update()).first()
    return OpenConversation(connection, row) if row else None


def listing(
    connection: sa.Connection,
    owner: str,
    limit: int,
    before: str | None = None,
    *,
    after: str | None = None,
    around: str | None = None,
    title: str = "",
) -> ConversationListing:
    """The most recently active first, of those whose title holds every word of `title`.

    `around` is a conversation's id. If that one is not in the list, the list starts at its top.
    """
    cursors.require_one_position(before=before, after=after, around=around)
    words = fold(clean(title[:MAX_TITLE_CHARACTERS])).split()
    holds = (conversations.c.folded_title.contains(word, autoescape=True) for word in words)
    listed = sa.select(conversations).where(conversations.c.owner == owner, IS_VISIBLE, *holds)

    def older(count: int, *where: sa.ColumnElement[bool]) -> list[Row]:
        query = listed.where(*where).order_by(_ACTIVITY.desc(), conversations.c.id.desc())
        return list(connection.execute(query.limit(count)))

    def newer(count: int, place: tuple[int, str]) -> list[Row]:
        query = listed.where(place < _PLACE).order_by(_ACTIVITY, conversations.c.id)
        return list(connection.execute(query.limit(count)))[::-1]

    if before is not None:
        rows = older(limit, _decode(before) > _PLACE)
    elif after is not None:
        rows = newer(limit, _decode(after))
    elif around is not None and (target := older(1, conversations.c.id == clean(around))):
        above = newer(limit - 1, _place(target[0]))
        below = older(limit - min(len(above), limit // 2), _place(target[0]) >= _PLACE)
        rows = (above + below)[-limit:]
    else:
        rows = older(limit)
    has_older = rows and older(1, _place(rows[-1]) > _PLACE)
    has_newer = rows and newer(1, _place(rows[0]))
    return ConversationListing(
        [as_conversation(row) for row in rows],
        next_cursor=_encode(rows[-1]) if has_older else None,
        previous_cursor=_encode(rows[0]) if has_newer else None,
    )


def versions(connection: sa.Connection, owners: Collection[str]) -> dict[str, int]:
    """For each owner, a number that grows whenever their list changes."""
    query = sa.select(list_versions).where(list_versions.c.owner.in_(owners))
    return dict.fromkeys(owners, 0) | {row.owner: row.version for row in connection.execute(query)}


def rename(conversation: OpenConversation, title: str) -> None:
    conversation.update(title=_title(title))


def _title(text: str) -> str:
    return shorten(clean(text), MAX_TITLE_CHARACTERS)


def _place(row: Row) -> tuple[int, str]:
    return (row.updated_at - EPOCH) // MICROSECOND, row.id


def _encode(row: Row) -> str:
    return cursors.encode("list", *_place(row))


def _decode(cursor: str) -> tuple[int, str]:
    return cursors.decode_with_id(cursor, "list")
