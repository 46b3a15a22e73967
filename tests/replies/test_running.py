"""Running replies: what they may yield, who keeps them going, and when they count as dead."""

import asyncio
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from steadychat import ReplyError, Turn
from steadychat.memory.budget import Budget
from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.replies import heartbeat
from steadychat.replies.chunks import stream
from steadychat.replies.runner import Replies
from steadychat.store import history, running_replies
from tests.store.helpers import contents, seed


def test_a_responder_that_never_ends_is_cut_off_at_the_limit():
    async def drain():
        async for _, text in stream(lambda turn: itertools.repeat("x" * 999_999), Turn([], "", "")):
            sizes.append(len(text))

    sizes = []
    with pytest.raises(ReplyError, match="4,000,000 characters"):
        asyncio.run(drain())
    assert sum(sizes) == MAX_MESSAGE_CHARACTERS


def test_a_send_that_is_cancelled_in_mid_write_is_still_answered(store):
    async def scenario():
        replies = Replies(store, lambda turn: ["A"], Budget(1000, "", False), None, 1)
        sending = asyncio.create_task(replies.send("ann", session, "user", "Q", None))
        await asyncio.to_thread(changes.acquire)
        sending.cancel()
        await asyncio.wait([sending])
        cancelled.set()
        assert await asyncio.to_thread(changes.acquire, timeout=30)

    session, changes, cancelled = seed(store, 0), threading.Semaphore(0), threading.Event()
    store.on_change = lambda _: (changes.release(), cancelled.wait())
    asyncio.run(scenario())
    with store.reading("ann", session) as conversation:
        assert contents(conversation) == ["Q", "A"]


def test_only_a_reply_whose_beat_stands_still_is_ended(store):
    sessions, ids = [seed(store, 1) for _ in range(3)], []
    for session in sessions:
        with store.writing("ann", session) as conversation:
            ids.append(running_replies.begin(conversation))
            running_replies.save(conversation.connection, {ids[-1]: [("text", "Half")]})
    (_, beating, ours), missed = ids, {}
    for _ in range(heartbeat.MISSED_BEATS + 1):
        with store.transaction() as connection:
            assert len(running_replies.heartbeats(connection)) == 3
            running_replies.save(connection, {beating: []})
        missed = heartbeat.check(store, [ours], missed)
    with store.reading("ann", sessions[0]) as conversation:
        assert {beat.reply_id for beat in running_replies.heartbeats(conversation.connection)} == {
            beating,
            ours,
        }
        reply = history.page(conversation, 1).items[0]
    assert (reply.content, reply.status, reply.reason) == ("Half", "failed", heartbeat.INTERRUPTED)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_no_beat_is_missed_while_a_long_write_keeps_everyone_out(store, monkeypatch):
    @contextmanager
    def announced():
        waiting.set()
        with transaction() as connection:
            yield connection

    with store.writing("ann", seed(store, 1)) as conversation:
        running_replies.begin(conversation)
    missed, waiting, transaction = (
        heartbeat.check(store, [], {}),
        threading.Event(),
        store.transaction,
    )
    monkeypatch.setattr(store, "transaction", announced)
    with ThreadPoolExecutor(1) as pool, transaction():
        checking = pool.submit(heartbeat.check, store, [], missed)
        checking.add_done_callback(lambda _: waiting.set())
        waiting.wait()
        assert not checking.done()
