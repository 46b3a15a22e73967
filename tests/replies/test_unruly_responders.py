"""Responders that cancel themselves, block, or say too much harm only their own reply."""

import asyncio
import signal
import sys
import threading
from contextlib import ExitStack, closing

import pytest

from steadychat import Chat, ReplyError, Status
from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.replies.chunks import MAX_LINE_CHARACTERS
from steadychat.replies.heartbeat import INTERRUPTED
from steadychat.testing import serve
from steadychat.testing.waiting import TIMEOUT
from tests.cli.conftest import Server
from tests.server.clients import Api

BLOCKED = """
import threading
from steadychat import cli, demo
from steadychat.replies import runner

def respond(turn):
    yield "Half"
    print("Blocked", flush=True)
    threading.Event().wait()

demo.respond, runner.GRACE_SECONDS = respond, 0
cli.main()
"""


@pytest.fixture
def ask(tmp_path):
    with ExitStack() as stack:

        def ask(respond):
            chat = stack.enter_context(closing(Chat(respond, tmp_path / "chat.db")))
            api = stack.enter_context(Api(stack.enter_context(serve(chat))))
            api.say(session := api.new())
            return api, session

        yield ask


async def awaits_a_cancelled_task(turn):
    yield "Half"
    task = asyncio.create_task(asyncio.Event().wait())
    task.cancel()
    await task


def raises_in_its_thread(turn):
    yield "Half"
    raise asyncio.CancelledError


@pytest.mark.parametrize("respond", [awaits_a_cancelled_task, raises_in_its_thread])
def test_a_responders_own_cancellation_is_its_failure_and_not_the_servers_end(ask, respond, caplog):
    api, session = ask(respond)
    reply = api.reply(session)
    assert (reply["content"], reply["status"]) == ("Half", "failed")
    assert reply["reason"] == "The reply failed because of an error on the server."
    assert "CancelledError" in caplog.text


def test_a_function_that_blocks_before_it_returns_its_iterator_holds_up_nobody(ask):
    def respond(turn):
        entered.set()
        return ["Released" if released.wait(TIMEOUT / 3) else "Nobody could release me"]

    entered, released = threading.Event(), threading.Event()
    api, session = ask(respond)
    assert entered.wait(TIMEOUT)
    assert api.contents(session) == ["Q"]
    released.set()
    assert api.reply(session)["content"] == "Released"


def test_ctrl_c_ends_a_server_whose_responder_is_blocked_and_keeps_its_text(tmp_path):
    with ExitStack() as stack:
        server = Server(stack, [f"--db={tmp_path}/chat.db"], [sys.executable, "-c", BLOCKED])
        api = server.api()
        api.say(session := api.new())
        assert server.process.stdout.readline() == "Blocked\n"
        server.process.send_signal(signal.SIGINT)
        assert (server.output(), server.process.returncode) == (server.printed, 0)
    with closing(Chat(iter, tmp_path / "chat.db")) as chat:
        reply = chat.read(session).items[-1]
    assert (reply.content, reply.reason) == ("Half", INTERRUPTED)


def test_a_long_reason_is_cut_short(ask):
    def respond(turn):
        raise ReplyError("Because " + "x" * 1_000_000)

    api, session = ask(respond)
    reason = api.reply(session)["reason"]
    assert (reason[:9], reason[-1], len(reason)) == ("Because x", "…", MAX_LINE_CHARACTERS)


def test_statuses_do_not_count_towards_the_message_limit(ask):
    def respond(turn):
        yield from [Status("x" * 1000)] * 10
        yield "a " * (MAX_MESSAGE_CHARACTERS // 2 - 500)

    api, session = ask(respond)
    assert api.reply(session)["status"] == "complete"
