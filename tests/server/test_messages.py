"""The routes that write."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from steadychat import Reasoning
from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.server import guard
from steadychat.store import changes
from tests.server.clients import eventually


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def test_a_running_reply_is_no_item_and_takes_its_place_when_it_ends(api, session, model, user):
    question = api.say(session, "Why?")
    turn = model.wait()
    assert (turn.user, turn.session_id) == (user, session)
    assert turn.messages == [{"role": "user", "content": "Why?"}]
    model.send("Because.")
    assert api.items(session) == [question]
    assert api.do("/messages", session, content="And?").status_code == 409
    api.say(session, "A note", role="assistant")
    model.finish()
    eventually(lambda: api.contents(session) == ["Why?", "A note", "Because."])
    assert len(model.turns) == 1


def test_a_repeated_client_id_stores_nothing_twice_even_at_once(api, session, model):
    first, *others = at_once(*[lambda: api.say(session, client_id="one")] * 4)
    assert others == [first] * 3
    model.send("A")
    model.finish()
    api.reply(session)
    assert api.say(session, client_id="one") == first
    assert (api.contents(session), len(model.turns)) == (["Q", "A"], 1)


def test_of_several_sends_at_once_only_one_is_taken(api, session):
    responses = at_once(*[lambda: api.do("/messages", session, content="Q")] * 4)
    assert sorted(response.status_code for response in responses) == [200, 409, 409, 409]
    assert api.contents(session) == ["Q"]


def test_stop_keeps_the_text_and_ends_the_responder(api, session, model):
    tab = api.tab(session)
    api.say(session)
    model.send("Half")
    tab.shows("Half")
    stopped = api.done("/stop", session)["message_id"]
    reply = api.items(session)[-1]
    assert (reply["id"], reply["content"], reply["status"]) == (stopped, "Half", "stopped")
    assert api.done("/stop", session) == {"message_id": None}
    eventually(lambda: not model.running)


def test_stop_against_finish_stores_one_reply(api, session, model):
    for number in range(1, 9):
        api.say(session)
        model.send("A")
        at_once(model.finish, lambda: api.done("/stop", session))
        assert [item["role"] for item in api.items(session)] == ["user", "assistant"] * number


def test_send_against_truncate_always_asks_its_own_question(api, seed, model):
    for _ in range(8):
        session = seed(4)
        target = api.items(session)[2]["id"]
        at_once(
            lambda s=session: api.say(s),
            lambda s=session, m=target: api.done("/truncate", s, message_id=m),
        )
        api.done("/stop", session)
        assert api.contents(session) in (["m1", "m2"], ["m1", "m2", "Q", ""])
    assert {turn.messages[-1]["content"] for turn in model.turns} == {"Q"}


def test_an_edit_sets_text_aside_and_undo_swaps_it_back(api, seed, model):
    session = seed(6)
    original, tab = api.items(session), api.tab(session)
    cut = api.done("/truncate", session, message_id=original[2]["id"])["cut_id"]
    tab.until(lambda: (tab.state["length"], tab.state["cut"]) == (2, cut))
    for path in ("/history", "/history/turns"):
        stale = api.get(path, params={"session_id": session, "before": original[4]["cursor"]})
        assert stale.status_code == 409
    assert api.read("/search", q="m5")["items"] == []
    edit = api.say(session, "edit")
    assert edit["cursor"] not in [item["cursor"] for item in original]
    assert [m["content"] for m in model.wait().messages] == ["m1", "m2", "edit"]
    assert [t["preview"] for t in api.read("/history/turns", session_id=session)["items"]] == [
        "m1",
        "edit",
    ]
    model.send("Half")
    tab.shows("Half")

    displaced = api.done("/restore", session, cut_id=cut)["cut_id"]
    assert [item["id"] for item in api.items(session)] == [item["id"] for item in original]
    assert api.items(session)[2]["versions"] == [cut, displaced]
    assert len(api.read("/search", q="m5")["items"]) == 1
    tab.settles(6)
    eventually(lambda: not model.running)
    assert "Half" in api.get(f"/sessions/{session}/export").text
    api.done("/restore", session, cut_id=displaced)
    assert api.contents(session) == ["m1", "m2", "edit", "Half"]


def test_a_replacement_cuts_and_stores_once_and_stops_the_running_reply(api, seed, model):
    session = seed(4)
    target, tab = api.items(session)[2]["id"], api.tab(session)
    api.say(session)
    model.send("Half")
    tab.shows("Half")
    first, *others = at_once(
        *[lambda: api.say(session, "edit", replaces=target, client_id="c")] * 3
    )
    assert (others, api.items(session)[2:]) == ([first] * 2, [first])
    eventually(lambda: len(model.turns) == 2)
    assert [m["content"] for m in model.turns[1].messages] == ["m1", "m2", "edit"]
    api.done("/restore", session, cut_id=target)
    assert api.contents(session) == ["m1", "m2", "m3", "m4", "Q", "Half"]


def test_a_refused_replacement_cuts_nothing_and_leaves_the_reply_running(api, session, model):
    target = api.say(session)["id"]
    for content, replaces, status in [
        (" ", target, 400),
        ("x" * (MAX_MESSAGE_CHARACTERS + 1), target, 413),
        ("edit", "nope", 404),
    ]:
        assert (
            api.do("/messages", session, content=content, replaces=replaces).status_code == status
        )
    model.send("A")
    model.finish()
    assert (api.reply(session)["status"], api.contents(session)) == ("complete", ["Q", "A"])


def test_a_late_stop_does_not_end_a_newer_reply(api, session):
    api.say(session)
    old = api.done("/stop", session)["message_id"]
    api.say(session)
    assert api.done("/stop", session, message_id=old) == {"message_id": None}
    new = api.tab(session).state["reply"]
    assert api.done("/stop", session, message_id=new) == {"message_id": new}


def test_a_stop_that_cannot_be_stored_leaves_the_reply_running(api, session, model, monkeypatch):
    def full_disk(*_):
        raise sa.exc.OperationalError("", None, OSError("disk is full"))

    tab = api.tab(session)
    api.say(session)
    model.send("Half")
    tab.shows("Half")
    with monkeypatch.context() as patch:
        patch.setattr(changes, "note_conversation", full_disk)
        assert api.do("/stop", session).status_code == 503
    model.send(" and half")
    model.finish()
    reply = api.reply(session)
    assert (reply["status"], reply["content"]) == ("complete", "Half and half")


def test_a_refused_cut_leaves_the_reply_running(api, session, model):
    api.say(session)
    assert api.do("/truncate", session, message_id="nope").status_code == 404
    assert api.do("/restore", session, cut_id="nope").status_code == 404
    model.send("A")
    model.finish()
    assert api.reply(session)["status"] == "complete"


def test_deleting_a_conversation_ends_its_reply(api, session, model):
    api.say(session)
    model.wait()
    api.delete(f"/sessions/{session}")
    eventually(lambda: not model.running)


def test_reasoning_is_stored_apart_and_kept_out_of_later_context(api, session, model):
    api.say(session)
    model.send(Reasoning("private"), "A")
    model.finish()
    reply = api.reply(session)
    assert (reply["content"], reply["reasoning"]) == ("A", "private")
    api.say(session)
    assert [message["content"] for message in model.wait().messages] == ["Q", "A", "Q"]


@pytest.mark.parametrize(
    ("chunks", "error", "reason"),
    [
        (["Half"], "Out of credit.", "Out of credit."),
        (["Half"], KeyError("hunter2"), "error on the server"),
        (["Half", 7], None, "not int"),
        ([" \n"], None, "empty answer"),
    ],
)
def test_a_failure_keeps_the_text_and_shows_no_traceback(
    api, session, model, chunks, error, reason
):
    api.say(session)
    model.send(*chunks)
    if 7 not in chunks:
        model.fail(error) if error else model.finish()
    reply = api.reply(session)
    assert (reply["status"], reply["content"]) == ("failed", chunks[0])
    assert reason in reply["reason"]
    shown = json.dumps(reply) + api.get(f"{api.address}/c/{session}").text
    assert ("hunter2" in shown, "Traceback" in shown) == (False, False)


def test_text_that_no_database_can_hold_is_replaced_and_the_rest_kept(api, session, model):
    tab = api.tab(session)
    body = json.dumps({"session_id": session, "content": "a\0b\ud83d😀"})
    sent = api.post("/messages", content=body, headers={"content-type": "application/json"})
    model.send("c\0d\ud83d")
    tab.shows("c\ufffdd\ufffd")
    api.done("/stop", session)
    assert api.contents(session) == [sent.json()["content"], "c\ufffdd\ufffd"]
    assert sent.json()["content"] == "a\ufffdb\ufffd😀"


def test_a_bad_message_is_refused_and_nothing_is_stored(api, session):
    for fields, status, cause in [
        ({"content": " \n"}, 400, "empty"),
        ({"content": 7}, 422, "content"),
        ({}, 422, "content"),
        ({"content": "Q", "role": "system"}, 422, "role"),
        ({"content": "x" * (MAX_MESSAGE_CHARACTERS + 1)}, 413, "4,000,000 characters"),
    ]:
        response = api.do("/messages", session, **fields)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), cause
    for kind in ("application/json", "text/plain"):
        response = api.post("/messages", content="{", headers={"content-type": kind})
        assert response.json() == {"detail": "body: Send a JSON object, as application/json"}
    assert api.items(session) == []


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(api, monkeypatch):
    monkeypatch.setattr(guard, "MAX_JSON_BYTES", 100)
    for body in (b" " * 101, iter([b" " * 101])):
        response = api.post("/sessions", content=body, headers={"content-type": "application/json"})
        assert (response.status_code, list(response.json())) == (413, ["detail"])


def test_a_reply_of_a_million_characters_is_stored_whole(api, session, model):
    api.say(session)
    model.send(*["lantern " * 125 + "\n\n"] * 1000)
    model.finish()
    reply = api.reply(session)
    assert (reply["status"], len(reply["content"])) == ("complete", 1_002_000)


def test_replies_at_once_are_limited_for_each_user(api, site):
    sessions = [api.new() for _ in range(4)]
    sent = at_once(*[lambda s=s: api.do("/messages", s, content="Q") for s in sessions])
    by_status = sorted(zip([response.status_code for response in sent], sessions, strict=True))
    assert [status for status, _ in by_status] == [200, 200, 429, 429]
    assert api.items(by_status[-1][1]) == []
    theirs = {"session_id": site.chat.create(user="other").id, "content": "Q"}
    for path in ("/messages", "/stop"):
        assert api.post(path, json=theirs, headers={"x-user": "other"}).status_code == 200
    api.done("/stop", by_status[0][1])
    assert api.say(by_status[-1][1])
