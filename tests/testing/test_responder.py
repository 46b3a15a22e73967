import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import pytest

from steadychat.replies.responder import ReplyError, Status, Turn
from steadychat.testing import SteppedResponder

TURN = Turn([{"role": "user", "content": "Hello"}], "local", "1")


@pytest.fixture
def in_thread():
    with ThreadPoolExecutor() as pool:
        yield lambda coroutine: pool.submit(asyncio.run, coroutine)


async def relay(responder, heard):
    async for chunk in responder(TURN):
        heard.put(chunk)


def test_a_reply_advances_only_as_the_test_steps_it(in_thread):
    responder, heard = SteppedResponder(), Queue()
    reply = in_thread(relay(responder, heard))
    responder.send(Status("Thinking"), "One")
    assert [heard.get(), heard.get()] == [Status("Thinking"), "One"]
    assert responder.running
    assert not reply.done()
    responder.finish()
    reply.result()
    assert not responder.running
    assert responder.turns == [TURN]


def test_a_reply_fails_with_its_reason(in_thread):
    responder = SteppedResponder()
    reply = in_thread(relay(responder, Queue()))
    responder.fail("Out of ink")
    with pytest.raises(ReplyError, match="Out of ink"):
        reply.result()


def test_a_stopped_reply_takes_no_more_steps(in_thread):
    responder = SteppedResponder()

    async def stop_it():
        task = asyncio.create_task(relay(responder, Queue()))
        await asyncio.to_thread(responder.wait)
        task.cancel()

    in_thread(stop_it()).result()
    with pytest.raises(TimeoutError, match="for a reply to start"):
        responder.wait(timeout=0)
