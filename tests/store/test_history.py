import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from steadychat.model import ChatError, Conflict, NewMessage, NotFound
from steadychat.store import Store, conversations, cuts, drafts, history, passages, schema
from steadychat.store.search import index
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
        draft = drafts.begin(conversation)
        drafts.save(conversation.connection, {draft: [("text", "half")]})
        cuts.restore(conversation, cuts.truncate(conversation, conversation.tail().id))
        reply = history.one(conversation, draft)
    assert (reply.content, reply.status, reply.position) == ("half", "stopped", 2)


def test_deleting_a_conversation_leaves_nothing(store):
    session = seed(store, 4)
    with store.writing("ann", session) as conversation:
        passages.save_summary(conversation, next(passages.walk(conversation)), 10, "summary")
        cuts.truncate(conversation, conversation.tail().id)
        drafts.save(conversation.connection, {drafts.begin(conversation): [("text", "half")]})
        conversations.delete(conversation)
    with store.snapshot() as connection:
        for table in {*schema.metadata.sorted_tables, index.table} - {
            schema.version,
            schema.list_versions,
        }:
            assert connection.execute(sa.select(table)).all() == [], table.name


def test_another_user_finds_nothing(store):
    session = seed(store, 1)
    with pytest.raises(NotFound), store.reading("bob", session):
        pass


def test_migrations_make_the_schema_even_when_run_at_once(db):
    with ThreadPoolExecutor(3) as pool:
        stores = list(pool.map(Store, [db] * 3))
    with stores[0].snapshot() as connection:
        ours = {"include_name": lambda name, kind, _: kind != "table" or name in TABLES}
        context = MigrationContext.configure(connection, opts=ours)
        assert compare_metadata(context, schema.metadata) == []
    for store in stores:
        store.close()


TABLES = schema.metadata.tables


def test_a_database_from_a_newer_release_is_refused(store, db):
    with store.transaction() as connection:
        connection.execute(sa.text("UPDATE steadychat_version SET version_num = '9999'"))
    with pytest.raises(ChatError, match="newer steadychat"):
        Store(db)


def test_the_database_files_are_private(tmp_path):
    with closing(Store(tmp_path / "chat.db")) as store:
        seed(store, 1)
        assert {stat.S_IMODE(os.stat(path).st_mode) for path in tmp_path.iterdir()} == {0o600}


def test_a_file_that_is_no_database_is_named_as_such(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be read as one" * 9)
    with pytest.raises(ChatError, match="not a database"):
        Store(tmp_path / "notes.txt")
