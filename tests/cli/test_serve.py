"""`steadychat serve` in one process."""

import signal
import socket
import sys
from contextlib import closing, suppress

import httpx
import psutil
import pytest
from click.testing import CliRunner

from steadychat.cli import main
from steadychat.core.connection import NOT_SIGNED_IN
from steadychat.replies.heartbeat import INTERRUPTED
from steadychat.store import Store, history, running_replies
from tests.replies.mock_model import DONE, Answer, delta
from tests.server.clients import close_code, eventually

RESTARTING = 1012


def refusal(tmp_path, *flags, **environment):
    arguments = ["serve", "--port=0", f"--db={tmp_path}/chat.db", *flags]
    result = CliRunner().invoke(main, arguments, env=environment, catch_exceptions=False)
    assert result.exit_code
    return result.stderr


def test_a_busy_port_is_named_before_any_database_is_made(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        said = refusal(tmp_path, f"--port={port}")
    assert f"127.0.0.1:{port}: Address already in use" in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--base-url=http://127.0.0.1:1/v1"], "needs --model"),
        (["--model=m"], "--base-url"),
        (["--model=m", "--base-url=ann:hunter2@127.0.0.1"], "must look like"),
        (["--context-tokens=0"], "no room"),
        (["--page-size=0"], "page size"),
        (["--window-max=5"], "twice the page size"),
        (["--workers=0"], "--workers"),
        (["--db=."], "cannot be opened"),
    ],
)
def test_a_bad_flag_gets_a_clear_error(tmp_path, flags, cause):
    said = refusal(tmp_path, *flags)
    assert (cause in said, "hunter2" in said) == (True, False)


def test_a_token_that_could_be_guessed_is_refused(tmp_path):
    assert "at least 16" in refusal(tmp_path, STEADYCHAT_TOKEN="secret")


def test_beyond_loopback_everything_needs_the_printed_token(start, tmp_path):
    server = start("--host=0.0.0.0", "--demo", f"--db={tmp_path}/chat.db")
    token, session = server.url.params["token"], server.url.path.removeprefix("/c/")
    browser = server.api(follow_redirects=True)
    for guess in ("", "雪", token[:-1]):
        assert "token" in browser.get(server.url, params={"token": guess}).text
        assert browser.get("/sessions", params={"token": guess}).status_code == 401
    assert close_code(browser.socket(session)) == NOT_SIGNED_IN

    page = browser.get(server.url)
    assert (page.status_code, page.url.path, page.url.query) == (200, server.url.path, b"")
    assert ("Demo responder" in page.text, token in page.text) == (True, False)
    cookie = page.history[0].headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie) == (True, True)
    assert browser.read("/sessions")["items"][0]["length"] == 2000
    assert server.api({"cookie": cookie.partition(";")[0]}).tab(session)
    assert server.api({"authorization": f"Bearer {token}"}).new()
    assert server.api().post("/sessions", params={"token": token}).status_code == 200


def test_kill_9_loses_nothing_that_was_acknowledged_or_saved(start, model, tmp_path):
    flags = f"--db={tmp_path}/chat.db", *model.flags
    server = start(*flags)
    session = (api := server.api()).new()
    model.ask(api, session).say("Half")
    with closing(Store(tmp_path / "chat.db")) as store:

        def saved():
            with store.reading("local", session) as opened:
                return running_replies.chunks(opened, running_replies.running(opened))

        eventually(saved)
    api.say(session, "A note", role="assistant")
    server.kill()

    api = start(*flags).api()
    tab = api.tab(session).shows("Half").settles(3)
    assert api.contents(session) == ["Q", "A note", "Half"]
    assert api.items(session)[-1]["reason"] == INTERRUPTED
    assert "retry" in [button.attributes["data-action"] for button in tab.bubbles[0].all("button")]
    assert api.say(session)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit a running process.")
def test_a_full_disk_is_named_and_fails_the_health_check_until_there_is_room(start, tmp_path):
    server = start(f"--db={tmp_path}/chat.db")
    session = (api := server.api()).new()
    health, usual = f"{server.address}/health", server.process.rlimit(psutil.RLIMIT_FSIZE)
    server.process.rlimit(psutil.RLIMIT_FSIZE, (500_000, usual[1]))
    for status, refused in (
        (507, api.post("/import", content=b" " * 1_000_000)),
        (507, api.do("/messages", session, content="x " * 500_000, role="assistant")),
        (503, api.get(health)),
    ):
        assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (status, True)
    assert api.contents(session) == []
    server.process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert api.get(health).status_code == 200


STUCK = """
import time
from steadychat import cli, demo
from steadychat.cli import shutdown

async def respond(turn):
    print("Stuck", flush=True)
    time.sleep(1000)
    yield ""

demo.respond, shutdown.DEADLINE_SECONDS = respond, 0.1
cli.main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_server_whose_event_loop_is_stuck(start, tmp_path, number):
    server = start(f"--db={tmp_path}/chat.db", program=[sys.executable, "-c", STUCK])
    session = (api := server.api()).new()
    with suppress(httpx.ReadTimeout):
        api.post("/messages", json={"session_id": session, "content": "Q"}, timeout=0.5)
    assert server.process.stdout.readline() == "Stuck\n"
    server.process.send_signal(number)
    assert "work that is stuck" in server.output()


def test_a_request_that_outlasts_the_shutdown_is_told_why(start, tmp_path):
    hasty = "from steadychat.cli import main, shutdown; shutdown.REQUEST_SECONDS = 0; main()"
    server = start(f"--db={tmp_path}/chat.db", program=[sys.executable, "-c", hasty])
    with socket.create_connection(("127.0.0.1", server.url.port)) as upload:
        upload.sendall(
            b"POST /api/v1/chat/import HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Length: 9\r\nExpect: 100-continue\r\n\r\n"
        )
        assert b"100 Continue" in upload.recv(1000)
        server.process.terminate()
        with upload.makefile() as answer:
            assert "The server is stopping" in answer.read()


def test_ctrl_c_lets_a_reply_finish_and_shows_no_secret(start, model, postgres, monkeypatch):
    db, token = postgres.new_database(), "a-token-set-by-hand"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hunter2")
    monkeypatch.setenv("STEADYCHAT_TOKEN", token)
    server = start("--db", db.replace("postgres@", "postgres:hunter2@"), *model.flags)
    assert server.api().get("/sessions").status_code == 401
    api = server.api({"authorization": f"token {token}", "x-forwarded-for": "192.0.2.1"})
    tab = api.tab(session := api.new())
    script = model.ask(api, session)
    assert model.requests[0].headers["authorization"] == "Bearer sk-hunter2"
    page = api.get(f"{server.address}/c/{session}").text

    server.process.send_signal(signal.SIGINT)
    assert close_code(tab.socket) == RESTARTING
    script.say("Whole")
    script.finish()
    output = server.output()
    assert (server.process.returncode, output, "hunter2" in output + page) == (
        0,
        server.printed,
        False,
    )
    with closing(Store(db)) as store, store.reading("local", session) as opened:
        assert history.page(opened, 1).items[0].status == "complete"


def test_several_models_give_a_choice_and_serve_takes_uploads(start, model, tmp_path):
    server = start(f"--db={tmp_path}/chat.db", *model.flags, "--model=deep", "--language=de")
    session = (api := server.api()).new()
    assert '<html lang="de"' in api.get(f"{server.address}/c/{session}").text
    upload = api.post("/files", params={"session_id": session, "name": "a.txt"}, content=b"A")
    model.answers = [Answer([delta("Hi"), delta(finish="stop"), DONE])]
    api.say(session, model="deep", files=[upload.json()["id"]])
    assert (api.reply(session)["model"], model.requests[0].body["model"]) == ("deep", "deep")
