from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
import sqlalchemy as sa

from steadychat.store import Store, drafts
from tests.store.helpers import seed

PIECES = [("text", letter) for letter in "abcde"]


def begin(store):
    session = seed(store, 1)
    with store.writing("ann", session) as thread:
        return session, drafts.begin(thread)


@pytest.fixture
def postgresql(postgres):
    with closing(Store(postgres.new_database())) as store:
        yield store


def save(store, growing, **options):
    with store.transaction() as connection:
        connection.execute(sa.text("SET LOCAL lock_timeout = '2s'"))
        return drafts.save(connection, growing, **options)


def test_pieces_are_read_from_any_place_however_they_were_saved(store):
    session, draft = begin(store)
    with store.writing("ann", session) as thread:
        for count in (2, 2, 5):
            drafts.save(thread.connection, {draft: PIECES[:count]})
        assert [drafts.pieces(thread, draft, n) for n in range(7)] == [PIECES[n:] for n in range(7)]


def test_saving_never_waits_for_the_conversation_whose_writer_may_wait_for_it(postgresql):
    session, draft = begin(postgresql)
    with postgresql.writing("ann", session):
        assert save(postgresql, {draft: PIECES}) == {draft}


def test_a_reply_that_is_slow_to_end_holds_up_no_other(postgresql):
    (session, ending), (other, going) = begin(postgresql), begin(postgresql)
    with postgresql.writing("ann", session) as thread:
        drafts.stop(thread)
        assert save(postgresql, {ending: PIECES, going: PIECES}, wait=False) == {ending, going}
    with postgresql.reading("ann", other) as thread:
        assert drafts.pieces(thread, going) == PIECES


def test_only_one_of_several_enders_stores_the_reply(store):
    (session, draft), go = begin(store), Event()

    def end(status):
        go.wait()
        with store.writing("ann", session) as thread:
            return drafts.end(thread, draft, status, parts=PIECES)

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(end, ["complete", "stopped", "failed"])
        go.set()
        assert [result for result in results if result] == [draft]
