"""Connects to a database and brings its tables up to date."""

import os
import sqlite3
import time
from pathlib import Path

import sqlalchemy as sa

from steadychat.model import ChatError

MIGRATIONS = Path(__file__).with_name("migrations")
MIGRATION_LOCK = 0x5EAD1C4A7
BUSY_SECONDS = 60
POOL = {"pool_size": 8, "max_overflow": 8}


def connect(db: str | os.PathLike[str]) -> tuple[sa.Engine, sa.Engine]:
    """Two views of one pool: for reading a snapshot, and for writing."""
    name = os.fspath(db)
    try:
        url = sa.make_url(name) if "://" in name else sa.URL.create("sqlite", database=name)
    except (sa.exc.ArgumentError, ValueError):
        raise ChatError("The database address is not a valid URL.") from None
    backend = url.get_backend_name()
    if backend == "sqlite":
        return _sqlite(url)
    if backend in ("postgres", "postgresql"):
        if name.count("@") > 1:  # Part of the password would be taken for the host, and shown.
            raise ChatError("In the database address, write an @ in the name or password as %40.")
        return _postgresql(url)
    raise ChatError(f"The database must be SQLite or PostgreSQL, not {backend}.")


def _sqlite(url: sa.URL) -> tuple[sa.Engine, sa.Engine]:
    if url.database in (None, "", ":memory:"):
        raise ChatError("SQLite needs a file: a database in memory would lose every message.")
    path = Path(str(url.database)).expanduser().absolute()
    if not path.exists():  # SQLite gives its journal files the same permissions.
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
    engine = sa.create_engine(
        url.set(database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        hide_parameters=True,
        **POOL,
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        _use_wal(connection)
        connection.execute("PRAGMA foreign_keys = ON")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))

    # A writer takes the lock first: one that reads and then asks for it can be refused outright.
    return engine, engine.execution_options(begin="BEGIN IMMEDIATE")


def _use_wal(connection: sqlite3.Connection) -> None:
    """When two processes switch a new file at once, SQLite refuses one without waiting."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.executescript("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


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
            **POOL,
        )
    except ImportError:
        raise ChatError("PostgreSQL needs steadychat's `postgres` extra.") from None
    return engine.execution_options(isolation_level="REPEATABLE READ"), engine


def migrate(reader: sa.Engine, writer: sa.Engine) -> None:
    newest = max(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    with reader.begin() as connection:
        tables = sa.inspect(connection).get_table_names()
        current = None
        if "steadychat_version" in tables:
            current = connection.scalar(sa.text("SELECT version_num FROM steadychat_version"))
    if current == newest:
        return  # Without importing Alembic, which takes longer than most commands do.
    if current is not None and current > newest:
        raise ChatError("This database was written by a newer steadychat. Upgrade to open it.")

    from alembic import command, config

    with writer.begin() as connection:
        if connection.dialect.name == "postgresql":  # Workers that start together take turns.
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
