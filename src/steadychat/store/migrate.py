"""Creates our tables, or brings those of an earlier release up to date."""

import math
import threading
from pathlib import Path

import sqlalchemy as sa

from steadychat.model import ChatError
from steadychat.store.schema import metadata, version
from steadychat.store.search import index

MIGRATIONS = Path(__file__).with_name("migrations")
MIGRATION_LOCK = 0x5EAD1C4A7
_ALEMBIC_TURN = threading.Lock()  # Alembic keeps the running migration in module globals.


def to_newest(reader: sa.Engine, writer: sa.Engine) -> None:
    newest = max(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    with reader.begin() as connection:
        current = _version(connection)
    if current == newest:
        return
    if current is not None and current > newest:
        raise ChatError("This database was written by a newer steadychat. Upgrade to open it.")
    # Workers that start together take turns, however long the first one's migration takes.
    with writer.execution_options(write_deadline=math.inf).begin() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        current = _version(connection)
        if current is None:
            # Not by the migrations: the first one's tables have names that a host app may use.
            metadata.create_all(connection)
            index.create(connection)
            connection.execute(sa.insert(version).values(version_num=newest))
        elif current != newest:
            _upgrade(connection)


def _version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(version.name):
        return None
    current: str | None = connection.scalar(sa.select(version.c.version_num))
    return current


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config  # Importing it takes longer than most commands do.

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _ALEMBIC_TURN:
        command.upgrade(settings, "head")
