import io
import random
import tracemalloc
from datetime import timedelta
from unittest.mock import Mock

import pytest
import sqlalchemy as sa

from steadychat.model import NotFound, TooLarge
from steadychat.store import files, hidden
from steadychat.store.schema.files import chunks, holdings, texts
from steadychat.store.schema.files import files as file_rows

AT_ONCE = files.CHUNK_BYTES * files.CHUNKS_AT_ONCE


def new(store, owner="ann"):
    return hidden.create_whole(store, owner, "", lambda _: []).id


def delete(store, session):
    with store.writing("ann", session) as conversation:
        hidden.hide(conversation)
    hidden.purge(store, session)


def rows(store):
    with store.snapshot() as connection:
        count = sa.select(sa.func.count())
        return sum(
            connection.scalar(count.select_from(t)) for t in (file_rows, holdings, chunks, texts)
        )


def test_a_file_of_any_size_comes_back_the_same(store):
    session = new(store)
    for size in (0, 1, files.CHUNK_BYTES, AT_ONCE, AT_ONCE + 1):
        data = random.Random(size).randbytes(size)
        file = files.add(store, session, "a", data, with_text=False)
        assert (file.size, b"".join(files.read(store, file))) == (size, data)


def test_neither_memory_nor_a_transaction_grows_with_a_file(store, tmp_path):
    session, commits = new(store), Mock(wraps=store.transaction)
    store.transaction = commits
    with (tmp_path / "large").open("w+b") as source:
        source.truncate(20 * AT_ONCE)
        tracemalloc.start()
        try:
            file = files.add(store, session, "a", source, with_text=False)
            written = commits.call_count
            assert sum(map(len, files.read(store, file))) == 20 * AT_ONCE
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    commits.reset_mock()
    delete(store, session)
    assert (peak < 10 * AT_ONCE, written >= 20, commits.call_count >= 20) == (True, True, True)
    assert rows(store) == 0


def test_many_small_files_are_deleted_together(store, monkeypatch):
    monkeypatch.setattr(files, "DELETE_FILES", 8)
    session = new(store)
    for number in range(20):
        files.add(store, session, "a", bytes(number))
    store.transaction = Mock(wraps=store.transaction)
    delete(store, session)
    assert (rows(store), store.transaction.call_count < 10) == (0, True)


def test_a_file_past_the_limit_or_a_write_that_fails_leaves_nothing(store, monkeypatch):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell() > AT_ONCE and rows(store):
                raise OSError("The disk failed.")
            return super().read(size)

    with pytest.raises(OSError, match="disk"):
        files.add(store, new(store), "a", Failing(bytes(2 * AT_ONCE)), with_text=False)
    with pytest.raises(NotFound):
        files.add(store, "deleted meanwhile", "a", b"1")
    monkeypatch.setattr(files, "MAX_BYTES", 3)
    with pytest.raises(TooLarge):
        files.add(store, new(store), "a", b"1234")
    assert rows(store) == 0


def test_the_same_file_is_not_stored_twice_in_one_conversation(store):
    one, other = new(store), new(store, "bob")
    ids = [files.add(store, session, "a.txt", b"Hi").id for session in (one, one, other)]
    assert ids[0] == ids[1] != ids[2]


def test_only_old_uploads_that_no_message_has_are_swept(store, monkeypatch):
    session = new(store)
    claimed, left = (files.add(store, session, "a.txt", b"Hi", sent=False) for _ in range(2))
    with store.writing("ann", session) as conversation:
        assert files.claim(conversation, [claimed.id, claimed.id]) == [claimed]
    hidden.sweep(store)
    assert list(files.read(store, left)) == [b"Hi"]
    monkeypatch.setattr(files, "UNSENT_FOR", timedelta(0))
    hidden.sweep(store)
    with store.snapshot() as connection:
        assert [files.text(connection, file.id) for file in (claimed, left)] == ["Hi", None]


def test_a_fork_keeps_a_file_after_its_original_is_deleted(store):
    original, fork = new(store), new(store)
    file = files.add(store, original, "a.txt", b"Hello")
    with store.reading("ann", original) as source, store.writing("ann", fork) as target:
        files.share(source.row.pk, target, [file.id, file.id])
    delete(store, original)
    with store.snapshot() as connection:
        assert files.get(connection, file.id, "ann") == file
        assert files.text(connection, file.id, limit=2) == "He"
    delete(store, fork)
    assert rows(store) == 0


def test_what_a_dead_process_was_deleting_is_out_of_reach_and_then_swept(store):
    file = files.add(store, new(store), "a.txt", b"Hi")
    with store.transaction() as connection:
        connection.execute(sa.delete(holdings))
    with store.snapshot() as connection, pytest.raises(NotFound):
        files.get(connection, file.id, "ann")
    hidden.sweep(store)
    assert rows(store) == 0
