import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
import sqlalchemy as sa

from steadychat.model import ChatError
from steadychat.store import Store
from tests.postgres import free_port
from tests.store.helpers import seed


def test_a_new_file_opens_while_another_process_is_creating_it(tmp_path):
    """SQLite refuses the switch to WAL outright, without waiting, while a rival holds the lock."""
    attempts, refused = [], Event()

    def trace(statement):
        attempts.append(statement)
        if sum("journal_mode" in attempt for attempt in attempts) > 1:
            refused.set()

    def watch(connection, _):
        connection.set_trace_callback(trace)

    sa.event.listen(sa.pool.Pool, "connect", watch)
    with ThreadPoolExecutor(1) as pool:
        with closing(sqlite3.connect(tmp_path / "chat.db")) as rival:
            rival.execute("BEGIN IMMEDIATE")
            opening = pool.submit(Store, tmp_path / "chat.db")
            opening.add_done_callback(lambda _: refused.set())
            refused.wait()
        sa.event.remove(sa.pool.Pool, "connect", watch)
        with closing(opening.result()) as store:
            assert seed(store, 1)


def test_opening_leaves_no_connection_for_forked_workers_to_share(store):
    assert store.engine.pool.checkedin() == 0


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgresql://ann:hunter2@127.0.0.1:{}/chat", "refused"),
        ("postgresql://ann@127.0.0.1:{}/chat?password=hunter2", "refused"),
        ("postgresql://ann:x@127.0.0.1:{}/hunter2@127.0.0.1/chat", "%40"),
        ("postgresql://ann:hunter2", "not a valid URL"),
        ("mysql://ann:hunter2@127.0.0.1:{}/chat", "SQLite or PostgreSQL"),
        (":memory:", "needs a file"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(address, cause):
    with pytest.raises(ChatError, match=cause) as caught:
        Store(address.format(free_port()))
    assert "hunter2" not in str(caught.value)
