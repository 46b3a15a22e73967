"""A locked database, a full disk, and slow work."""

import asyncio
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from steadychat.model import DiskFull, Unavailable
from steadychat.store import Store, sqlite, workers
from tests.store.helpers import contents, seed, write


def test_writers_of_a_locked_file_share_one_wait_and_readers_have_none(tmp_path, monkeypatch):
    def send(_):
        with pytest.raises(Unavailable, match="locked"):
            write(store, session, "refused")

    def now():
        if not threading.current_thread().name.startswith("writer"):
            return time.monotonic()  # Another test's server is still running.
        if threading.get_ident() not in started:  # Each writer's first look at the clock.
            started.add(threading.get_ident())
            together.wait()
            return 0
        return len(sleeps)

    started, together, sleeps = set(), threading.Barrier(3), []
    path = tmp_path / "chat.db"
    with closing(Store(path)) as store, closing(sqlite3.connect(path)) as rival:
        session = seed(store, 1)
        rival.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as patch, ThreadPoolExecutor(3, "writer") as pool:
            patch.setattr(sqlite, "time", SimpleNamespace(monotonic=now, sleep=sleeps.append))
            list(pool.map(send, range(3)))
        assert len(sleeps) == sqlite.WAIT_SECONDS + 1  # On this clock, each sleep is a second.
        with store.reading("ann", session) as conversation:
            assert contents(conversation) == ["m1"]
        rival.rollback()
        assert write(store, session, "stored")


FILL = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
CREATE TRIGGER no_room BEFORE INSERT OR UPDATE ON steadychat_conversations
  EXECUTE FUNCTION no_room()
"""


def limit_room(store, full):
    """Each database then reports what it does on a full disk."""
    with store.transaction() as connection:
        if store.engine.name == "sqlite":  # The pool holds this one connection.
            connection.exec_driver_sql(f"PRAGMA max_page_count = {1 if full else 10**6}").close()
        else:
            connection.execute(sa.text(FILL if full else "DROP FUNCTION no_room CASCADE"))


def test_a_full_disk_is_named_and_unhealthy_until_there_is_room(store):
    session = seed(store, 1)
    limit_room(store, True)
    with pytest.raises(DiskFull, match="disk is full"):
        write(store, session, "word " * 50_000)
    with pytest.raises(DiskFull):
        store.check_health()
    limit_room(store, False)
    store.check_health()
    write(store, session, "stored")
    with store.reading("ann", session) as conversation:
        assert contents(conversation) == ["m1", "stored"]


def test_slow_work_and_waiting_writers_hold_up_no_other_kind():
    async def scenario():
        release = threading.Event()
        stuck = [asyncio.ensure_future(workers.slow(release.wait)) for _ in range(50)]
        assert await workers.write(str, "sent") == "sent"
        stuck += [asyncio.ensure_future(workers.write(release.wait)) for _ in range(50)]
        await workers.read(release.set)
        assert all(await asyncio.gather(*stuck))

    asyncio.run(scenario())
