from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
import sqlalchemy as sa

from steadychat.store import Store, running_replies
from tests.store.helpers import seed

CHUNKS = [("text", letter) for letter in "abcde"]


def begin(store):
    session = seed(store, 1)
    with store.writing("ann", session) as conversation:
        return session, running_replies.begin(conversation)


@pytest.fixture
def postgresql(postgres):
    with closing(Store(postgres.new_database())) as store:
        yield store


def save(store, growing, **options):
    with store.transaction() as connection:
        connection.execute(sa.text("SET LOCAL lock_timeout = '2s'"))
        return running_replies.save(connection, growing, **options)


def test_pieces_are_read_from_any_place_however_they_were_saved(store):
    session, reply = begin(store)
    with store.writing("ann", session) as conversation:
        for count in (2, 2, 5):
            running_replies.save(conversation.connection, {reply: CHUNKS[:count]})
        assert [running_replies.chunks(conversation, reply, n) for n in range(7)] == [
            CHUNKS[n:] for n in range(7)
        ]


def test_saving_never_waits_for_the_conversation_whose_writer_may_wait_for_it(postgresql):
    session, reply = begin(postgresql)
    with postgresql.writing("ann", session):
        assert save(postgresql, {reply: CHUNKS}) == {reply}


def test_a_reply_that_is_slow_to_end_holds_up_no_other(postgresql):
    (session, ending), (other, going) = begin(postgresql), begin(postgresql)
    with postgresql.writing("ann", session) as conversation:
        running_replies.stop(conversation)
        assert save(postgresql, {ending: CHUNKS, going: CHUNKS}, wait=False) == {ending, going}
    with postgresql.reading("ann", other) as conversation:
        assert running_replies.chunks(conversation, going) == CHUNKS


def test_only_one_of_several_enders_stores_the_reply(store):
    (session, reply), go = begin(store), Event()

    def end(status):
        go.wait()
        with store.writing("ann", session) as conversation:
            return running_replies.end(conversation, reply, status, whole=CHUNKS)

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(end, ["complete", "stopped", "failed"])
        go.set()
        assert [result for result in results if result] == [reply]
