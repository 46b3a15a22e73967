"""Opening a SQLite file, and taking turns at its single write lock."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from steadychat.model import ChatError, Unavailable

WAIT_SECONDS = 10.0
RETRY_SECONDS = 0.002
GIVE_WAY_SECONDS = 0.005
LOCKED = "The database is locked by another writer, so nothing was saved. Try again shortly."


def connect(url: sa.URL) -> sa.Engine:
    if url.database in (None, "", ":memory:"):
        raise ChatError("SQLite needs a file: a database in memory would lose every message.")
    path = Path(str(url.database)).expanduser().absolute()
    if not path.exists():  # SQLite gives its journal files the same permissions.
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
    engine = sa.create_engine(
        url.set(database=str(path)),
        connect_args={"isolation_level": None},
        hide_parameters=True,
        pool_size=8,
        max_overflow=-1,  # A connection is only an open file, so a read never waits for one.
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        _execute_when_free(connection, "PRAGMA journal_mode = WAL", time.monotonic() + WAIT_SECONDS)
        connection.execute("PRAGMA foreign_keys = ON")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        deadline = connection.get_execution_options().get("write_deadline")
        if deadline is None:
            connection.exec_driver_sql("BEGIN")
        else:  # A writer locks first: one that reads and then asks can be refused outright.
            driver: Any = connection.connection.driver_connection
            _execute_when_free(driver, "BEGIN IMMEDIATE", deadline)

    return engine


class WriteQueue:
    """Lets this process's writers through in turn. Each waits `WAIT_SECONDS` at most, in all."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine, self._turn, self._background_turn = engine, FairLock(), FairLock()

    @contextmanager
    def begin(self, in_background: bool) -> Iterator[sa.Connection]:
        deadline = time.monotonic() + WAIT_SECONDS
        with (
            self._giving_way(deadline) if in_background else nullcontext(),
            self._turn.held(deadline),
            self._engine.connect() as connection,
            connection.execution_options(write_deadline=deadline).begin(),
        ):
            yield connection

    @contextmanager
    def _giving_way(self, deadline: float) -> Iterator[None]:
        """Long jobs take turns, and leave a gap after each, in which other processes can write."""
        with self._background_turn.held(deadline):
            yield
            time.sleep(GIVE_WAY_SECONDS)


class FairLock:
    """A plain lock lets a thread that has just released it take it again, past those who wait.

    Here a waiter holds the door to the lock, so that thread has to queue.
    """

    def __init__(self) -> None:
        self._door, self._lock = threading.Lock(), threading.Lock()

    @contextmanager
    def held(self, deadline: float) -> Iterator[None]:
        _acquire(self._door, deadline)
        try:
            _acquire(self._lock, deadline)
        finally:
            self._door.release()
        try:
            yield
        finally:
            self._lock.release()


def _acquire(lock: threading.Lock, deadline: float) -> None:
    if not lock.acquire(timeout=max(0, deadline - time.monotonic())):
        raise Unavailable(LOCKED)


def _execute_when_free(connection: sqlite3.Connection, statement: str, deadline: float) -> None:
    """SQLite's own wait will not do. It backs off to 100 ms, and so misses the gaps that a long
    job leaves. When two processes switch a new file to WAL, it refuses one without waiting.
    """
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                connection.execute(statement).close()
                return
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise sa.exc.OperationalError(statement, None, error) from error
                if time.monotonic() > deadline:
                    raise Unavailable(LOCKED) from error
                time.sleep(RETRY_SECONDS)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000:.0f}")
