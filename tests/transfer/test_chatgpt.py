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
