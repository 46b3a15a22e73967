"""What other servers may send, beyond the real one that every adapter's tests use."""

import asyncio
import json

import pytest
from starlette.applications import Starlette
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from steadychat.agents import from_ag_ui
from steadychat.testing import serve
from steadychat.testing.waiting import TIMEOUT
from tests.agents.talk import of_type, steps

FINISHED = {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}
CALL = {"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "find", "delta": '{"a":'}
REST = {"type": "TOOL_CALL_CHUNK", "delta": "1}"}
RESULT = {"type": "TOOL_CALL_RESULT", "messageId": "m", "toolCallId": "c", "content": "Found"}
INTERRUPT = {"id": "i", "reason": "confirmation", "message": "Sail now?"}
PAUSED = {**FINISHED, "outcome": {"type": "interrupt", "interrupts": [INTERRUPT]}}
SILENCE = object()


def text(delta, message=None):
    return {"type": "TEXT_MESSAGE_CHUNK", "messageId": message, "delta": delta}


@pytest.fixture
def requests():
    return []


@pytest.fixture
def answering(talk_to, stack, requests):
    def answering(*runs, **options):
        async def stream(events):
            for event in events:
                if event is SILENCE:
                    await asyncio.Event().wait()
                yield f"data: {json.dumps(event)}\n\n"

        async def run(request):
            requests.append({**await request.json(), "headers": request.headers})
            if isinstance(events := runs[len(requests) - 1], Response):
                return events
            return StreamingResponse(stream(events), media_type="text/event-stream")

        url = stack.enter_context(serve(Starlette(routes=[Route("/", run, methods=["POST"])])))
        return talk_to(from_ag_ui(url, **options), identify=lambda connection: "ada")

    return answering


def test_chunks_are_read_and_unknown_events_passed_over(answering, requests):
    events = [text("One", "1"), text("."), text("Two.", "2"), CALL, REST, {"type": "NEW"}, RESULT]
    talk = answering([*events, FINISHED], headers=lambda turn: {"x-user": turn.user})
    reply = talk.ask("Go")
    assert (reply["status"], reply["content"]) == ("complete", "One.\n\nTwo.")
    assert [(step["input"], step["output"]) for step in of_type(reply, "tool")] == [
        ({"a": 1}, "Found")
    ]
    assert requests[0]["headers"]["x-user"] == "ada"


def test_a_result_shows_while_the_model_is_still_silent(answering):
    talk = answering([CALL, REST, RESULT, SILENCE])
    socket = talk.api.socket(talk.session)
    talk.api.say(talk.session)
    while "Found" not in socket.recv(TIMEOUT):
        pass
    talk.do("/stop")
    assert steps(talk.reply()) == [("find", "done")]


def test_an_answer_that_comes_only_as_a_snapshot_is_shown(answering):
    said = [("assistant", "Old."), ("user", "Go"), ("assistant", "New."), ("assistant", "Last.")]
    messages = [{"id": words, "role": role, "content": words} for role, words in said]
    before, after = ({"type": "MESSAGES_SNAPSHOT", "messages": messages[:n]} for n in (3, 4))
    talk = answering([before, PAUSED], [after, FINISHED])
    talk.api.say(talk.session, "Go")
    talk.answer(True)
    assert talk.reply()["content"] == "New.\n\nLast."


def test_an_interrupt_resumes_its_thread_and_the_next_question_has_a_new_one(answering, requests):
    talk = answering([PAUSED], [text("Sailing."), FINISHED], [text("Yes."), FINISHED])
    talk.api.say(talk.session)
    assert talk.waiting()[0].input == "Sail now?"
    talk.answer(True)
    assert steps(talk.reply()) == [("confirm", "done")]
    talk.ask("Really?")
    first, resumed, later = requests
    answer = {"interruptId": "i", "status": "resolved", "payload": {"approved": True}}
    assert resumed["resume"] == [answer]
    assert first["threadId"] == resumed["threadId"] != later["threadId"]


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (Response(status_code=401), "answered 401"),
        (Response("<p>", media_type="text/html"), "not AG-UI"),
        ([{"type": "TEXT_MESSAGE_CONTENT"}], "not AG-UI"),
        ([text("Half")], "before the run finished"),
        ([{"type": "RUN_ERROR", "message": "No credit left."}], "No credit left."),
    ],
)
def test_a_failure_names_its_cause(answering, run, reason):
    reply = answering(run).ask("Go")
    assert reply["status"] == "failed"
    assert reason in reply["reason"]


def test_silence_past_the_timeout_fails_the_reply(answering):
    assert "silent for 0.1 seconds" in answering([SILENCE], timeout=0.1).ask("Go")["reason"]
