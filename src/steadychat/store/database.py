"""Transactions, and the one door through which a user reaches a conversation."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa

from steadychat.model import ChatError, DiskFull, NotFound
from steadychat.store import changes, engine, migrate, sqlite
from steadychat.store.conversations import create
from steadychat.store.open_conversation import OpenConversation, clean
from steadychat.store.schema import EPOCH, IS_VISIBLE, conversations

DISK_FULL = "The database's disk is full, so nothing can be saved. Free some space and try again."
MIN_FREE_BYTES = 1_000_000

_OWNED = sa.select(conversations).where(
    conversations.c.id == sa.bindparam("id"),
    conversations.c.owner == sa.bindparam("owner"),
    IS_VISIBLE,
)


class Store:
    """Safe to share between threads. Every call blocks, so async code goes through `workers`."""

    def __init__(self, db: str | os.PathLike[str]) -> None:
        try:
            self.engine, self._writer = engine.connect(db)
            try:
                migrate.to_newest(self.engine, self._writer)
            finally:
                self.close()  # A server that now forks must not share a connection among workers.
        except (sa.exc.DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise ChatError(f"The database cannot be opened: {cause}") from error
        self.on_change: Callable[[str], None] = lambda session_id: None
        """Hears, straight after the commit, which conversation this process has changed."""
        self.on_list_change: Callable[[str], None] = lambda owner: None
        """Hears in the same way whose list of conversations it has changed."""
        self._is_sqlite = self.engine.name == "sqlite"
        self._queue = sqlite.WriteQueue(self._writer) if self._is_sqlite else None
        self._found_disk_full = False

    @property
    def location(self) -> str:
        url = self.engine.url
        return str(url.database if self._is_sqlite else url.set(query={}))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            yield connection

    @contextmanager
    def transaction(self, *, in_background: bool = False) -> Iterator[sa.Connection]:
        """Raises `Unavailable` if the database stays locked, and `DiskFull`."""
        begin = self._queue.begin(in_background) if self._queue else self._writer.begin()
        try:
            with begin as connection, changes.collecting(connection) as written:
                yield connection
        except sa.exc.OperationalError as error:
            if not engine.is_disk_full(error):
                raise
            self._found_disk_full = True
            raise DiskFull(DISK_FULL) from error
        for session_id in written.session_ids:
            self.on_change(session_id)
        for owner in written.owners:
            self.on_list_change(owner)

    def background_transaction(self) -> AbstractContextManager[sa.Connection]:
        """One of the many transactions of a long job, which lets other writers in between them."""
        return self.transaction(in_background=True)

    @contextmanager
    def reading(self, owner: str, session_id: str) -> Iterator[OpenConversation]:
        with self.snapshot() as connection:
            yield _open(connection, _OWNED, owner, session_id)

    @contextmanager
    def writing(self, owner: str, session_id: str) -> Iterator[OpenConversation]:
        """Writers of one conversation take turns, so seqs are committed in order."""
        with self.transaction() as connection:
            yield _open(connection, _OWNED.with_for_update(), owner, session_id)
            changes.note_conversation(connection, session_id)

    def check_health(self) -> None:
        """Raises if the database does not answer, or has no room."""
        with self.snapshot() as connection:
            connection.execute(sa.select(conversations.c.pk).limit(1))
        if self._is_sqlite and shutil.disk_usage(Path(self.location).parent).free < MIN_FREE_BYTES:
            raise DiskFull(DISK_FULL)
        if self._found_disk_full:  # Only a write shows whether a quota or a remote disk has room.
            with self.transaction() as connection:
                filler = secrets.token_hex(MIN_FREE_BYTES // 2)
                probe = create(connection, "", hidden_at=EPOCH, source_state=filler).row.id
            with self.transaction() as connection:
                connection.execute(sa.delete(conversations).where(conversations.c.id == probe))
            self._found_disk_full = False


def _open(
    connection: sa.Connection, query: sa.Executable, owner: str, session_id: str
) -> OpenConversation:
    row = connection.execute(query, {"id": clean(session_id), "owner": owner}).first()
    if row is None:
        raise NotFound("There is no such conversation.")
    return OpenConversation(connection, row)
