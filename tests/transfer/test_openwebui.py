import pytest

from tests.transfer.helpers import turns


def chat(reply, current="a", **fields):
    messages = {
        "q": {"parentId": None, "childrenIds": ["gone"], "role": "user", "content": "Q"},
        "b": {"parentId": "q", "role": "assistant", "content": "newer", "timestamp": 1700000009},
        "a": {"parentId": "q", "role": "assistant", "content": reply, "timestamp": 1700000001},
    }
    messages["a"] |= fields
    return {"id": "", "history": {"currentId": current, "messages": messages}}


@pytest.mark.parametrize(("current", "text"), [("a", "A"), ("stale", "newer")])
def test_the_current_leaf_or_else_the_newest_is_taken(reader, current, text):
    assert reader.texts([{"id": "one", "chat": chat("A", current)}]) == ["Q", text]


def test_the_legacy_form_has_no_wrapper_and_counts_milliseconds(reader):
    stored = reader.one([{**chat("A"), "title": "Old", "timestamp": 1700000000000}]).conversation
    assert (stored.title, stored.created_at.timestamp()) == ("Old", 1700000000)


def test_without_a_tree_the_flat_list_is_read(reader):
    assert reader.texts([{"id": "one", "chat": {"messages": turns("Q", "A")}}]) == ["Q", "A"]


def test_typed_details_leave_the_text(reader):
    reply = (
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n&gt; 1 &lt; 2\n'
        '</details>\n<details type="tool_calls" name="sum"><summary>Ran</summary>3</details>\nA'
    )
    message = reader.read(chat(reply))[1]
    assert (message.content, message.reasoning) == ("A", "1 < 2")


@pytest.mark.parametrize(
    "reply",
    [
        "<details><summary>Spoiler</summary>Yes</details>",
        'Write:\n```html\n<details type="reasoning">x</details>\n```\n',
        "It uses `<antThinking>` and <think> tags.",
    ],
)
def test_a_reply_about_markup_is_left_alone(reader, reply):
    assert reader.texts(chat(reply)) == ["Q", reply]


def test_output_items_stand_in_for_empty_content(reader):
    output = [{"type": kind, "content": [{"text": kind}]} for kind in ("reasoning", "message")]
    message = reader.read(chat("", output=output))[1]
    assert (message.content, message.reasoning) == ("message", "reasoning")


def test_an_embedded_picture_does_not_count_as_text(reader):
    reply = "![map](data:image/png;base64,iVBORw0KGgo=) Here."
    assert reader.texts(chat(reply))[1] == "Here."


def test_a_question_that_is_only_a_picture_keeps_its_place(reader):
    record = chat("Half", done=False)
    files = [{"type": "image", "url": "data:image/png;base64,AA=="}, {"name": "map.pdf"}]
    record["history"]["messages"]["q"] |= {"content": "", "files": files}
    question, reply = reader.read(record)
    assert question.content == "*(Not imported: map.pdf)*"
    assert question.parts[0].name == "image.png"
    assert reply.status == "stopped"
    assert "1 attachment: not in the export, so a note marks the place" in reader.skipped


def test_a_call_that_is_both_in_the_text_and_in_the_output_is_one_step(reader):
    reply = (
        '<details type="tool_calls" id="c" name="tide" arguments="{&quot;at&quot;: 1}"'
        ' result="&quot;High&quot;"><summary>Tool Executed</summary></details>A'
    )
    output = [
        {"type": "function_call", "call_id": "c", "name": "tide", "arguments": '{"at": 1}'},
        {"type": "function_call_output", "call_id": "c", "output": "High"},
    ]
    for more in ([], output, [*output, {"type": "message", "content": [{"text": "A"}]}]):
        step, text = reader.read(chat(reply, output=more))[1].parts
        assert (step.name, step.input, step.output, text.text) == ("tide", {"at": 1}, "High", "A")
