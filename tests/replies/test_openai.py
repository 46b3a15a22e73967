import asyncio
import json
import logging
import socket
import subprocess
import sys
import traceback
from base64 import b64encode
from contextlib import aclosing

import pytest

from steadychat.replies.openai import OpenAIResponder
from steadychat.replies.responder import Reasoning, ReplyError, Turn, WasReasoning
from tests.replies.mock_model import (
    BREAK,
    DONE,
    HANG,
    Answer,
    MockModel,
    delta,
    refuses,
    says,
    streams,
)

KEY = "sk-test-Zq81mVx04LpTw7Rk"
STOP = delta(finish="stop")
USAGE = {"prompt_tokens": 9}
TURN = Turn(
    [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}], "u", "s"
)


@pytest.fixture(autouse=True)
def no_ambient_server(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def run(responder, turn=TURN):
    """The chunks, and the ReplyError or None. Each call has an event loop of its own."""

    async def read():
        chunks = []
        try:
            async for chunk in responder(turn):
                chunks.append(chunk)
        except ReplyError as error:
            return chunks, error
        return chunks, None

    return asyncio.run(read())


def ask(*answers, turn=TURN, **options):
    with MockModel(*answers) as model:
        return *run(OpenAIResponder("m", base_url=model.url, **options), turn), model.requests


def test_the_library_is_not_imported_until_a_reply_needs_it():
    code = (
        "import sys; from steadychat.replies.openai import OpenAIResponder;"
        "OpenAIResponder('m', api_key='k'); print('openai' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_request_carries_the_context_and_options_and_needs_no_key():
    *_, [request] = ask(says("Hi"), top_k=4, extra_body={"a": 1}, extra_headers={"X-Title": "t"})
    assert request.path == "/v1/chat/completions"
    assert request.body == {
        "model": "m",
        "messages": TURN.messages,
        "stream": True,
        "stream_options": {"include_usage": True},
        "top_k": 4,
        "a": 1,
    }
    assert (request.headers["x-title"], request.headers["authorization"]) == ("t", None)


def test_environment_names_the_server_and_key(monkeypatch):
    with MockModel(says("Hi")) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
        assert run(OpenAIResponder("m")) == (["Hi"], None)
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "--base-url"),
        ({"base_url": "localhost:11434"}, "must look like"),
        ({"base_url": "http://me:[secret]@localhost/v1"}, "must look like"),
        ({"api_key": "secret\nkey"}, "not printable"),
    ],
)
def test_unusable_settings_are_refused_without_being_quoted(settings, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        OpenAIResponder("m", **settings)
    assert "secret" not in str(caught.value)


STREAMS = {
    "openai": [delta(""), delta("Hi") | {"usage": None}, STOP, {"choices": [], "usage": USAGE}],
    "azure": [{"choices": [], "id": ""}, delta("Hi"), STOP, {"choices": [{"finish_reason": None}]}],
    "llama.cpp": [
        delta(None, role="assistant"),
        b": ping\n\n",
        delta("Hi"),
        STOP | {"usage": USAGE},
    ],
    "openrouter": [
        b": OPENROUTER PROCESSING\n\n",
        delta("Hi"),
        STOP,
        STOP | {"usage": USAGE},
        DONE,
    ],
    "empty events": [b"data:\n\n", b"event: ping\n\n", b"id: 1\n\n\n", delta("Hi"), STOP, DONE],
    "an engine's own finish reason": [delta("Hi", finish="eos"), DONE],
    "broken after the finish": [delta("Hi"), STOP, BREAK],
    "left open after the end": [delta("Hi"), STOP, DONE, HANG],
}


@pytest.mark.parametrize("name", STREAMS)
def test_odd_chunks_still_make_a_whole_reply(name):
    assert ask(streams(*STREAMS[name]))[:2] == (["Hi"], None)


def test_reads_may_split_lines_and_characters_anywhere():
    text = "你\u2028好\x85🙂"
    wire = f"data:{json.dumps(delta(text, 'stop'), ensure_ascii=False)}\r\n\r\n".encode()
    assert ask(streams(*(bytes([byte]) for byte in wire)))[:2] == ([text], None)


@pytest.mark.parametrize(
    "thought",
    [
        delta("", reasoning="Hm"),
        delta(reasoning_content="Hm"),
        delta(reasoning="Hm", reasoning_content="Hm", reasoning_details=[{"text": "Hm"}]),
        delta(reasoning_details=[{"summary": "Hm"}, {"data": "encrypted"}]),
        delta("<think>Hm</think>"),
        delta([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]),
        delta("<think>Hm</think>", reasoning_content="Hm"),
    ],
)
def test_reasoning_comes_once_however_it_is_sent(thought):
    assert ask(streams(thought, delta("Hi"), STOP))[:2] == ([Reasoning("Hm"), "Hi"], None)


def test_text_before_a_lone_closer_was_reasoning():
    assert ask(says("Hm.", "</thi", "nk>\n", "Hi"))[:2] == (["Hm.", WasReasoning(), "Hi"], None)


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ([delta(finish="length"), delta(), DONE], "length limit"),
        ([delta(finish="content_filter"), DONE], "content filter"),
        ([STOP, delta(finish="content_filter"), DONE], "content filter"),
        ([delta(finish="insufficient_system_resource")], "capacity"),
        ([delta(finish="content_filter: RECITATION")], "content filter"),
        ([delta(finish="model_length")], "length limit"),
        ([delta(finish="novel")], "novel"),
        ([delta(finish="tool_calls")], "tool"),
        ([delta("")], "before it was finished"),
        ([DONE], "before it was finished"),
        ([BREAK], "broke during the reply"),
        ([b"data: {oops\n\n"], "could not be read"),
        ([delta(7)], "content is not text"),
        ([{"error": {"message": "GPU fell over"}}, DONE], "GPU fell over"),
        ([STOP, {"error": "GPU fell over"}], "GPU fell over"),
        ([{"object": "error", "message": "GPU fell over"}], "GPU fell over"),
        ([delta(finish="error") | {"error": {"code": 429, "message": "Busy"}}], "rate limit"),
        ([b'error: {"message": "context size exceeded"}\n\n', DONE], "--context-tokens"),
    ],
)
def test_a_bad_ending_keeps_the_text_names_the_cause_and_is_not_retried(ending, reason):
    chunks, error, requests = ask(streams(delta("So far <"), *ending))
    assert ("".join(chunks), len(requests)) == ("So far <", 1)
    assert reason in str(error)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (says(), "empty answer"),
        (says(" \n"), "empty answer"),
        (says("<think>Hm</think>"), "empty answer"),
        (says("Hm.</think>\n"), "empty answer"),
        (says("<think>Hm", finish="length"), "while thinking"),
        (streams(b'[{"error": {"message": "No GPU"}}]'), "It said: No GPU"),
        (refuses(400, "Provider error", metadata={"raw": "No GPU"}), "It said: No GPU"),
        (streams(b"<html>Welcome</html>"), "--base-url"),
    ],
)
def test_a_stream_with_no_answer_fails(answer, reason):
    assert reason in str(ask(answer)[1])


def test_a_refusal_is_shown_but_is_no_answer():
    chunks, error, _ = ask(streams(delta(refusal="I can't."), STOP))
    assert (chunks, str(error)) == (["I can't."], "The model declined to answer.")


@pytest.mark.parametrize(
    ("answer", "reason", "attempts"),
    [
        (refuses(429, "Slow down", code="rate_limit_exceeded"), "rate limit", 3),
        (refuses(429, "Check your plan", type="insufficient_quota"), "out of credit", 1),
        (refuses(402, "Pay"), "out of credit", 1),
        (refuses(401, "No"), "OPENAI_API_KEY", 1),
        (refuses(404, "No such model"), "--model", 1),
        (refuses(400, "Too much", code="context_length_exceeded"), "--context-tokens", 1),
        (refuses(500, "Too much", type="exceed_context_size_error"), "--context-tokens", 1),
        (Answer([b'{"message": "maximum context length"}'], 400), "--context-tokens", 1),
        (refuses(503, "Queue full " * 999), "(503). It said: Queue full", 3),
        (Answer([b"<html>Bad</html>"], 502, {"retry-after": "0.001"}), "error (502).", 3),
        (Answer([b"Later"], 429, {"retry-after": "3600"}), "rate limit", 1),
    ],
)
def test_an_http_error_is_explained_and_retried_only_if_it_can_pass(answer, reason, attempts):
    _, error, requests = ask(answer)
    assert reason in str(error)
    assert len(str(error)) < 350
    assert "<html>" not in str(error)
    assert len(requests) == attempts


def test_a_passing_error_is_not_seen():
    assert ask(refuses(503, "Busy"), says("Hi"))[:2] == (["Hi"], None)


def test_an_unreachable_server_is_named_without_its_login():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        _, error = run(OpenAIResponder("m", base_url=f"http://me:{KEY}@{host}/v1"))
    assert str(error).startswith(f"Could not reach the model server at http://{host}: ")


def test_a_wait_says_what_for_and_how_long():
    async def first():
        async with aclosing(OpenAIResponder("m", model.url)(TURN)) as chunks:
            return (await anext(chunks)).text

    with MockModel(Answer([b"Later"], 429, {"retry-after": "100"})) as model:
        assert asyncio.run(first()).endswith("rate limit was reached. Trying again in 100 s.")


def test_keep_alives_are_not_progress():
    assert "stopped answering" in str(ask(streams(HANG), timeout=0.2)[1])


@pytest.mark.parametrize(
    ("refusal", "field", "becomes"),
    [
        (
            refuses(500, "Conversation roles must alternate user/assistant"),
            "messages",
            [{"role": "user", "content": "Be kind.\n\nHi"}],
        ),
        (refuses(400, "Use 'max_completion_tokens' instead."), "max_completion_tokens", 5),
        (refuses(422, "Extra inputs are not permitted: stream_options"), "stream_options", None),
    ],
)
def test_a_refused_form_of_request_is_changed_once_and_remembered(refusal, field, becomes):
    with MockModel(refusal, says("Hi"), says("Hi"), refusal) as model:
        responder = OpenAIResponder("m", base_url=model.url, max_tokens=5)
        assert run(responder) == run(responder) == (["Hi"], None)
        assert run(responder)[1] is not None
    sent = [request.body.get(field) for request in model.requests]
    assert sent[0] != becomes
    assert sent[1:] == [becomes] * 3


@pytest.mark.parametrize(("read", "warned"), [(4096, True), (8000, False), (0, False)])
@pytest.mark.parametrize("text", ["word " * 8000, "你好" * 8000], ids=["English", "Chinese"])
def test_silently_dropped_text_is_noted(text, read, warned):
    turn = Turn([{"role": "user", "content": text}], "u", "s")
    usage = {"choices": [], "usage": {"prompt_tokens": read}}
    chunks, *_ = ask(streams(delta("Hi"), STOP, usage), turn=turn)
    assert ("dropped the rest" in str(chunks)) is warned


@pytest.mark.parametrize("echo", [KEY, f"Bearer%20{KEY[:18]}", "sk-te***w7Rk", "ending w7Rk."])
@pytest.mark.parametrize("place", ["key", "password", "query"])
@pytest.mark.parametrize("mid_stream", [False, True])
def test_credentials_are_sent_but_never_shown(caplog, echo, place, mid_stream):
    caplog.set_level(logging.DEBUG)
    said = f"Rejected {echo} today"
    with MockModel(streams({"error": said}) if mid_stream else refuses(403, said)) as model:
        settings, sent = {
            "key": ({"base_url": model.url, "api_key": KEY}, KEY),
            "password": (
                {"base_url": model.url.replace("//", f"//me:{KEY}@")},
                b64encode(f"me:{KEY}".encode()).decode(),
            ),
            "query": ({"base_url": f"{model.url}?key={KEY}"}, f"/v1/chat/completions?key={KEY}"),
        }[place]
        responder = OpenAIResponder("m", **settings)
        _, error = run(responder)
    [request] = model.requests
    assert sent in f"{request.path} {request.headers}"
    assert "[hidden] today" in str(error)
    assert error.__context__ is error.__cause__ is None
    shown = f"{responder!r} {vars(responder)} {caplog.text} {traceback.format_exception(error)}"
    assert not [part for part in ("Zq81", "w7Rk", sent) if part in shown]


def test_a_placeholder_key_does_not_garble_the_reason():
    assert "llama3" in str(ask(refuses(404, "model llama3 not found"), api_key="ollama")[1])


@pytest.mark.parametrize("cancel", [False, True], ids=["closed", "cancelled"])
def test_stopping_closes_the_request(cancel):
    async def stop(model):
        reply = OpenAIResponder("m", base_url=model.url)(TURN)
        assert await anext(reply) == "Hi"
        if cancel:
            with pytest.raises(TimeoutError):
                async with asyncio.timeout(0):
                    await anext(reply)
        else:
            await reply.aclose()
        assert model.left.wait(30)  # Blocks the loop, so that no later clean-up can do it.

    with MockModel(streams(delta("Hi"), HANG)) as model:
        asyncio.run(stop(model))
