"""`Chat` inside a team's own app."""

import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.routing import Mount

from steadychat import Chat, ChatError, Conflict, NotFound, Status
from steadychat.replies import heartbeat, runner
from steadychat.replies.heartbeat import INTERRUPTED
from steadychat.store import Store, running_replies
from steadychat.testing import SteppedResponder, conversation, serve
from tests.server.clients import Api, eventually


def in_fastapi(chat):
    app = FastAPI()
    app.mount("/team/chat", chat)
    return app


def in_starlette(chat):
    return Starlette(routes=[Mount("/team", routes=[Mount("/chat", chat)])])


def plain(turn):
    yield Status("Thinking")
    yield "Hello, "
    yield turn.user


async def asynchronous(turn):
    for chunk in plain(turn):
        yield chunk


@pytest.mark.parametrize(("host", "respond"), [(in_fastapi, plain), (in_starlette, asynchronous)])
def test_a_mounted_chat_works_with_no_lifespan(launch, host, respond):
    chat, api = launch(respond, host, "/team/chat")
    page = api.get(api.address, follow_redirects=True)
    session = page.url.path.removeprefix("/team/chat/c/")
    tab = api.tab(session)
    api.say(session)
    assert tab.settles(2).bubbles[1].children[-2].text.strip() == "Hello, local"
    assert (
        api.get(page.url.join(chat._services.assets.python["en"] + "boot.json")).status_code == 200
    )
    assert api.get(f"{api.address}/health").json() == {"status": "ok"}


def test_a_mounted_chat_ends_the_reply_of_a_dead_process_before_any_request(
    launch, tmp_path, monkeypatch
):
    monkeypatch.setattr(heartbeat, "MISSED_BEATS", 1)
    chat, _ = launch(plain, in_fastapi, "/team/chat")
    session = chat.create(messages=[{"role": "user", "content": "Q"}]).id
    with closing(Store(tmp_path / "chat.db")) as store, store.writing("local", session) as opened:
        running_replies.save(opened.connection, {running_replies.begin(opened): [("text", "Half")]})
    eventually(lambda: len(chat.read(session).items) == 2)
    reply = chat.read(session).items[-1]
    assert (reply.content, reply.reason) == ("Half", INTERRUPTED)


FORK = """
import os, sys, time, psutil, steadychat
chat = steadychat.Chat(lambda turn: [], sys.argv[1])
def connected():
    return any(file.path == sys.argv[1] for file in psutil.Process().open_files())
while not connected():
    time.sleep(0.01)
if not os.fork():
    os._exit(connected())
assert os.wait()[1] == 0
while not connected():
    time.sleep(0.01)
"""


def test_a_server_that_forks_hands_its_workers_no_connection_and_goes_on_watching(tmp_path):
    subprocess.run([sys.executable, "-c", FORK, tmp_path / "chat.db"], check=True, timeout=60)


def test_a_sync_responder_blocks_nobody_keeps_one_thread_and_is_closed_on_stop(launch):
    threads, release, closed = set(), threading.Event(), threading.Event()

    def respond(turn):
        try:
            while True:
                threads.add(threading.current_thread())
                yield "Half"
                release.wait()
        finally:
            threads.add(threading.current_thread())
            closed.set()

    _, api = launch(respond)
    tab = api.tab(session := api.new())
    api.say(session)
    tab.shows("Half")
    api.done("/stop", session)
    release.set()
    eventually(closed.is_set)
    assert (api.contents(session), len(threads)) == (["Q", "Half"], 1)


def test_a_sync_responder_that_raises_is_logged_and_not_shown(launch, caplog):
    def respond(turn):
        yield "Half"
        raise OSError("hunter2")

    _, api = launch(respond)
    api.say(session := api.new())
    reply = api.reply(session)
    assert (reply["status"], reply["content"]) == ("failed", "Half")
    assert ("hunter2" in str(reply), "hunter2" in caplog.text) == (False, True)


def test_the_responder_is_never_asked_to_summarise(site, api, user, model):
    session = site.chat.create(messages=conversation(40), user=user).id
    api.say(session)
    model.send("A")
    model.finish()
    api.reply(session)
    assert api.do("/context/advance", session).status_code == 409
    seen = api.read("/context", session_id=session)
    assert (seen["summarising"], seen["calls_to_catch_up"], seen["uncovered"][0]) == (False, 0, 1)
    assert [turn.messages[-1]["content"] for turn in model.turns] == ["Q"]


APPEND = """
import sys, steadychat
db, session, user = sys.argv[1:]
steadychat.Chat(lambda turn: [], db).append(session, "Far", user=user)
"""


def test_writes_from_another_thread_and_another_process_are_seen_live(site, api, user, session):
    tab = api.tab(session)
    site.chat.append(session, "Near", user=user)
    tab.settles(1)
    subprocess.run([sys.executable, "-c", APPEND, site.db, session, user], check=True)
    assert [bubble.children[-2].text.strip() for bubble in tab.settles(2).bubbles] == [
        "Near",
        "Far",
    ]


def test_the_teams_code_lists_reads_and_appends_as_one_user(site, api, user, seed):
    chat, session = site.chat, seed(3)
    assert [c.id for c in chat.conversations(user=user).items] == [session]
    latest = chat.read(session, user=user, limit=2)
    assert [m.content for m in chat.read(session, user=user, before=latest.older_cursor).items] == [
        "m1"
    ]
    assert len({chat.append(session, "A", user=user, client_id="one").id for _ in range(2)}) == 1
    api.say(session)
    for error, arguments in [
        (NotFound, {"user": "other"}),
        (Conflict, {"role": "user"}),
        (ChatError, {"role": "system"}),
        (ChatError, {"content": " "}),
    ]:
        with pytest.raises(error):
            chat.append(session, **{"content": "A", "user": user, **arguments})


@pytest.mark.parametrize(
    "host", [lambda chat: chat, lambda chat: Starlette(routes=[Mount("", chat)])]
)
def test_a_reply_that_outlasts_the_server_keeps_its_text(tmp_path, monkeypatch, host):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0)
    model = SteppedResponder()
    with closing(Chat(model, tmp_path / "chat.db")) as chat:
        with ExitStack() as stack:
            api = stack.enter_context(Api(stack.enter_context(serve(host(chat)))))
            tab = api.tab(session := api.new())
            api.say(session)
            model.send("Half")
            tab.shows("Half")
        reply = chat.read(session).items[-1]
    assert (reply.content, reply.status, reply.reason) == ("Half", "failed", INTERRUPTED)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"context_tokens": 100}, "no room"),
        ({"window_max": 15}, "twice the page size"),
        ({"page_size": "10"}, "`page_size` cannot be '10'"),
        ({"identify": "ann"}, "`identify` cannot be"),
        ({"origins": "https://friend.example"}, "`origins` cannot be"),
        ({"theme": {"--ink": 0}}, "`theme` cannot be"),
        ({"login_url": "/in"}, "needs `identify`"),
        ({"login_url": "javascript:1", "identify": str}, "starts with /"),
        ({"max_replies": 0}, "at least 1"),
        ({"origins": ["friend.example"]}, "An origin looks like"),
        ({"theme": {"--ink": "red}</style>"}}, "plain values"),
        ({"strings": {"nope": ""}}, "No such interface string"),
    ],
)
def test_a_bad_setting_is_named_before_any_file_is_made(tmp_path, settings, cause):
    with pytest.raises(ValueError, match=cause):
        Chat(plain, tmp_path / "chat.db", **settings)
    assert list(tmp_path.iterdir()) == []
