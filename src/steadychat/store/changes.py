"""How a process learns that another has written. It is only told where to look."""

import itertools
import threading
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any

import sqlalchemy as sa

CHANNEL = "steadychat"
IDS_PER_NOTICE = 200  # A NOTIFY payload holds 8,000 bytes.
POLL_SECONDS = 0.1


def announce(connection: sa.Connection, session_ids: Collection[str]) -> None:
    if connection.dialect.name == "postgresql":
        remaining = iter(session_ids)
        while payload := " ".join(itertools.islice(remaining, IDS_PER_NOTICE)):
            connection.execute(sa.select(sa.func.pg_notify(CHANNEL, payload)))


def listen(engine: sa.Engine, stop: threading.Event) -> Iterator[list[str] | None]:
    """Yields the ids of changed conversations, or None when any of them may have changed."""
    pooled = engine.raw_connection()
    connection: Any = pooled.driver_connection
    pooled.detach()
    with closing(connection):
        if engine.name == "postgresql":
            connection.autocommit = True
            connection.execute(f"LISTEN {CHANNEL}")
            yield None  # Whatever happened before now was not heard.
            while not stop.is_set():
                for notice in connection.notifies(timeout=POLL_SECONDS):
                    yield notice.payload.split()
        else:
            seen = None
            while not stop.wait(POLL_SECONDS):
                version = connection.execute("PRAGMA data_version").fetchall()
                if version != seen:
                    seen = version
                    yield None
