import json

import pytest

from tests.transfer.helpers import turns

TALK = turns("  indented\n", "A")


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (TALK, 1),
        (lines(*TALK), 1),
        ([TALK[0], None, TALK[1]], 1),
        ({"messages": TALK}, 1),
        ({"conversations": TALK}, 1),
        ([TALK, TALK], 2),
        (lines(TALK, TALK), 2),
        (lines({"messages": TALK}, {"messages": TALK}), 2),
        ({"conversations": [{"messages": TALK}, {"conversations": TALK}]}, 2),
    ],
)
def test_every_container_gives_the_text_exactly(reader, data, count):
    imported = reader.load(data)
    assert len({event.conversation.id for event in imported}) == count
    reader.id = imported[-1].conversation.id
    assert reader.texts() == ["  indented\n", "A"]


def test_what_is_not_talk_is_left_out_and_counted(reader):
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Q"}, {"type": "image_url"}]},
        {"role": "assistant", "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "7"},
        {"role": "assistant", "content": None},
        {"role": "narrator", "content": "Meanwhile"},
        {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]},
    ]
    assert reader.texts(messages) == ["Q\n\n*(Not imported: image)*", "No."]
    assert set(reader.skipped) == {
        "1 message: system prompts and hidden context are not imported",
        "1 attachment: not in the export, so a note marks the place",
        "1 message: there is no text",
        "1 message: the role is missing or unknown",
    }


@pytest.mark.parametrize(
    "fields",
    [
        {"content": "<think>\nHmm.\n</think>\n\nA"},
        {"content": "A", "reasoning_content": "Hmm."},
        {"content": [{"type": "reasoning", "value": "Hmm."}, {"type": "text", "value": "A"}]},
    ],
)
def test_reasoning_is_kept_apart(reader, fields):
    [reply] = reader.read([{"role": "assistant", **fields}])
    assert (reply.content, reply.reasoning) == ("A", "Hmm.")


def test_a_scraped_sharegpt_reply_becomes_markdown(reader):
    page = (
        '<div class="markdown prose"><p>Use <strong>this</strong>:</p><pre><div><span>python</span>'
        '<button>Copy code</button><code class="hljs language-python">a &lt; b_c</code></div></pre>'
    )
    record = {"conversations": [{"from": " Human ", "value": page}, {"from": "gpt", "value": page}]}
    assert reader.texts(record) == [page, "Use **this**:\n\n```python\na < b_c\n```"]
