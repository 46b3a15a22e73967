import threading
from contextlib import closing

import pytest

from steadychat.model import ChatError
from steadychat.store import Store, changes, conversations, hidden
from steadychat.store.schema import EPOCH
from tests.store.helpers import seed, write


def create(store, *titles, **columns):
    with store.transaction() as connection:
        return [conversations.create(connection, "ann", t, **columns).row.id for t in titles]


def listed(store, limit=3, **options):
    with store.snapshot() as connection:
        return conversations.listing(connection, "ann", limit, **options)


def test_paging_both_ways_passes_each_once_even_at_equal_times(store):
    ids = create(store, *"abcdefgh", updated_at=EPOCH)
    down = [listed(store)]
    while down[-1].next_cursor:
        down.append(listed(store, before=down[-1].next_cursor))
    up = [down[-1]]
    while up[0].previous_cursor:
        up.insert(0, listed(store, after=up[0].previous_cursor))
    assert [c.id for page in down for c in page.items] == sorted(ids, reverse=True)
    assert up == down
    assert down[0].next_cursor == f"list_0_{down[0].items[-1].id}"


def test_around_is_a_full_page_that_holds_its_conversation(store):
    ids = [create(store, title)[0] for title in "gfedcba"][::-1]
    pages = [listed(store, around=id) for id in [*ids, seed(store, 1, "bob")]]
    titles = ["".join(c.title for c in page.items) for page in pages]
    assert titles == ["abc", "abc", "bcd", "cde", "def", "efg", "efg", "abc"]
    assert [page.previous_cursor is None for page in pages] == [t == "abc" for t in titles]
    assert [page.next_cursor is None for page in pages] == [t == "efg" for t in titles]
    with pytest.raises(ChatError, match="only one"):
        listed(store, around=ids[0], before=pages[0].next_cursor)


def test_the_title_filter_folds_any_script_and_has_no_wildcards(store):
    create(store, "Le CAFÉ noir", "ΟΔΌΣ", "北京大学", "100% a_b\\", "1000 axb")
    seed(store, ["Привет"])
    with store.writing("ann", create(store, "old")[0]) as conversation:
        conversations.rename(conversation, "Straße")
    expected = {
        "noir cafe": ["Le CAFÉ noir"],
        "οδος": ["ΟΔΌΣ"],
        "京大": ["北京大学"],
        "ПРИВ": ["Привет"],
        "strasse": ["Straße"],
        **{text: ["100% a_b\\"] for text in ("0%", "a_b", "\\")},
        **{text: [] for text in ("old", "'; --", "\0", "/")},
    }
    assert {t: [c.title for c in listed(store, title=t).items] for t in expected} == expected


def test_each_change_to_a_list_is_counted_for_its_owner_alone(store):
    def versions():
        with store.snapshot() as connection:
            return conversations.versions(connection, ["ann", "bob"])

    heard = []
    store.on_list_change = heard.append
    session = seed(store, 0)
    write(store, session, "a send")
    with store.writing("ann", session) as conversation:
        conversations.rename(conversation, "renamed")
    with store.writing("ann", session):  # Such as a Stop with nothing to stop.
        pass
    with store.writing("ann", session) as conversation:
        hidden.hide(conversation)
    hidden.purge(store, session)
    assert (versions(), heard) == ({"ann": 4, "bob": 0}, ["ann"] * 4)


def hears_a_write(db):
    with closing(Store(db)) as here, closing(Store(db)) as elsewhere:
        stop = threading.Event()
        with closing(changes.listen(here.engine, stop)) as notices:
            assert next(notices) is None
            session = seed(elsewhere, 1)
            return session, next(notices)


def test_another_process_hears_of_the_conversation_and_the_list(db, backend):
    session, notice = hears_a_write(db)
    assert notice == (None if backend == "sqlite" else [session, changes.list_topic("ann")])


def test_behind_pgbouncer_in_transaction_mode_a_write_is_still_heard(postgres):
    with postgres.pgbouncer(postgres.new_database()) as db:
        assert hears_a_write(db)[1] is None
