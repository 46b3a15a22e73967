"""The server with an OpenAI-compatible model behind it."""

import logging
import sys

import pytest

from steadychat import OpenAIResponder
from steadychat.testing import conversation
from tests.postgres import free_port
from tests.replies.mock_model import BREAK, HANG, MockModel, delta, refuses, says, streams
from tests.server.clients import eventually

KEY = "sk-hunter2hunter2"
FAILURES = {
    "error (500)": refuses(500, f"Bad key {KEY}"),
    "rate limit": refuses(429, "Slow down"),
    "refused the API key": refuses(401, f"Bad key {KEY}"),
    "length limit": says("Half", finish="length"),
    "broke during the reply": streams(delta("Half"), BREAK),
    "empty answer": says(),
}


def responder(mock):
    return OpenAIResponder("m", base_url=mock.url, api_key=KEY)


def test_each_failure_shows_as_what_it_is_and_never_with_the_key(launch, caplog):
    caplog.set_level(logging.DEBUG)
    with MockModel() as mock:
        _, api = launch(responder(mock))
        session = api.new()
        for reason, answer in FAILURES.items():
            mock.answers = [answer]
            api.say(session)
            reply = api.reply(session)
            assert (reply["status"], reason in reply["reason"]) == ("failed", True), reply
    shown = api.get(f"{api.address}/c/{session}").text + api.get(f"/sessions/{session}/export").text
    assert "hunter2" not in shown + caplog.text


@pytest.mark.parametrize(
    "pages",
    [
        {"/v1/models": {"data": [{"id": "m", "max_model_len": 2048}]}},
        {"/props": {"default_generation_settings": {"n_ctx": 2048}}},
        {"/api/ps": {"models": [{"name": "m:latest", "context_length": 2048}]}},
    ],
)
def test_the_budget_follows_the_server(launch, pages):
    with MockModel() as mock:
        mock.pages = pages
        _, api = launch(responder(mock))
        assert api.read("/context", session_id=api.new())["context_tokens"] == 1536


def test_an_overflow_is_tried_again_shorter_and_the_question_says_so(launch):
    with MockModel(refuses(400, "maximum context length is 4096"), says("A")) as mock:
        chat, api = launch(responder(mock))
        api.say(session := api.new(), "word " * 4000)
        assert api.reply(session)["status"] == "complete"
    assert chat.read(session).items[0].omitted > 10_000


def test_a_reply_does_not_queue_behind_a_summary(launch):
    with MockModel(streams(HANG)) as mock:
        _, api = launch(
            lambda turn: [str(mock.left.wait(20))] if mock.requests else ["A"],
            summarise=responder(mock),
            context_tokens=400,
        )
        api.say(session := api.new(), "word " * 400)
        eventually(lambda: mock.requests)
        api.say(session)
        assert api.reply(session)["content"] == "True"


def test_a_responder_that_exits_fails_only_its_reply_and_the_next_question_stands_alone(launch):
    turns = []
    _, api = launch(lambda turn: (turns.append(turn), sys.exit()))
    session = api.new()
    for question in ("Delete it", "Weather?"):
        api.say(session, question)
        assert "error on the server" in api.reply(session)["reason"]
    assert turns[1].messages[-1]["content"] == "Weather?"


def test_an_unreachable_model_is_named_and_the_question_kept(launch):
    address = f"http://127.0.0.1:{free_port()}"
    _, api = launch(OpenAIResponder("m", base_url=address))
    api.say(session := api.new())
    assert f"Could not reach the model server at {address}" in api.reply(session)["reason"]
    assert api.contents(session) == ["Q", ""]


def test_one_send_on_a_thousand_rounds_makes_five_calls(launch):
    with MockModel() as mock:
        chat, api = launch(responder(mock), summarise=responder(mock))
        session = chat.create(messages=conversation(1000)).id
        api.say(session)
        eventually(lambda: len(mock.requests) > 1 and not chat._services.replies._tasks)
    assert len(mock.requests) == 5
    assert api.read("/context", session_id=session)["calls_to_catch_up"] > 100


def test_a_summary_that_hangs_blocks_no_reply(launch):
    with MockModel(streams(HANG)) as mock:
        chat, api = launch(lambda turn: ["A"], summarise=responder(mock))
        session = chat.create(messages=conversation(20)).id
        for _ in range(2):
            api.say(session)
            assert api.reply(session)["status"] == "complete"
            eventually(lambda: mock.requests)


def test_catching_up_takes_the_calls_it_said_and_resumes_after_a_failure_or_restart(launch, db):
    def summarise(turn):
        calls.append(turn)
        if len(calls) == 3:
            raise OSError("hunter2")
        yield f"Summary {len(calls)}"

    calls, settings = [], {"db": db, "summarise": summarise, "context_tokens": 1000}
    chat, api = launch(lambda turn: [], **settings)
    session = chat.create(messages=[{"role": "user", "content": "x" * 500}] * 20).id
    seen = api.read("/context", session_id=session)
    needed = seen["calls_to_catch_up"]
    assert seen["uncovered"] == [1, seen["verbatim_from"]["position"] - 1]
    left = [api.done("/context/advance", session)["calls_to_catch_up"] for _ in range(2)]
    failed = api.do("/context/advance", session)
    assert (failed.status_code, failed.json()) == (424, {"detail": "The summariser failed."})

    _, api = launch(lambda turn: [], **settings)
    while left[-1]:
        left.append(api.done("/context/advance", session)["calls_to_catch_up"])
    seen = api.done("/context/advance", session)
    assert left == list(range(needed))[::-1]
    assert seen["summarised"] >= seen["verbatim_from"]["position"] - 1
    assert seen["uncovered"] is None
    assert "Summary" in api.read("/context", session_id=session, view="page")["markup"]["context"]
