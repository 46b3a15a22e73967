"""A reply that waits for approval is a row in the database, and an answer counts once."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from steadychat.events import ToolCall, ToolResult
from steadychat.parts import NEVER_RAN
from steadychat.parts_json import encode
from steadychat.replies import heartbeat
from steadychat.store import history, interactions, running_replies, states
from tests.server.clients import Api, eventually
from tests.store.helpers import seed

ASK = ToolCall("c", "send", {"to": "ann"}, needs_approval=True, metadata={"checkpoint": 7})
OTHER = ToolCall("d", "send", {"to": "bob"}, needs_approval=True)
PROGRAM = """
import sys
from steadychat import Chat, ToolCall
from steadychat.testing import serve

chat = Chat(lambda turn: ["Sending.", ToolCall("c", "send", 1, True, metadata=7)], sys.argv[1])
with serve(chat) as address:
    print(address, flush=True)
    sys.stdin.read()
"""


def waiting(store, session):
    with store.snapshot() as connection:
        state = states.read(connection, [session])[session]
    return state.run is None and state.reply_id


@pytest.fixture
def database(site):
    return site.chat._services.store


@pytest.fixture
def ask(api, model, database):
    def ask(session, *calls):
        api.say(session)
        model.send("Sending.", *calls)
        model.finish()
        return eventually(lambda: waiting(database, session))

    return ask


def answer(api, session, approved, call_id="c", **more):
    return api.do("/approvals", session, call_id=call_id, approved=approved, **more).status_code


def steps(reply):
    return [part["state"] for part in reply["parts"] if part["type"] == "tool"]


def test_the_same_reply_goes_on_once_every_call_is_answered(api, session, model, ask, database):
    reply_id = ask(session, ASK, OTHER)
    assert api.contents(session) == ["Q"]
    assert [answer(api, session, True), answer(api, session, True, "unknown")] == [200, 404]
    assert waiting(database, session)
    assert answer(api, session, False, "d") == 200
    turn = model.wait()
    assert (turn.approvals, turn.messages[-1]["content"]) == ({"c": True, "d": False}, "Q")
    assert (turn.reply[0].text, turn.reply[1].metadata) == ("Sending.", {"checkpoint": 7})

    model.send(ToolResult("c", "Sent"), ToolCall("e", "send", 1, needs_approval=True))
    model.finish()
    eventually(lambda: waiting(database, session))
    assert [answer(api, session, True), answer(api, session, True, "e")] == [200, 200]
    assert model.wait().approvals == {"e": True}
    model.send(ToolResult("e", error="Bounced"), "Done.")
    model.finish()
    reply = api.reply(session)
    assert (reply["id"], reply["status"]) == (reply_id, "complete")
    assert (reply["content"], steps(reply)) == ("Sending.\n\nDone.", ["done", "denied", "failed"])
    assert [answer(api, session, True), answer(api, session, False)] == [200, 409]
    assert len(model.turns) == 3


def test_of_many_answers_at_once_on_two_servers_one_counts(
    launch, site, api, user, session, model, ask
):
    _, other = launch(model, db=site.db, identify=lambda connection: user)
    ask(session, ASK)
    clicks = [(server, choice) for server in (api, other) for choice in (True, False, True, False)]
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda click: answer(click[0], session, click[1]), clicks))
    winner = model.wait().approvals["c"]
    assert codes == [200 if choice == winner else 409 for _, choice in clicks]
    model.finish()
    api.reply(session)
    assert len(model.turns) == 2


def test_an_answer_given_before_the_responder_ends_is_kept(api, session, model):
    api.say(session)
    model.send(ASK)
    eventually(lambda: answer(api, session, True) == 200)
    assert (answer(api, session, False), len(model.turns)) == (409, 1)
    model.finish()
    assert model.wait().approvals == {"c": True}


def test_stop_denies(api, session, model, ask):
    reply_id = ask(session, ASK)
    assert api.done("/stop", session) == {"message_id": reply_id}
    reply = api.reply(session)
    assert (reply["status"], steps(reply)) == ("stopped", ["denied"])
    assert (answer(api, session, True), len(model.turns)) == (409, 1)


def test_an_approved_call_that_waited_for_another_says_that_it_never_ran(api, session, ask):
    ask(session, ASK, OTHER)
    answer(api, session, True)
    api.done("/stop", session)
    _, approved, other = api.reply(session)["parts"]
    assert (approved["error"], other["state"]) == (NEVER_RAN, "denied")


def test_a_program_finds_the_calls_that_wait(api, session, ask):
    def listed():
        return api.get("/approvals", params={"session_id": session}).json()

    assert listed() == {"message_id": None, "items": []}
    reply_id = ask(session, ASK, OTHER)
    assert [call["id"] for call in listed()["items"]] == ["c", "d"]
    assert "checkpoint" not in str(listed())
    answer(api, session, True)
    [call] = listed()["items"]
    assert (listed()["message_id"], call["id"], call["input"]) == (reply_id, "d", {"to": "bob"})


def test_a_new_question_is_refused_and_an_edit_above_denies(api, session, model, ask):
    first = ask(session, ASK)
    refused = api.do("/messages", session, content="Next")
    assert (refused.status_code, "approval" in refused.text) == (409, True)
    cut = api.done("/truncate", session, message_id=api.items(session)[0]["id"])
    assert answer(api, session, True) == 404
    ask(session, ASK)
    assert answer(api, session, True, message_id=first) == 404  # From a tab that is behind.
    api.done("/restore", session, **cut)
    assert (api.reply(session)["id"], steps(api.reply(session))) == (first, ["denied"])
    assert len(model.turns) == 2


def test_a_waiting_reply_is_neither_dead_nor_counted(api, user, model, ask, database):
    sessions = [api.new() for _ in range(3)]
    ids, missed = [ask(session, ASK) for session in sessions], {}
    for _ in range(heartbeat.MISSED_BEATS + 1):
        missed = heartbeat.check(database, [], {k: n for k, n in missed.items() if k.owner == user})
    assert [waiting(database, session) for session in sessions] == ids
    assert [answer(api, session, True) for session in sessions] == [200, 200, 429]
    api.done("/stop", sessions[0])
    assert answer(api, sessions[2], False) == 200


def test_only_the_owner_answers_and_only_with_true_or_false(api, session, ask, database):
    ask(session, ASK)
    body = {"session_id": session, "call_id": "c", "approved": True}
    assert api.post("/approvals", json=body, headers={"x-user": "eve"}).status_code == 404
    assert answer(api, session, "yes") == 422
    assert waiting(database, session)


def test_a_waiting_reply_outlasts_a_killed_process(launch, db, store):
    def resume(turn):
        yield ToolResult("c", [turn.approvals, turn.reply[1].metadata])

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM, db], **pipes) as process:
        with Api(process.stdout.readline().strip()) as api:
            api.say(session := api.new())
        reply_id = eventually(lambda: waiting(store, session))
        process.kill()
    with store.snapshot() as connection:
        assert running_replies.heartbeats(connection) == []
    _, api = launch(resume, db=db)
    assert answer(api, session, True) == 200
    reply = api.reply(session)
    assert (reply["id"], reply["content"], reply["status"]) == (reply_id, "Sending.", "complete")
    assert reply["parts"][1]["output"] == [{"c": True}, 7]


def test_a_call_is_never_handed_to_another_model(launch):
    chat, api = launch({"Old": lambda turn: [ASK]})
    api.say(session := api.new())
    eventually(lambda: waiting(chat._services.store, session))
    _, redeployed = launch({"New": lambda turn: ["Wrong"]})
    assert answer(redeployed, session, True) == 409
    assert waiting(chat._services.store, session)


def test_an_approved_step_fails_if_its_process_dies(store):
    with store.writing("ann", session := seed(store, 1)) as conversation:
        reply_id = running_replies.begin(conversation)
        interactions.wait(conversation, running_replies.current(conversation), [encode(ASK)])
        interactions.answer(conversation, "c", True)
    missed = {}
    for _ in range(heartbeat.MISSED_BEATS + 1):
        missed = heartbeat.check(store, [], missed)
    with store.reading("ann", session) as conversation:
        [step] = history.one(conversation, reply_id).parts
    assert (step.state, step.approved) == ("failed", True)
