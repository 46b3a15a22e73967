"""Connects to a database."""

import os

import sqlalchemy as sa

from steadychat.model import ChatError
from steadychat.store import sqlite

# SQLite reports a spent quota, or no room for its shared memory, as an I/O error. FTS5 passes
# that on without saying of which kind.
SQLITE_DISK_FULL = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
POSTGRESQL_DISK_FULL = "53100"


def connect(db: str | os.PathLike[str]) -> tuple[sa.Engine, sa.Engine]:
    """Two views of one pool: for reading a snapshot, and for writing."""
    name = os.fspath(db)
    try:
        url = sa.make_url(name) if "://" in name else sa.URL.create("sqlite", database=name)
    except (sa.exc.ArgumentError, ValueError):
        raise ChatError("The database address is not a valid URL.") from None
    backend = url.get_backend_name()
    if backend == "sqlite":
        engine = sqlite.connect(url)
        return engine, engine
    if backend in ("postgres", "postgresql"):
        if name.count("@") > 1:  # Part of the password would be taken for the host, and shown.
            raise ChatError("In the database address, write an @ in the name or password as %40.")
        return _postgresql(url)
    raise ChatError(f"The database must be SQLite or PostgreSQL, not {backend}.")


def is_disk_full(error: sa.exc.OperationalError) -> bool:
    return (
        getattr(error.orig, "sqlite_errorname", None) in SQLITE_DISK_FULL
        or getattr(error.orig, "sqlstate", None) == POSTGRESQL_DISK_FULL
    )


def _postgresql(url: sa.URL) -> tuple[sa.Engine, sa.Engine]:
    try:
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={
                "connect_timeout": 5,
                "keepalives_idle": 30,  # A listener never writes, so it cannot see a dead link.
                # A prepared plan cannot tell a conversation of ten messages from one of a million.
                "prepare_threshold": None,
            },
            pool_pre_ping=True,
            hide_parameters=True,
            pool_size=8,
            max_overflow=8,
        )
    except ImportError:
        raise ChatError("PostgreSQL needs steadychat's `postgres` extra.") from None
    return engine.execution_options(isolation_level="REPEATABLE READ"), engine
