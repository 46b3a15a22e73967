"""A long import takes many transactions, and is still all or nothing."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from steadychat.store import archive, conversations, hidden, schema
from steadychat.store.search.hits import Search
from steadychat.store.search.query import Query
from steadychat.transfer import Imported
from tests.transfer.helpers import Desk, gpt_chat

LONG = ["Q", "A", *(f"tide {n}" for n in range(8))]


@pytest.fixture(autouse=True)
def two_messages_a_transaction(monkeypatch):
    monkeypatch.setattr(hidden, "BATCH_MESSAGES", 2)
    monkeypatch.setattr(archive, "TRANSACTION_SECONDS", 0)


def seen(desk):
    """Every way in which the owner could notice an import."""
    with desk.store.snapshot() as connection:
        listed = conversations.listing(connection, desk.owner, 9).items
        hits = Search(connection, desk.owner, Query("tide")).page(9).items
        return (
            listed,
            hits,
            conversations.versions(connection, [desk.owner]),
            listed and desk.export(),
        )


def rows(desk):
    with desk.store.snapshot() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(schema.messages))


@pytest.mark.parametrize("here", [[], ["Q", "A"], ["Q", "Other"]])
def test_nothing_shows_until_all_does_and_a_crash_leaves_nothing(desk, here, monkeypatch):
    if here:
        desk.one(gpt_chat(*here))
    before, events = seen(desk), desk.events(gpt_chat(*LONG))
    for _ in range(3):
        next(events)
        assert seen(desk) == before
    events.close()  # As in a crash, nothing is cleared away.
    assert rows(desk) > len(here)
    monkeypatch.setattr(archive, "STALE_AFTER", timedelta(0))
    assert desk.texts(gpt_chat(*LONG)) == LONG
    assert rows(desk) == len({*LONG, *here})


def test_a_send_to_the_same_conversation_goes_through_and_stays_in_view(desk):
    desk.one(gpt_chat("Q", "A"))
    events = desk.events(gpt_chat(*LONG))
    next(events)
    desk.say("Mine")
    [imported] = [event for event in events if isinstance(event, Imported)]
    assert (imported.set_aside, desk.texts(), rows(desk)) == (8, ["Q", "A", "Mine"], 11)
    desk.restore(desk.messages()[2].versions[1])
    assert desk.texts() == LONG


def test_a_second_import_of_it_waits_for_the_first(desk):
    first, second = desk.events(gpt_chat(*LONG)), Desk(desk.store).events(gpt_chat(*LONG))
    next(first), next(second), next(first), next(second)
    assert [list(events)[-1].added for events in (first, second)] == [10, 0]
    assert rows(desk) == 10
