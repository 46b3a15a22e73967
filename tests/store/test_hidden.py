from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from steadychat.model import Conflict, NewMessage, NotFound
from steadychat.store import (
    conversations,
    cuts,
    hidden,
    placed,
    running_replies,
    schema,
    states,
    summaries,
)
from steadychat.store.search.hits import Search
from steadychat.store.search.query import Query
from tests.store.helpers import contents, seed, tables_with_rows, write

NEEDLE = NewMessage("user", "needle")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for name, value in {"BATCH_MESSAGES": 2, "DELETE_ROWS": 2, "DELETE_SECONDS": 0}.items():
        monkeypatch.setattr(hidden, name, value)


def in_sight(store):
    """How many conversations the owner's list has, and how many needles search finds."""
    with store.snapshot() as connection:
        listed = conversations.listing(connection, "ann", 9).items
        return len(listed), Search(connection, "ann", Query("needle")).count.messages


def test_a_long_conversation_appears_whole_and_others_write_meanwhile(store):
    def messages():
        for _ in range(5):
            yield NEEDLE
            write(store, other, "meanwhile")
            assert in_sight(store) == (1, 0)

    other = seed(store, 0)
    assert hidden.create_whole(store, "ann", "", lambda _: messages()).length == 5
    assert in_sight(store) == (2, 5)


def test_one_that_fails_half_way_leaves_nothing(store):
    def messages():
        yield from [NEEDLE] * 5
        raise ValueError("broken")

    with pytest.raises(ValueError, match="broken"):
        hidden.create_whole(store, "ann", "", lambda _: messages())
    assert tables_with_rows(store) == set()


def test_a_deleted_conversation_is_gone_at_once_and_then_leaves_nothing(store):
    session = seed(store, ["needle"] * 7)
    with store.writing("ann", session) as conversation:
        summaries.save(conversation, next(placed.walk(conversation)).pk, 10, "summary")
        cuts.truncate(conversation, conversation.tail().id)
        reply = running_replies.begin(conversation)
        running_replies.save(conversation.connection, {reply: [("text", "half")]})
        hidden.hide(conversation)
    assert in_sight(store) == (0, 0)
    with pytest.raises(NotFound):
        write(store, session, "late")
    with store.snapshot() as connection:
        assert states.read(connection, [session]) == {}
    with ThreadPoolExecutor() as pool:  # Another worker's sweep may meet the request's purge.
        for job in [pool.submit(hidden.sweep, store), pool.submit(hidden.purge, store, session)]:
            job.result()
    assert tables_with_rows(store) == set()


def test_a_sweep_takes_only_what_is_abandoned_and_its_writer_is_told(store, monkeypatch):
    with hidden.new(store, "ann") as unfinished:
        hidden.sweep(store)
        with unfinished.writing() as conversation:
            conversation.append([NEEDLE] * 3)
        monkeypatch.setattr(hidden, "ABANDONED_AFTER", timedelta(0))
        hidden.sweep(store)
        assert tables_with_rows(store) == set()
        with hidden.new(store, "bob"), pytest.raises(Conflict), unfinished.writing():
            pass  # SQLite has given Bob's conversation the same pk.


def test_staged_messages_are_out_of_sight_until_a_sweep_takes_them(store):
    session = seed(store, ["first"])
    with store.writing("ann", session) as conversation:
        conversation.append([NEEDLE] * 5)
        staged = {"staged_at": hidden.DISCARDED, "staged_after": 1, "staged_to": 6}
        conversation.update(last_seq=1, length=1, **staged)
    write(store, session, "second")
    assert in_sight(store) == (1, 0)
    hidden.sweep(store)
    with store.reading("ann", session) as conversation:
        assert (contents(conversation), conversation.row.staged_to) == (["first", "second"], None)
        assert conversation.connection.scalars(sa.select(schema.messages.c.seq)).all() == [1, 7]
