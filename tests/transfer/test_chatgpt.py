import json
from datetime import UTC, datetime

import pytest

from tests.transfer.helpers import gpt_chat, gpt_message


def test_the_branch_on_screen_is_kept_in_its_order_with_title_and_times(reader):
    chat = gpt_chat(
        gpt_message("user", "Q", create_time=200.5),
        gpt_message("assistant", "seen", create_time=100),
        title="Tides",
        create_time=50,
        update_time=900,
    )
    chat["mapping"]["x"] = {"parent": "1", "message": gpt_message("assistant", "unseen")}
    stored = reader.one(chat).conversation
    assert (stored.title, stored.created_at, stored.updated_at) == (
        "Tides",
        datetime.fromtimestamp(50, UTC),
        datetime.fromtimestamp(900, UTC),
    )
    messages = [(m.content, m.created_at.timestamp()) for m in reader.messages()]
    assert messages == [("Q", 200.5), ("seen", 100)]
    assert reader.skipped == ["1 message: only the branch that was on screen is imported"]


def test_without_a_current_node_the_newest_leaf_is_taken(reader):
    chat = gpt_chat("Q", gpt_message("assistant", "new", create_time=9), current_node=None)
    chat["mapping"]["x"] = {"parent": "1", "message": gpt_message("assistant", "o", create_time=1)}
    assert reader.texts(chat) == ["Q", "new"]


def test_a_loop_of_parents_ends(reader):
    chat = gpt_chat("Q", "A")
    chat["mapping"]["1"]["parent"] = "2"
    assert reader.texts(chat) == ["Q", "A"]


def test_only_the_visible_talk_is_kept_and_thoughts_become_reasoning(reader):
    thoughts = {"content_type": "thoughts", "thoughts": [{"summary": "s", "content": "Hmm."}]}
    chat = gpt_chat(
        gpt_message("user", "instructions", kind="user_editable_context"),
        gpt_message("user", "hidden", metadata={"is_visually_hidden_from_conversation": True}),
        gpt_message("user", "Q"),
        gpt_message("system", "mid-thread"),
        gpt_message("assistant", ""),
        gpt_message("assistant", content=thoughts),
        gpt_message("assistant", "search()", recipient="browser"),
        gpt_message("tool", "results"),
        gpt_message("assistant", "Thought for 5s", kind="reasoning_recap"),
        gpt_message("assistant", "A", recipient="all"),
    )
    assert [(m.content, m.reasoning) for m in reader.read(chat)] == [("Q", ""), ("A", "Hmm.")]


def test_voice_keeps_its_words_and_a_picture_its_place(reader):
    spoken = {"content_type": "audio_transcription", "text": "What is this?"}
    parts = {"content_type": "image_asset_pointer"}, {"content_type": "audio_asset_pointer"}, spoken
    chat = gpt_chat(gpt_message("user", *parts, kind="multimodal_text"))
    assert reader.texts(chat) == ["*(Not imported: image)*\n\nWhat is this?"]


def test_a_canvas_keeps_its_body(reader):
    call = json.dumps({"name": "tide", "type": "code/python", "content": "print(1)"})
    chat = gpt_chat("Q", gpt_message("assistant", call, recipient="canmore.create_textdoc"))
    assert reader.texts(chat) == ["Q", "**tide**\n\n```python\nprint(1)\n```"]


@pytest.mark.parametrize(
    ("marked", "clean"),
    [
        ("\ue203Calm.\ue204 \ue200cite\ue202turn0search3\ue201 Next", "Calm. Next"),
        ("Calm. \ue200cite\ue202turn0news1\ue201", "Calm. ([News](https://example.com))"),
        ('In \ue200entity\ue202["city","Oslo",0]\ue201 now', "In Oslo now"),
        ("Calm【6†source】【4:0†notes.pdf】.", "Calm."),
        ("Stopped\ue200cite\ue202turn0", "Stopped"),
        ("【注意】 stays", "【注意】 stays"),
    ],
)
def test_citation_markers_go_and_their_words_stay(reader, marked, clean):
    note = {
        "matched_text": "\ue200cite\ue202turn0news1\ue201",
        "alt": "([News](https://example.com))",
    }
    reply = gpt_message("assistant", marked, metadata={"content_references": [note]})
    assert reader.texts(gpt_chat("Q", reply)) == ["Q", clean]


def test_an_older_citation_becomes_its_address(reader):
    citation = {"start_ix": 4, "end_ix": 14, "metadata": {"url": "https://example.com/a"}}
    reply = gpt_message("assistant", "Calm【6†source】.", metadata={"citations": [citation]})
    assert reader.texts(gpt_chat("Q", reply)) == ["Q", "Calm (<https://example.com/a>)."]


def ended(text, finish):
    return gpt_message("assistant", text, metadata={"finish_details": {"type": finish}})


def test_older_thinking_is_reasoning_and_other_tools_are_not(reader):
    thinking = gpt_message("tool", "Hmm.", metadata={"finished_text": "Thought for 3 seconds"})
    search = gpt_message("tool", "Results", metadata={"finished_text": "Searched 2 sites"})
    reply = reader.read(gpt_chat("Q", thinking, search, "A"))[1]
    assert (reply.content, reply.reasoning) == ("A", "Hmm.")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (':::writing{variant="email" subject="Hi"}\nDear Al\n:::\nOK?', "**Hi**\n\nDear Al\n\nOK?"),
        ("Here:\n:::writing{variant=standard id=5}\nCut off", "Here:\n\nCut off"),
        (":::writing{}\n```\n:::\n```\n:::", "```\n:::\n```"),
        ("```\n:::writing{}\n:::\n```\n:::note\nx\n:::", None),
    ],
)
def test_writing_fences_go_but_not_from_code(reader, written, shown):
    assert reader.texts(gpt_chat("Q", written)) == ["Q", shown or written]


@pytest.mark.parametrize("rest", ["1\n```", "```py\n1\n```"])
def test_a_continued_reply_is_one_message(reader, rest):
    pieces = ended("```py\nx", "max_tokens"), gpt_message("system", ""), ended(" = ", "max_tokens")
    [_, reply] = reader.read(gpt_chat("Q", *pieces, ended(rest, "stop")))
    assert (reply.content, reply.status) == ("```py\nx = 1\n```", "complete")


def test_what_follows_a_tool_call_does_not_continue_a_reply(reader):
    call = gpt_message("assistant", "search()", recipient="browser")
    chat = gpt_chat("Q", ended("Look", "interrupted"), call, "Found.")
    assert reader.texts(chat) == ["Q", "Look", "Found."]


def test_whole_replies_stay_apart_and_unfinished_ones_say_so(reader):
    replies = ended("One.", "stop"), ended("Tw", "interrupted"), gpt_message("user", "Q2")
    stored = reader.read(gpt_chat("Q", *replies, ended("Thr", "max_tokens")))
    assert [m.status for m in stored] == ["complete", "complete", "stopped", "complete", "stopped"]
    assert "length limit" in stored[-1].reason


@pytest.mark.parametrize("encode", [json.dumps, dict])
def test_a_deep_research_report_is_a_reply_once(reader, encode):
    state = encode({"report_message": gpt_message("assistant", "# Tides\ue200cite\ue202a\ue201")})
    metadata = {"chatgpt_sdk": {"widget_state": state}, "is_visually_hidden_from_conversation": 1}
    step = gpt_message("tool", "", metadata=metadata)
    assert reader.texts(gpt_chat("Q", step, step)) == ["Q", "# Tides"]
