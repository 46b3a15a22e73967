"""Continue runs the last reply again under its id, and never loses what it had."""

from itertools import accumulate

import pytest
import sqlalchemy as sa

from steadychat.events import ToolCall, ToolResult
from steadychat.parts import TextPart
from steadychat.replies import heartbeat
from steadychat.replies.responder import LengthLimit
from steadychat.store import cuts, history, interactions, running_replies
from steadychat.store.open_conversation import size_of
from steadychat.store.schema import messages
from tests.store import helpers


@pytest.fixture
def reply(api, session, model):
    api.say(session)
    model.send(ToolCall("c", "read", 1), ToolResult("c", "x" * 9000), "Once upon")
    model.fail(LengthLimit())
    return api.reply(session)


def test_a_reply_that_hit_the_length_limit_goes_on_in_the_same_message(api, session, model, reply):
    assert reply["cut_off"]
    tab = api.tab(session)
    assert api.done("/continue", session) == {"message_id": reply["id"]}
    assert api.do("/continue", session).status_code == 409
    state = tab.until(lambda: tab.state["reply"]).state
    seen = [state[name] for name in ("reply", "length", "kept", "revision", "cut")]
    assert seen == [reply["id"], 1, 1, 1, None]
    turn = model.wait()
    assert (turn.messages[-1]["content"], turn.approvals) == ("Q", {})
    assert (turn.reply[0].output, turn.reply[1].text) == ("x" * 9000, "Once upon")
    model.send(" a walrus")
    model.finish()
    after = api.reply(session)
    assert (after["content"], after["status"], after["cut_off"]) == (
        "Once upon a walrus",
        "complete",
        False,
    )
    assert all(after[name] == reply[name] for name in ("id", "cursor", "position", "versions"))
    assert tab.settles(2).state["cut"] is None
    assert [hit["id"] for hit in api.read("/search", q="once walrus")["items"]] == [reply["id"]]
    step = api.read("/steps", session_id=session, message_id=reply["id"], call_id="c")
    assert step["output"] == "x" * 9000


@pytest.mark.parametrize("ending", ["failure", "stop", "edit", "restore"])
def test_nothing_is_lost_however_it_ends(api, session, model, reply, ending):
    question = api.items(session)[0]
    api.done("/continue", session)
    model.wait()
    match ending:
        case "failure":
            model.fail()
        case "stop":
            api.done("/stop", session)
        case "edit":
            api.done(
                "/restore", session, **api.done("/truncate", session, message_id=question["id"])
            )
        case "restore":
            assert api.done("/restore", session, cut_id=reply["id"]) == {"cut_id": None}
    assert api.reply(session)["parts"] == reply["parts"]
    assert [item["id"] for item in api.items(session)] == [question["id"], reply["id"]]


def test_only_a_reply_that_ends_the_conversation_is_continued(api, seed):
    assert [api.do("/continue", seed(count)).status_code for count in (0, 3)] == [409, 409]
    session = seed(4)
    assert api.do("/continue", session, message_id=api.items(session)[1]["id"]).status_code == 409
    assert api.do("/continue", session, message_id="unknown").status_code == 404


@pytest.mark.parametrize("cut", [False, True])
def test_what_is_posted_meanwhile_stays_after_it(api, session, model, reply, cut):
    api.done("/continue", session)
    posted = [api.say(session, text, role="assistant") for text in ("One", "Two")]
    assert posted[0]["versions"] == []
    api.done(
        "/truncate" if cut else "/stop", session, message_id=(posted[0] if cut else reply)["id"]
    )
    if cut:
        assert api.contents(session) == ["Q", "Once upon"]
        api.done("/restore", session, cut_id=posted[0]["id"])
    found = [(item["position"], item["content"]) for item in api.items(session)]
    assert found == list(enumerate(["Q", "Once upon", "One", "Two"], 1))


def go_on(conversation):
    _, start = interactions.go_on(conversation, None, None)
    run = running_replies.current(conversation).run
    running_replies.save(conversation.connection, {run: [*start.chunks, ("text", " more")]})
    return run


def test_a_dead_process_loses_nothing_and_an_earlier_run_cannot_write(store):
    with store.writing("ann", session := helpers.seed(store, 2)) as conversation:
        stopped = go_on(conversation)
        running_replies.stop(conversation)
        go_on(conversation)
        assert not running_replies.save(conversation.connection, {stopped: [("text", "!")] * 9})
    missed = {}
    for _ in range(heartbeat.MISSED_BEATS + 1):
        missed = heartbeat.check(store, [], missed)
    with store.reading("ann", session) as conversation:
        _, reply = history.page(conversation, 9).items
    assert (reply.parts, reply.reason) == ((TextPart("m2 more more"),), heartbeat.INTERRUPTED)


def test_messages_that_were_cut_from_under_it_come_back_with_the_right_sizes(store):
    with store.writing("ann", helpers.seed(store, 6)) as conversation:
        ids = [message.id for message in history.page(conversation, 9).items]
        for first in (ids[4], ids[2]):
            cuts.truncate(conversation, first)
        go_on(conversation)
        cuts.restore(conversation, ids[4])
        texts = helpers.contents(conversation)
        sizes = sa.select(messages.c.cumulative_size).order_by(messages.c.seq)
        assert texts == ["m1", "m2 more", "m3", "m4", "m5", "m6"]
        assert list(conversation.connection.scalars(sizes)) == list(accumulate(map(size_of, texts)))
