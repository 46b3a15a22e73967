import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import partial

import pytest

from steadychat.model import ChatError, Conflict, NewMessage, NotFound
from steadychat.store import Store, cuts, history, running_replies
from tests.store.helpers import contents, seed, write


def test_paging_back_and_forth_passes_every_message_once(store):
    session = seed(store, 23)
    with store.reading("ann", session) as conversation:
        page = history.page(conversation, 5)
        assert page.newer_cursor is None
        seen = page.items
        while page.older_cursor:
            page = history.page(conversation, 5, before=page.older_cursor)
            seen = page.items + seen
        again = page.items
        while page.newer_cursor:
            page = history.page(conversation, 5, after=page.newer_cursor)
            again = again + page.items
    assert [m.content for m in seen] == [f"m{n}" for n in range(1, 24)]
    assert again == seen


@pytest.mark.parametrize(("target", "first"), [(1, 1), (4, 1), (12, 8), (22, 14), (23, 14)])
def test_around_is_a_full_page_with_its_message_near_the_middle(store, target, first):
    session = seed(store, 23)
    with store.reading("ann", session) as conversation:
        everything = history.page(conversation, 100).items
        page = history.page(conversation, 10, around=everything[target - 1].id)
    assert [m.position for m in page.items] == list(range(first, first + 10))
    assert (page.older_cursor is None, page.newer_cursor is None) == (first == 1, first == 14)


def test_a_page_keeps_to_its_size_and_its_cursors_stay_exact(store):
    sizes = [1, 1, 9, 30, 4, 4, 4, 1]
    session = seed(store, ["x" * size for size in sizes])
    with store.reading("ann", session) as conversation:
        read = partial(history.page, conversation, 5, max_characters=10)
        back = [read()]
        while back[-1].older_cursor:
            back.append(read(before=back[-1].older_cursor))
        forth = [back[-1]]
        while forth[-1].newer_cursor:
            forth.append(read(after=forth[-1].newer_cursor))
        around = [read(around=m.id) for m in history.page(conversation, 9).items[3:6]]

    def positions(pages):
        return [[message.position for message in page.items] for page in pages]

    assert positions(back) == [[6, 7, 8], [5], [4], [2, 3], [1]]
    assert positions(forth) == [[1], [2, 3], [4], [5, 6], [7, 8]]
    assert positions(around) == [[4], [5, 6], [6, 7]]


def test_reasoning_counts_towards_the_size_of_a_page(store):
    with store.writing("ann", seed(store, 0)) as conversation:
        conversation.append([NewMessage("assistant", "a", "long reasoning")] * 2)
        assert len(history.page(conversation, 5, max_characters=10).items) == 1


def test_questions_page_both_ways_and_around_a_number(store):
    session = seed(store, 60)
    with store.reading("ann", session) as conversation:
        latest = history.questions(conversation, 12)
        earlier = history.questions(conversation, 12, before=latest.older_cursor)
        later = history.questions(conversation, 12, after=earlier.newer_cursor)
        first = history.questions(conversation, 12, number=1)
    assert [q.number for q in earlier.items + latest.items] == list(range(7, 31))
    assert later == latest
    assert (first.items[0].preview, first.older_cursor) == ("m1", None)


def test_order_ignores_times(store):
    session = seed(store, 0)
    times = [datetime(year, 1, 1, tzinfo=UTC) for year in (2030, 1960, 1960)]
    with store.writing("ann", session) as conversation:
        conversation.append([NewMessage("user", str(n), created_at=t) for n, t in enumerate(times)])
        assert [m.created_at for m in history.page(conversation, 9).items] == times


def test_concurrent_writers_hide_nothing_from_a_cursor(store):
    session = seed(store, 1)
    with store.reading("ann", session) as conversation:
        seen = history.page(conversation, 1).items
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(write, store, session, f"w{n}") for n in range(40)]
        finished = False
        while not finished:
            finished = all(future.done() for future in writes)
            with store.reading("ann", session) as conversation:
                seen += history.page(conversation, 100, after=seen[-1].cursor).items
    assert [m.position for m in seen] == list(range(1, 42))


def test_a_cut_is_set_aside_and_every_version_comes_back(store):
    session = seed(store, 6)
    with store.writing("ann", session) as conversation:
        original = history.page(conversation, 10).items
        inner = cuts.truncate(conversation, original[4].id)
        assert cuts.unanswered(conversation) == inner
        [edit] = conversation.append([NewMessage("user", "edit")])
        assert history.one(conversation, edit).versions == (inner, edit)
        with pytest.raises(Conflict):
            history.page(conversation, 5, before=original[5].cursor)
        cuts.truncate(conversation, original[2].id)
        [other] = conversation.append([NewMessage("user", "other")])
        assert contents(conversation) == ["m1", "m2", "other"]
        assert cuts.restore(conversation, inner) == other  # Its parent comes back with it.
        assert contents(conversation) == [m.content for m in original]
        assert cuts.restore(conversation, inner) is None
        cuts.restore(conversation, edit)
        assert contents(conversation) == ["m1", "m2", "m3", "m4", "edit"]
        cuts.restore(conversation, other)
        assert contents(conversation) == ["m1", "m2", "other"]


def test_a_cut_keeps_the_running_reply_it_stopped(store):
    session = seed(store, 1)
    with store.writing("ann", session) as conversation:
        reply_id = running_replies.begin(conversation)
        running_replies.save(conversation.connection, {reply_id: [("text", "half")]})
        cuts.restore(conversation, cuts.truncate(conversation, conversation.tail().id))
        reply = history.one(conversation, reply_id)
    assert (reply.content, reply.status, reply.position) == ("half", "stopped", 2)


def test_another_user_finds_nothing(store):
    session = seed(store, 1)
    with pytest.raises(NotFound), store.reading("bob", session):
        pass


def test_the_database_files_are_private(tmp_path):
    with closing(Store(tmp_path / "chat.db")) as store:
        seed(store, 1)
        assert {stat.S_IMODE(os.stat(path).st_mode) for path in tmp_path.iterdir()} == {0o600}


def test_a_file_that_is_no_database_is_named_as_such(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be read as one" * 9)
    with pytest.raises(ChatError, match="not a database"):
        Store(tmp_path / "notes.txt")
