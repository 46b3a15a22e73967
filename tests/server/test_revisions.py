"""Corrections, marks, feedback and forks, through the API."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from steadychat import Reasoning, ToolCall, ToolResult
from tests.server.clients import Api, eventually


def patch(api, session, message, **fields):
    return api.patch(f"/messages/{message['id']}", json={"session_id": session, **fields})


def post(api, session, text):
    return api.say(session, text, role="assistant")


def found(api, session, query):
    return [hit["id"] for hit in api.read("/search", q=query, session_id=session)["items"]]


def test_a_correction_keeps_the_id_and_all_that_follows_and_can_be_undone_and_redone(api, seed):
    session = seed(6)
    before = api.items(session)
    path = f"/messages/{before[1]['id']}"
    for text in ("second", "third", "third"):
        assert patch(api, session, before[1], content=text).json()["content"] == text
    after = api.items(session)
    assert [m["id"] for m in after] == [m["id"] for m in before]
    assert after[2:] == before[2:]
    assert [api.done(path + "/undo", session)["content"] for _ in "12"] == ["second", "m2"]
    assert api.do(path + "/undo", session).status_code == 409
    assert [api.done(path + "/redo", session)["content"] for _ in "12"] == ["second", "third"]
    newest = api.read(path + "/corrections", session_id=session, limit=1)
    rest = api.read(path + "/corrections", session_id=session, before=newest["next_cursor"])
    assert [text["content"] for text in newest["items"] + rest["items"]] == ["second", "m2"]
    assert rest["next_cursor"] is None


def test_search_the_outline_and_the_model_follow_a_correction(api, session, model):
    reply = post(api, session, "# The cellar\n\nA brass key.")
    patch(api, session, reply, content="# The attic\n\nA silver key.").raise_for_status()
    assert (found(api, session, "brass"), found(api, session, "silver")) == ([], [reply["id"]])
    assert [h["title"] for h in api.read("/outline", session_id=session)["items"]] == ["The attic"]
    api.say(session, "Which key?")
    sent = str(model.wait().messages)
    assert "silver" in sent
    assert "brass" not in sent


def test_a_correction_and_a_fork_keep_the_other_parts_whole(launch):
    def respond(turn):
        yield from (Reasoning("Hm."), "Let me look.", ToolCall("a", "grep", {}))
        yield from (ToolResult("a", "x" * 50_000), "Found it.")

    _, api = launch(respond)
    session = api.new()
    api.say(session)
    reply = api.reply(session)
    parts = patch(api, session, reply, content="Let me see.\n\nLost it.").json()["parts"]
    assert [p.get("text", p["type"]) for p in parts] == ["Hm.", "Let me see.", "tool", "Lost it."]
    fork = api.done("/fork", session, message_id=reply["id"])["id"]
    copy = api.items(fork)[-1]
    step = api.read("/steps", session_id=fork, message_id=copy["id"], call_id="a")
    assert step["output"] == "x" * 50_000
    assert api.done(f"/messages/{copy['id']}/undo", fork)["parts"] == reply["parts"]


def test_corrections_made_at_once_all_hold_unless_they_touch_the_same_words(api, session):
    base = "\n\n".join(f"Line {n} of it." for n in range(6))
    reply = post(api, session, base)

    def correct(n):
        return patch(api, session, reply, base=base, content=base.replace(f"Line {n}", f"Row {n}"))

    with ThreadPoolExecutor(6) as pool:
        assert {answer.status_code for answer in pool.map(correct, range(6))} == {200}
    clash = patch(api, session, reply, base=base, content=base.replace("Line 2", "Verse 2"))
    assert clash.status_code == 409
    assert api.contents(session) == [base.replace("Line", "Row")]


def test_a_page_is_told_of_each_change_and_is_sent_only_the_changed_bubbles(api, seed):
    session = seed(8)
    items, tab = api.items(session), api.tab(session)
    patch(api, session, items[0], content="outside the window")
    patch(api, session, items[3], content="new")
    patch(api, session, items[5], left_out=True)
    tab.until(lambda: tab.state["amended"] == 3)

    def changed(since):
        window = {"first": items[2]["id"], "last": items[6]["id"]}
        return api.read("/history/changed", session_id=session, since=since, **window)["ids"]

    assert changed(0) == [items[3]["id"], items[5]["id"]]
    assert changed(2) == [items[5]["id"]]
    assert changed(-1) == [item["id"] for item in items[2:7]]


def test_bad_changes_are_refused_and_change_nothing(api, seed, site):
    session = seed(4)
    before = api.items(session)
    question = before[0]
    for fields, status in [
        ({}, 400),
        ({"content": " "}, 400),
        ({"content": 7}, 422),
        ({"content": "x" * 4_000_001}, 413),
        ({"left_out": True}, 400),
    ]:
        assert patch(api, session, question, **fields).status_code == status
    assert patch(api, api.new(), question, content="x").status_code == 404
    with Api(site.address, {"x-user": "someone else"}) as other:
        assert patch(other, session, question, content="x").status_code == 404
        assert other.do("/fork", session, message_id=question["id"]).status_code == 404
    assert api.items(session) == before


def test_a_fork_ends_with_its_message_and_outlives_its_original(api, seed):
    session = seed(900)
    last = api.read("/history", session_id=session, question=440, limit=1)["items"][0]
    reply = api.read("/history", session_id=session, before=last["cursor"], limit=1)["items"][0]
    api.patch(f"/sessions/{session}", json={"notes": "Mara is left-handed."}).raise_for_status()
    patch(api, session, reply, content="A lantern.", left_out=True)
    original = api.items(session)
    fork = api.done("/fork", session, message_id=last["id"])
    assert api.items(session) == original
    api.delete(f"/sessions/{session}").raise_for_status()
    copy = api.items(fork["id"])[-2]
    assert (fork["length"], api.contents(fork["id"])[-1]) == (879, "m879")
    assert (copy["left_out"], copy["created_at"]) == (True, reply["created_at"])
    assert found(api, fork["id"], "lantern") == [copy["id"]]
    assert "left-handed" in api.get("/context", params={"session_id": fork["id"]}).text


def test_a_fork_has_the_files_of_its_messages(launch):
    _, api = launch(lambda turn: ["Seen."], uploads=True)
    session = api.new()
    upload = api.post("/files", params={"session_id": session, "name": "a.txt"}, content=b"Hello")
    question = api.say(session, files=[upload.json()["id"]])
    fork = api.done("/fork", session, message_id=question["id"])["id"]
    api.delete(f"/sessions/{session}")
    [file] = [part for part in api.items(fork)[0]["parts"] if part["type"] == "file"]
    assert api.get(f"/files/{file['id']}").content == b"Hello"


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_feedback_is_stored_even_when_the_function_that_hears_it_fails(launch, kind, caplog):
    heard = []

    def hear(feedback):
        heard.append((feedback.message.content, feedback.rating, feedback.comment))
        raise RuntimeError("down")

    async def hear_async(feedback):
        hear(feedback)

    _, api = launch(lambda turn: (), on_feedback=hear if kind == "sync" else hear_async)
    session = api.new()
    reply = post(api, session, "A")
    api.done("/feedback", session, message_id=reply["id"], rating="down", comment="Too short")
    eventually(lambda: "on_feedback failed" in caplog.text)
    assert heard == [("A", "down", "Too short")]
    assert [(m["rating"], m["comment"]) for m in api.items(session)] == [("down", "Too short")]
    assert api.do("/feedback", session, message_id=reply["id"], rating="meh").status_code == 422


def test_a_replys_footer_names_its_model_as_text(launch):
    _, api = launch({"Fast": lambda turn: ["a"], "<Deep>": lambda turn: ["b"]})
    session = api.new()
    api.say(session, model="<Deep>")
    reply = api.reply(session)
    bubble = api.read("/history", session_id=session, view="page")["markup"][reply["id"]]
    assert "&lt;Deep&gt;" in bubble.partition("<footer>")[2]


def test_without_on_feedback_there_are_no_thumbs_and_no_route(launch):
    _, api = launch(lambda turn: ())
    session = api.new()
    reply = post(api, session, "A")
    assert api.do("/feedback", session, message_id=reply["id"], rating="up").status_code == 404
    assert 'data-action="rate"' not in api.get(f"{api.address}/c/{session}").text
