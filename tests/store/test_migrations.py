"""`released/` holds the same conversations in both databases, as commit 80ec045 wrote them."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from steadychat.model import ChatError
from steadychat.store import (
    Store,
    conversations,
    cuts,
    engine,
    hidden,
    history,
    running_replies,
    schema,
    summaries,
)
from steadychat.store.search.hits import Search
from steadychat.store.search.query import Query
from tests.store.helpers import contents, seed, tables_with_rows

RELEASED = Path(__file__).with_name("released")
HOST_TABLES = ["messages", "conversations", "search", "alembic_version"]
NAMES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'",
    "postgresql": "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace UNION"
    " SELECT conname FROM pg_constraint WHERE connamespace = 'public'::regnamespace"
    " AND contype <> 'n'",
}


@contextmanager
def host(db):
    """A transaction of another program."""
    _, writer = engine.connect(db)
    with writer.begin() as connection:
        yield connection
    writer.dispose()


def names(db):
    with host(db) as connection:
        return set(connection.scalars(sa.text(NAMES[connection.dialect.name])))


@pytest.fixture
def released(db, backend):
    if backend == "sqlite":
        Path(db).write_bytes(gzip.decompress((RELEASED / "sqlite.db.gz").read_bytes()))
    else:
        with host(db) as connection:
            connection.exec_driver_sql((RELEASED / "postgresql.sql").read_text(encoding="utf-8"))
    return db


def test_a_released_database_opens_whole(released, caplog):
    with closing(Store(released)) as store, store.writing("ann", "a1") as conversation:
        connection = conversation.connection
        first, answer, edit = history.page(conversation, 10).items
        assert history.sent_as(conversation, "first") == first
        assert (answer.content, answer.reasoning) == ("I don't know. 北京大学", "Let me think.")
        assert history.page(conversation, 10, max_characters=30).items == [edit]
        summary = summaries.newest(conversation)
        assert (summary.text, summary.whole_messages) == ("A key is lost.", 2)
        assert [c.id for c in conversations.listing(connection, "ann", 9).items] == ["a2", "a1"]
        assert conversations.listing(connection, "ann", 9, title="CAFE").items[0].id == "a1"

        reply = history.one(conversation, running_replies.stop(conversation))
        assert (reply.content, reply.reasoning) == ("Half a reply", "Hm.")
        cuts.restore(conversation, edit.versions[0])
        assert contents(conversation)[2:] == ["Look again.", "Under the mat"]
        assert history.page(conversation, 1).items[0].reason == "The model broke off."
        for owner, text in [("ann", "dont"), ("ann", '"the mat"'), ("ann", "北京"), ("bob", "key")]:
            assert Search(connection, owner, Query(text)).count.messages == 1
    assert "6 of 6 messages indexed" in caplog.text


def test_an_upgraded_database_still_deletes_all_that_belongs_to_a_conversation(released):
    with closing(Store(released)) as store:
        for owner, session in [
            ("ann", "a1"),
            ("ann", "a2"),
            ("bob", "b1"),
            ("ann", seed(store, 2)),
        ]:
            with store.writing(owner, session) as conversation:
                hidden.hide(conversation)
            hidden.purge(store, session)
        assert tables_with_rows(store) == set()


def test_workers_that_start_together_upgrade_to_what_a_new_database_has(
    released, backend, tmp_path, request
):
    new = str(tmp_path / "new.db")
    if backend == "postgresql":
        new = request.getfixturevalue("postgres").new_database()
    with ThreadPoolExecutor(6) as pool:
        for store in pool.map(Store, [released, new] * 3):
            store.close()
    assert names(released) == names(new)
    assert all(name.startswith("steadychat_") for name in names(new))
    ours = {"include_name": lambda name, kind, _: kind != "table" or "_search" not in name}
    with host(released) as connection:
        context = MigrationContext.configure(connection, opts=ours)
        assert compare_metadata(context, schema.metadata) == []


def test_a_hosts_tables_are_left_alone_and_its_alembic_leaves_ours(db):
    theirs = sa.MetaData()
    tables = [
        sa.Table(n, theirs, sa.Column("pk", sa.Integer, primary_key=True)) for n in HOST_TABLES
    ]
    with host(db) as connection:
        theirs.create_all(connection)
        for table in tables:
            connection.execute(sa.insert(table).values(pk=7))
    with closing(Store(db)) as store:
        seed(store, 2)

    def include_name(name, type_, parent_names):  # As in docs/database.md.
        return not (type_ == "table" and name.startswith("steadychat_"))

    with host(db) as connection:
        assert [connection.execute(sa.select(table)).all() for table in tables] == [[(7,)]] * 4
        context = MigrationContext.configure(connection, opts={"include_name": include_name})
        assert compare_metadata(context, theirs) == []


def test_a_database_from_a_newer_release_is_refused(store, db):
    with store.transaction() as connection:
        connection.execute(sa.update(schema.version).values(version_num="9999"))
    with pytest.raises(ChatError, match="newer steadychat"):
        Store(db)
