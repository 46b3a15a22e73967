"""Transactions, and the one door through which a user reaches a conversation."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import sqlalchemy as sa

from steadychat.model import ChatError, NotFound
from steadychat.store import changes, engine
from steadychat.store.schema import conversations
from steadychat.store.thread import Thread, clean

_OWNED = sa.select(conversations).where(
    conversations.c.id == sa.bindparam("id"), conversations.c.owner == sa.bindparam("owner")
)


class Store:
    """Safe to share between threads. Every call blocks, so keep it off the event loop."""

    def __init__(self, db: str | os.PathLike[str]) -> None:
        try:
            self.engine, self._writer = engine.connect(db)
            try:
                engine.migrate(self.engine, self._writer)
            finally:
                self.close()  # A server that now forks must not share a connection among workers.
        except (sa.exc.DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise ChatError(f"The database cannot be opened: {cause}") from error
        self.on_change: Callable[[str], None] = lambda session_id: None
        """Hears, straight after the commit, which conversation this process has changed."""
        # SQLite's waiting writers poll and can starve; a lock lets ours through in turn.
        self._turnstile = threading.Lock() if self.engine.name == "sqlite" else nullcontext()

    @property
    def location(self) -> str:
        url = self.engine.url
        return str(url.database if self.engine.name == "sqlite" else url.set(query={}))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._turnstile, self._writer.begin() as connection:
            yield connection

    @contextmanager
    def reading(self, owner: str, session_id: str) -> Iterator[Thread]:
        with self.snapshot() as connection:
            yield _open(connection, _OWNED, owner, session_id)

    @contextmanager
    def writing(self, owner: str, session_id: str) -> Iterator[Thread]:
        """Writers of one conversation take turns, so seqs are committed in order."""
        with self.transaction() as connection:
            yield _open(connection, _OWNED.with_for_update(), owner, session_id)
            changes.announce(connection, [session_id])
        self.on_change(session_id)


def _open(connection: sa.Connection, query: sa.Executable, owner: str, session_id: str) -> Thread:
    row = connection.execute(query, {"id": clean(session_id), "owner": owner}).first()
    if row is None:
        raise NotFound("There is no such conversation.")
    return Thread(connection, row)
