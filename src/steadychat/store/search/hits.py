"""Finding and counting the messages that a query matches."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.model import Conflict, Listing, Role
from steadychat.store import bodies, cursors
from steadychat.store.history import PAGE_CHARACTERS, Select, with_text
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import IS_VISIBLE, LIVE, conversations, messages
from steadychat.store.search import index
from steadychat.store.search.query import Query

MAX_COUNT = 1000

_KEY = index.table.c.rowid
_IS_NOT_STAGED = conversations.c.staged_to.is_(None) | ~messages.c.seq.between(
    conversations.c.staged_after + 1, conversations.c.staged_to
)


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    session_id: str
    title: str
    role: Role
    turn: int
    content: str
    """All that it is found by."""


class Count(NamedTuple):
    messages: int
    is_exact: bool
    """False if there are more than `MAX_COUNT`, where counting stops."""


class Search:
    """A query over one conversation, or all of an owner's."""

    def __init__(
        self,
        connection: sa.Connection,
        owner: str,
        query: Query,
        within: OpenConversation | None = None,
    ) -> None:
        self._connection, self._owner, self._query = connection, owner, query
        self._scope = (
            index.conversation_scope(within.row.pk) if within else index.owner_scope(owner)
        )

    @cached_property
    def count(self) -> Count:
        if not self._query:
            return Count(0, True)
        every = self._select(index.holds(self._connection.dialect, self._scope, self._query.parts))
        some = every.with_only_columns(_KEY).limit(MAX_COUNT + 1).subquery()
        found = self._connection.execute(sa.select(sa.func.count()).select_from(some)).scalar_one()
        return Count(min(found, MAX_COUNT), found <= MAX_COUNT)

    def page(
        self, limit: int, cursor: str | None = None, *, oldest_first: bool = False
    ) -> Listing[Hit]:
        """Messages with the exact phrase, then the others, each in the order of storing."""
        order = "oldest" if oldest_first else "newest"
        first_rank, last_key = self._decode(cursor, order) if cursor is not None else (0, None)
        found: list[tuple[int, Row]] = []
        for rank, condition in enumerate(self._ranks()):
            if rank < first_rank or len(found) > limit:
                continue
            query = self._select(condition).order_by(
                self._key if oldest_first else self._key.desc()
            )
            if rank == first_rank and last_key is not None:
                query = query.where(last_key < _KEY if oldest_first else last_key > _KEY)
            rows = self._connection.execute(query.limit(limit + 1 - len(found)))
            found += [(rank, row) for row in rows]
        kept, characters = [], 0
        for rank, row in found[:limit]:
            if characters > PAGE_CHARACTERS:
                break
            kept.append(row)
            characters += row.characters
            cursor = cursors.encode(order, rank, row.id)
        return Listing(self._hits(kept), cursor if len(kept) < len(found) else None)

    def next_to(self, message: Row, *, backwards: bool = False) -> str | None:
        """The id of the nearest hit after a message, or before it. Past the end, it starts over."""
        if not self._query:
            return None
        every = self._select(index.holds(self._connection.dialect, self._scope, self._query.parts))
        every = every.order_by(self._key.desc() if backwards else self._key).limit(1)
        for query in (every.where(message.pk > _KEY if backwards else message.pk < _KEY), every):
            if row := self._connection.execute(query).first():
                return str(row.id)
        return None

    @property
    def _key(self) -> sa.ColumnElement[int]:
        """To find a rare word in order, PostgreSQL would walk every key. It cannot with "+ 0"."""
        return _KEY + 0 if self.count.is_exact else _KEY

    def _ranks(self) -> list[sa.ColumnElement[bool]]:
        dialect, query = self._connection.dialect, self._query
        best = [index.holds(dialect, self._scope, [query.exact])] if query.exact else []
        rest = [index.holds(dialect, self._scope, query.parts, query.exact)] if query else []
        return best + rest

    def _select(self, condition: sa.ColumnElement[bool]) -> Select:
        m, c = messages.c, conversations.c
        return (
            sa.select(m.pk, m.id, m.role, m.turn, m.characters, c.id.label("session_id"), c.title)
            .select_from(index.table.join(messages, m.pk == _KEY).join(conversations))
            .where(condition, m.cut == LIVE, c.owner == self._owner, IS_VISIBLE, _IS_NOT_STAGED)
        )

    def _hits(self, rows: list[Row]) -> list[Hit]:
        texts = with_text(*bodies.COLUMNS).where(messages.c.pk.in_([row.pk for row in rows]))
        found = self._connection.execute(texts)
        content = {row.pk: bodies.searchable(bodies.parts_of(row)) for row in found}
        return [Hit(r.id, r.session_id, r.title, r.role, r.turn, content[r.pk]) for r in rows]

    def _decode(self, cursor: str, order: str) -> tuple[int, int]:
        """The rank and the key of the last hit that was shown."""
        rank, message_id = cursors.decode_with_id(cursor, order)
        query = sa.select(messages.c.pk).join(conversations).where(messages.c.id == message_id)
        key = self._connection.scalar(query.where(conversations.c.owner == self._owner))
        if key is None:
            raise Conflict("The cursor points into a conversation that is gone. Search again.")
        return rank, key
