"""Whether the database answers, and has room for more."""

import errno
import shutil
from pathlib import Path

import sqlalchemy as sa

from steadychat.server.failures import is_disk_full
from steadychat.store import Store

ROOM_BYTES = 4_000_000  # More than SQLite's page cache holds, so that a trial reaches the disk.
TRIAL = {
    "sqlite": f"SELECT zeroblob({ROOM_BYTES}) AS filler",
    "postgresql": f"SELECT repeat('x', 1000) FROM generate_series(1, {ROOM_BYTES // 1000})",
}


class Health:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ran_out = False
        sa.event.listen(store.engine, "handle_error", self._on_error)

    def check(self) -> None:
        """Raises what a request would meet. It writes only after a write has found no room."""
        store = self._store
        with store.snapshot() as connection:
            connection.execute(sa.select(1))
        local = store.engine.name == "sqlite"
        if local and shutil.disk_usage(Path(store.location).parent).free < ROOM_BYTES:
            raise OSError(errno.ENOSPC, "Next to no space is left beside the database")
        if self._ran_out:
            with store.transaction() as connection:
                trial = TRIAL[store.engine.name]
                connection.exec_driver_sql(f"CREATE TABLE steadychat_trial AS {trial}")
                connection.rollback()
            self._ran_out = False

    def _on_error(self, context: sa.engine.ExceptionContext) -> None:
        self._ran_out |= is_disk_full(context.original_exception)
