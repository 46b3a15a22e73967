"""Whole conversations, in and out.

An import is written in short transactions, so that other writers get their turn. Until the last
one its messages are staged: they are stored, but no query finds them. A new conversation is hidden
for as long. What a crash leaves staged is removed by the next import of it, or by `hidden.sweep`.
"""

import itertools
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.model import Conflict, Conversation, Unavailable
from steadychat.parts import Part
from steadychat.store import bodies, hidden, running_replies
from steadychat.store.conversations import create
from steadychat.store.database import Store
from steadychat.store.matching import Incoming, rows
from steadychat.store.merging import Merge
from steadychat.store.open_conversation import OpenConversation, Row, as_conversation
from steadychat.store.schema import IS_VISIBLE, conversations
from steadychat.store.schema.files import chunks, files

TRANSACTION_SECONDS = 0.02
GIVE_WAY_EVERY = 4
"""A pause after every short conversation would take longer than storing it."""
ATTEMPTS = 5
POLL_SECONDS = 0.01
STALE_AFTER = timedelta(seconds=5)
"""Another import of the same conversation is waited for, unless it has been silent this long."""
WRITTEN = ("last_seq", "length", "title", "folded_title", "updated_at")
"""The columns that adding messages changes."""

_first_transactions = itertools.count()
_OWNED = sa.select(conversations).where(conversations.c.owner == sa.bindparam("owner"))
_BY_ID = _OWNED.where(conversations.c.id == sa.bindparam("value"), IS_VISIBLE)
_BY_KEY = _OWNED.where(conversations.c.source_key == sa.bindparam("value"))


class Merged(NamedTuple):
    conversation: Conversation
    added: int
    set_aside: int


def read(
    conversation: OpenConversation, which: sa.ColumnElement[bool], *, whole_steps: bool = True
) -> Iterator[tuple[Row, tuple[Part, ...]]]:
    """Messages with their parts, in the order they were written."""
    for row in rows(conversation, which):
        parts = bodies.parts_of(row)
        if whole_steps and row.parts and any(getattr(part, "abridged", False) for part in parts):
            parts = bodies.whole(conversation.connection, {row.pk: parts})[row.pk]
        yield row, parts


def file(conversation: OpenConversation, file_id: str) -> Iterator[bytes]:
    """Its chunks, as of the conversation's snapshot."""
    query = sa.select(chunks.c.data).join(files).where(files.c.id == file_id)
    query = query.order_by(chunks.c.number).execution_options(yield_per=1)
    with conversation.connection.scalars(query) as found:
        yield from found


def merge(store: Store, owner: str, source: Incoming) -> Generator[float, None, Merged]:
    """Yields the share that is written, between transactions."""
    attempts = 0
    while attempts < ATTEMPTS:
        here = None
        with store.snapshot() as connection:
            row = _find(connection, owner, source)
            if row and not row.staged_at:
                if (row.source_state or "").partition(" ")[0] == source.digest:
                    return Merged(as_conversation(row), 0, 0)
                here = OpenConversation(connection, row)
            plan = Merge(source, here)
        if not row or not row.staged_at:
            if merged := (yield from _Writer(store, owner, plan, row).run()):
                return merged
            attempts += 1
        elif row.staged_at < datetime.now(UTC) - STALE_AFTER:
            _discard(store, row)
        else:
            time.sleep(POLL_SECONDS)
            yield 0
    raise Conflict("it kept changing here during the import; try again when it is at rest")


class _Writer:
    def __init__(self, store: Store, owner: str, plan: Merge, row: Row | None) -> None:
        self._store, self._owner, self._plan = store, owner, plan
        self._row = row
        """The conversation as others see it. If it is found otherwise, someone else has written."""
        self._ahead: dict[str, object] = {}
        """Its `WRITTEN` columns with the staged messages."""
        self._batches, self._replying = plan.write(), False

    def run(self) -> Generator[float, None, Merged | None]:
        """None if someone else wrote to the conversation, which spoils the plan."""
        plan = self._plan
        try:
            while True:
                gives_way = bool(self._ahead) or next(_first_transactions) % GIVE_WAY_EVERY == 0
                with self._store.transaction(in_background=gives_way) as connection:
                    if not self._open(connection):
                        break
                    if not plan.with_files and self._write_some():
                        hidden.reveal(plan.conversation)
                        return Merged(plan.conversation.info, plan.added, plan.set_aside)
                    staged = self._stage()
                self._row = staged
                if plan.with_files:
                    plan.store_files(self._store)
                yield plan.added / plan.missing
        except Exception:
            with suppress(Unavailable, sa.exc.SQLAlchemyError):  # Then it is swept later.
                _discard(self._store, self._row)
            raise
        _discard(self._store, self._row)
        return None

    def _open(self, connection: sa.Connection) -> bool:
        source, now = self._plan.source, datetime.now(UTC)
        if connection.dialect.name == "postgresql":  # Or two imports could both find nothing.
            connection.execute(
                sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(source.keys[0])))
            )
        row = _find(connection, self._owner, source, lock=True)
        if row != self._row:
            return False
        if row is None:
            active = source.updated_at or now
            self._plan.conversation = create(
                connection,
                self._owner,
                source.title,
                created_at=source.created_at or active,
                updated_at=active,
                source_key=source.keys[0],
                hidden_at=now,
            )
            self._shown = self._plan.conversation.row
            return True
        was_replying, self._replying = (
            self._replying,
            bool(running_replies.running(OpenConversation(connection, row))),
        )
        if self._ahead and self._replying != was_replying:
            return False
        # Within the transaction it counts as hidden, so that no page is told of each batch.
        opened = _set(connection, row, **self._ahead, **hidden.UNSTAGED, hidden_at=now)
        self._shown, self._plan.conversation = row, OpenConversation(connection, opened)
        return True

    def _write_some(self) -> bool:
        """Whether all is written."""
        deadline = time.monotonic() + TRANSACTION_SECONDS
        for _ in self._batches:
            if time.monotonic() > deadline and self._plan.added < self._plan.missing:
                return False
        return True

    def _stage(self) -> Row:
        conversation, shown, now = self._plan.conversation, self._shown, datetime.now(UTC)
        self._ahead = {name: getattr(conversation.row, name) for name in WRITTEN}
        return _set(
            conversation.connection,
            shown,
            **{name: getattr(shown, name) for name in WRITTEN},
            hidden_at=shown.hidden_at and now,
            staged_at=now,
            staged_after=shown.last_seq,
            staged_to=conversation.row.last_seq,
        )


def _find(
    connection: sa.Connection, owner: str, source: Incoming, lock: bool = False
) -> Row | None:
    names = [(_BY_KEY, key) for key in source.keys]
    if source.origin:
        names = [(_BY_ID, source.origin.id), *names, (_BY_ID, source.origin.first_id)]
    for query, value in names:
        query = query.with_for_update() if lock else query
        if value and (row := connection.execute(query, {"owner": owner, "value": value}).first()):
            return row
    return None


def _set(connection: sa.Connection, row: Row, /, **values: object) -> Row:
    change = sa.update(conversations).where(conversations.c.pk == row.pk).values(values)
    return connection.execute(change.returning(conversations)).one()


def _discard(store: Store, row: Row | None) -> None:
    """Removes what was staged when `row` was read, unless its import has gone on since."""
    if row is None or row.staged_at is None:
        return
    same = (conversations.c.pk == row.pk) & (conversations.c.staged_at == row.staged_at)
    gone = {"hidden_at": hidden.DISCARDED, "source_key": None} if row.hidden_at else {}
    with store.transaction() as connection:
        change = sa.update(conversations).where(same)
        connection.execute(change.values(staged_at=hidden.DISCARDED, **gone))
    hidden.purge_staged(store, row.pk)
    hidden.purge(store, row.id)
