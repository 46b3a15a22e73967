"""How steps, files and unfinished replies are put to the model."""

import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from steadychat import Reasoning, ToolCall, ToolResult
from steadychat.memory.budget import Budget, size_of_all
from steadychat.memory.context import build
from steadychat.memory.sent import NO_TEXT
from steadychat.model import NewMessage
from steadychat.parts import Parts
from tests.memory.test_context import TEXTS, sqlite  # noqa: F401
from tests.server.clients import eventually
from tests.store.helpers import seed


def sent(store, *messages, tokens=1000):
    with store.writing("ann", seed(store, ["Q"])) as conversation:
        conversation.append([*messages, NewMessage("user", "And?")])
        return build(conversation, Budget(tokens, "", False, True)).messages()


def test_earlier_calls_and_results_are_openai_style_and_history_has_them_whole(writer):
    ann, large = writer([]), "row " * 20_000
    steps = [ToolCall("c1", "find", {"q": "雪"}), ToolResult("c1", large, metadata="state")]
    ann.answer = [Reasoning("Hm."), "Looking.", *steps, "Found."]
    ann.ask("Find it.")
    ann.ask("And?")
    turn = ann.turns[-1]
    call = {"name": "find", "arguments": '{"q": "雪"}'}
    assert turn.messages[1] == {
        "role": "assistant",
        "content": "Looking.",
        "tool_calls": [{"id": "c1", "type": "function", "function": call}],
    }
    assert (turn.messages[2]["role"], turn.messages[2]["tool_call_id"]) == ("tool", "c1")
    assert "characters left out" in turn.messages[2]["content"]
    assert [m["content"] for m in turn.messages[3:]] == ["Found.", "And?"]
    assert [m.id for m in turn.history] == [item["id"] for item in ann.page(4)[:3]]
    assert (turn.history[1].parts[2].output, turn.history[1].parts[2].metadata) == (large, "state")


@settings(max_examples=60)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), max_size=12), st.integers(380, 3000))
def test_shortening_keeps_the_budget_and_each_call_with_its_result(sqlite, steps, tokens):  # noqa: F811
    parts = Parts()
    for n, (text, argument, output) in enumerate(steps):
        for event in text, ToolCall(f"c{n}", "find", {"q": argument}), ToolResult(f"c{n}", output):
            parts.apply(event)
    messages = sent(sqlite, NewMessage("assistant", parts=tuple(parts)), tokens=tokens)
    assert size_of_all(messages) <= tokens * 3
    calls = [(n, call) for n, m in enumerate(messages) for call in m.get("tool_calls", [])]
    results = [(n - 1, m["tool_call_id"]) for n, m in enumerate(messages) if m["role"] == "tool"]
    assert [(n, call["id"]) for n, call in calls] == results
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for _, call in calls)


def test_a_document_comes_before_the_question_and_an_image_with_it(writer):
    ann, picture = writer([], context_tokens=8000), io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    ann.ask("Add them.", files=[ann.upload("a.csv", b"x,y\n1,2")])
    document, question = (message["content"] for message in ann.turns[-1].messages)
    assert ("a.csv" in document, "x,y\n1,2" in document, question) == (True, True, "Add them.")
    assert "x,y\n1,2" in ann.ask("What is it?", files=[ann.upload("b.png", picture.getvalue())])
    text, image = ann.turns[-1].messages[-1]["content"]
    assert text == {"type": "text", "text": "What is it?"}
    assert image["image_url"]["url"].startswith("data:image/png;base64,")
    ann.ask("Sure?")
    assert image in ann.turns[-1].messages[2]["content"]
    assert ann.turns[-1].messages[-1]["content"] == "Sure?"


def test_the_data_of_an_image_in_the_text_is_not_sent(sqlite):  # noqa: F811
    text = f"See ![a map](data:image/png;base64,{'QUJD' * 5000}) here."
    assert sent(sqlite, NewMessage("assistant", text))[1]["content"] == "See a map here."


def test_a_reply_that_was_stopped_before_any_text_is_marked(sqlite):  # noqa: F811
    stopped = NewMessage("assistant", reasoning="Hm.", status="stopped")
    assert sent(sqlite, stopped)[1] == {"role": "assistant", "content": NO_TEXT["stopped"]}


def test_a_long_reply_that_goes_on_is_left_room(writer):
    ann = writer([*["." * 300] * 20, "Write.", "word " * 400])
    ann.do("/continue")
    eventually(lambda: ann.turns)
    [turn] = ann.turns
    assert size_of_all(turn.messages) + len(turn.reply[0].text) <= 1500 * 3
