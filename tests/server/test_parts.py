"""Steps, sources, files and widgets, from a responder to the API, and the choice of model."""

import json
import re
from pathlib import Path

import pytest
import sqlalchemy as sa

from steadychat.events import File, Reasoning, Source, ToolCall, ToolResult, Widget
from steadychat.model import NewMessage
from steadychat.parts import FilePart, ToolPart
from steadychat.parts_json import MAX_DEPTH
from steadychat.replies import checking
from steadychat.store import history
from tests.server.clients import eventually
from tests.store.helpers import seed

LARGE = {"rows": ["tide " * 20] * 1000}


def answered(api, session, model, *chunks):
    api.say(session)
    model.send(*chunks)
    model.finish()
    return api.reply(session)


def test_every_kind_of_part_is_stored_in_order_and_found_by_search(api, session, model):
    reply = answered(
        api,
        session,
        model,
        *("Let me\0 search.", Reasoning("Hm."), ToolCall("c", "lookup", {"q": "neap\0\ud800"})),
        *(ToolResult("c", ["perigee"], metadata="secret"), Source("https://a.example", "Almanac")),
        *(File("table.csv", b"a,b"), Widget("chart", [1]), Reasoning("So."), "Found it."),
    )
    kinds = ["text", "reasoning", "tool", "source", "file", "widget", "reasoning", "text"]
    assert [part["type"] for part in reply["parts"]] == kinds
    assert (reply["content"], reply["status"]) == ("Let me\ufffd search.\n\nFound it.", "complete")
    _, _, step, _, file, _, thought, text = reply["parts"]
    assert (step["state"], step["output"], step["abridged"]) == ("done", ["perigee"], False)
    assert step["seconds"] >= 0
    assert (thought["text"], text["text"]) == ("So.", "Found it.")
    assert (file["media_type"], api.get(f"/files/{file['id']}").content) == ("text/csv", b"a,b")
    whole = api.read("/steps", session_id=session, message_id=reply["id"], call_id="c")
    assert "secret" not in str([reply, whole])
    for word in ("found", "lookup", "neap", "perigee", "almanac", "table", "secret"):
        hits = api.read("/search", q=word, session_id=session)["items"]
        assert [hit["id"] for hit in hits] == ([] if word == "secret" else [reply["id"]])


def test_a_large_output_is_read_only_when_its_step_is_opened(site, api, session, model):
    tab = api.tab(session)
    api.say(session)
    model.send(ToolCall("c", "fetch", "url"), ToolResult("c", LARGE))
    step = {"session_id": session, "call_id": "c"}
    step["message_id"] = tab.until(lambda: tab.state["reply"]).state["reply"]
    eventually(lambda: api.get("/steps", params=step).json().get("output") == LARGE)
    model.finish()
    [part] = api.reply(session)["parts"]
    assert (part["abridged"], part["input"], len(part["output"])) == (True, "url", 1000)
    assert api.read("/steps", **step)["output"] == LARGE
    assert api.read("/steps/values", **step)["markup"]["values"].count("tide") == 20_000
    assert api.get("/steps", params={**step, "call_id": "other"}).status_code == 404
    assert api.get("/steps", params=step, headers={"x-user": "eve"}).status_code == 404


def test_a_page_of_steps_is_sized_and_read_without_their_large_values(store):
    steps = tuple(ToolPart(str(n), "fetch", None, LARGE, state="done") for n in range(5))
    with store.writing("ann", session := seed(store, 0)) as conversation:
        conversation.append([NewMessage("assistant", parts=steps)] * 10)
    with store.reading("ann", session) as conversation:
        asked = []
        sa.event.listen(
            conversation.connection, "before_cursor_execute", lambda *a: asked.append(a[2])
        )
        assert len(history.page(conversation, 10).items) == 10
        assert "bodies" in str(asked)
        assert "whole_steps" not in str(asked)
        assert history.page(conversation, 1, whole=True).items[0].parts == steps


def test_no_stored_step_runs_or_waits(store):
    steps = ToolPart("a", "rm"), ToolPart("b", "rm", state="needs_approval")
    with store.writing("ann", seed(store, 0)) as conversation:
        [stored] = conversation.append([NewMessage("assistant", parts=steps)])
        assert [step.state for step in history.one(conversation, stored).parts] == [
            "failed",
            "denied",
        ]


@pytest.mark.parametrize("backend", ["sqlite"])
@pytest.mark.parametrize(
    ("chunk", "cause"),
    [
        (ToolCall("c", "again", 1), "'c' is used twice"),
        (ToolResult("other"), "has the id 'other'"),
        (ToolResult("c", {1, 2}), "set is not JSON"),
        (ToolResult("c", float("nan")), "not JSON"),
        (ToolResult("c", error=5), "ToolResult.error"),
        (ToolResult("c", "x" * checking.MAX_STEP_CHARACTERS), "16,000,000 characters"),
        (ToolCall(7, "rm", 1), "ToolCall.id"),
        (ToolCall("d", "", 1), "ToolCall.name"),
        (Reasoning(None), "Reasoning.text"),
        (Source(None), "Source.url"),
        (File("a.txt", "text"), "data is bytes"),
        (Widget("w", "x" * 4_000_000), "4,000,000 characters"),
        (FilePart("theirs", "a", "a/b", 1), "not FilePart"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_yield_fails_the_reply_with_its_cause(api, session, model, chunk, cause):
    api.say(session)
    model.send("Half", ToolCall("c", "rm", 1), chunk)
    reply = api.reply(session)
    assert (reply["content"], reply["status"]) == ("Half", "failed")
    assert cause in reply["reason"]
    assert [part.get("state") for part in reply["parts"]] == [None, "failed"]


def test_the_deepest_value_that_is_accepted_can_be_stored_read_and_continued(api, session, model):
    deep = json.loads("[" * MAX_DEPTH + "]" * MAX_DEPTH)
    api.say(session)
    model.send(ToolCall("c", "rm", deep), Widget("w", deep), Widget("w", [deep]))
    reply = api.reply(session)
    assert "nested more than 100 deep" in reply["reason"]
    for state, status in ({"a": deep}, 400), ({"a": deep[0]}, 204):
        saved = api.do("/widgets", session, message_id=reply["id"], part=1, state=state)
        assert saved.status_code == status
    api.done("/continue", session)
    api.done("/stop", session)
    step, widget = api.reply(session)["parts"]
    assert (step["input"], widget["props"], widget["state"]) == (deep, deep, {"a": deep[0]})


def test_a_widgets_state_is_kept_from_mid_reply_on(api, session, model):
    def save(state, part=1):
        return api.do("/widgets", session, message_id=reply_id, part=part, state=state).status_code

    tab = api.tab(session)
    api.say(session)
    model.send("A", Widget("w", 1), Widget("w", 2))
    reply_id = tab.until(lambda: tab.state["reply"]).state["reply"]
    eventually(lambda: save({"n": 0}, 2) == 204)
    assert [save({"mid-reply": 1}), save({"n": 2}, 2)] == [204, 204]
    late = api.tab(session)
    assert "mid-reply" in str(
        [div.attributes for div in late.until(lambda: late.reply).reply.all("div")]
    )
    assert "mid-reply" in api.get(f"{api.address}/c/{session}").text
    assert "mid-reply" in str(api.read("/live/now", session_id=session))
    assert [save({"n": 0}, 2), save({"n": 2})] == [204, 204]
    for end in (model.finish, lambda: None):
        refused = [save({}, 0), save({}, -1), save({}, 9), save([]), save({"n": "é" * 50_000})]
        assert refused == [400, 400, 400, 422, 413]
        end()
        assert [part.get("state") for part in api.reply(session)["parts"]] == [
            None,
            {"n": 2},
            {"n": 0},
        ]
    assert save({"n": 3}) == 204
    assert api.reply(session)["parts"][1] == {
        "type": "widget",
        "name": "w",
        "props": 1,
        "state": {"n": 3},
    }


def test_a_questions_files_reach_the_responder_and_outlast_an_edit(launch):
    _, api = launch(lambda turn: [str([(f.name, f.data) for f in turn.files])], uploads=True)
    session = api.new()
    file = api.post("/files", params={"session_id": session, "name": "a.txt"}, content=b"A").json()
    question = api.say(session, "", files=[file["id"]])
    assert api.reply(session)["content"] == "[('a.txt', b'A')]"
    assert api.read("/history/turns", session_id=session)["items"][0]["preview"] == "a.txt"
    question = api.say(session, "Again", replaces=question["id"])
    assert api.reply(session)["content"] == "[('a.txt', b'A')]"
    api.say(session, "Without", replaces=question["id"], files=[])
    assert api.reply(session)["content"] == "[]"
    assert api.do("/messages", api.new(), content="Q", files=[file["id"]]).status_code == 404


def test_the_chosen_model_answers_resumes_continues_and_is_named(launch):
    def deep(turn):
        yield turn.model if turn.reply else ToolCall("c", "rm", 1, needs_approval=True)

    _, api = launch({"Fast": lambda turn: ["fast"], "Deep": deep})
    api.say(session := api.new())
    assert api.reply(session)["model"] == "Fast"
    refused = api.do("/messages", session, content="Q", model="Slow")
    assert (refused.status_code, refused.json()["detail"]) == (
        400,
        "There is no model named 'Slow'.",
    )
    api.say(session, model="Deep")
    eventually(lambda: api.do("/approvals", session, call_id="c", approved=True).is_success)
    api.reply(session)
    api.done("/continue", session)
    reply = api.reply(session)
    assert (reply["model"], reply["content"]) == ("Deep", "DeepDeep")


def test_the_guides_code_runs(launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide, names = (Path(__file__).parents[2] / "docs/agents.md").read_text("utf-8"), {}
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", guide)), names)
    names["chat"].close()
    names["choice"].close()
    _, api = launch({"Research": names["research"], "Mail": names["mailer"]})
    api.say(session := api.new())
    assert api.reply(session)["status"] == "complete"
    api.say(session, model="Mail")
    eventually(lambda: api.do("/approvals", session, call_id="mail", approved=True).is_success)
    assert api.reply(session)["parts"][0]["output"] == "Sent to ann@example.com."
