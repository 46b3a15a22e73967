"""How a process learns that something was written. It is only told where to look.

A notice names a topic: a conversation's id, or the `list_topic` of an owner.
"""

import hashlib
import itertools
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from steadychat.store.schema import list_versions

CHANNEL = "steadychat"
TOPICS_PER_NOTICE = 200  # A NOTIFY payload holds 8,000 bytes.
POLL_SECONDS = 0.1

_COUNT_LIST_CHANGE = sa.text(
    f"INSERT INTO {list_versions.name} VALUES (:owner, 1)"
    f" ON CONFLICT (owner) DO UPDATE SET version = {list_versions.name}.version + 1"
)


def list_topic(owner: str) -> str:
    return f"list:{hashlib.sha256(owner.encode()).hexdigest()[:24]}"


@dataclass(slots=True)
class Written:
    """What a transaction has changed: these conversations, and the lists of these owners."""

    session_ids: set[str] = field(default_factory=set)
    owners: set[str] = field(default_factory=set)


@contextmanager
def collecting(connection: sa.Connection) -> Iterator[Written]:
    """Gathers what a transaction notes, and announces it just before the commit."""
    written = connection.info["written"] = Written()
    yield written
    # Last and in order, so that these rows are locked briefly and cannot be part of a deadlock.
    for owner in sorted(written.owners):
        connection.execute(_COUNT_LIST_CHANGE, {"owner": owner})
    announce(connection, [*written.session_ids, *map(list_topic, written.owners)])


def note_conversation(connection: sa.Connection, session_id: str) -> None:
    connection.info["written"].session_ids.add(session_id)


def note_list(connection: sa.Connection, owner: str) -> None:
    connection.info["written"].owners.add(owner)


def announce(connection: sa.Connection, topics: Collection[str]) -> None:
    """Tells other processes. With SQLite they notice by themselves."""
    if connection.dialect.name == "postgresql":
        remaining = iter(topics)
        while payload := " ".join(itertools.islice(remaining, TOPICS_PER_NOTICE)):
            connection.execute(sa.select(sa.func.pg_notify(CHANNEL, payload)))


def listen(engine: sa.Engine, stop: threading.Event) -> Iterator[list[str] | None]:
    """Yields the topics that have changed, or None when any of them may have."""
    pooled = engine.raw_connection()
    connection: Any = pooled.driver_connection
    pooled.detach()
    with closing(connection):
        if engine.name == "sqlite":
            yield from _poll(connection, "PRAGMA data_version", stop)
            return
        connection.autocommit = True
        # A pooler such as PgBouncer greets us with a process id of its own making. It lends us a
        # server connection for one transaction at a time, so a LISTEN would hear nothing.
        if connection.execute("SELECT pg_backend_pid()").fetchone() != (
            connection.info.backend_pid,
        ):
            yield from _poll(connection, "SELECT pg_current_snapshot()::text", stop)
            return
        connection.execute(f"LISTEN {CHANNEL}")
        yield None  # Whatever happened before now was not heard.
        while not stop.is_set():
            for notice in connection.notifies(timeout=POLL_SECONDS):
                yield notice.payload.split()


def _poll(connection: Any, query: str, stop: threading.Event) -> Iterator[None]:
    """`query` gives a new answer after every commit."""
    seen = None
    while not stop.wait(POLL_SECONDS):
        if (answer := connection.execute(query).fetchall()) != seen:
            seen = answer
            yield None
