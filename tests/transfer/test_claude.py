import pytest

ROOT = "00000000-0000-4000-8000-000000000000"


def said(sender, text, minute=0, **fields):
    return {"sender": sender, "text": text, "created_at": f"2025-01-01T09:0{minute}:00Z", **fields}


def chat(*messages, **fields):
    return {"uuid": "one", "name": "", "chat_messages": messages, **fields}


@pytest.mark.parametrize(
    ("fields", "texts"), [({}, ["Q again", "B"]), ({"current_leaf_message_uuid": "a"}, ["Q", "A"])]
)
def test_the_named_leaf_or_else_the_newest_is_taken(reader, fields, texts):
    messages = [
        said("human", "Q again", 2, uuid="r", parent_message_uuid=ROOT),
        said("assistant", "B", 3, uuid="b", parent_message_uuid="r"),
        said("human", "Q", 0, uuid="q", parent_message_uuid=ROOT),
        said("assistant", "A", 1, uuid="a", parent_message_uuid="q"),
    ]
    assert reader.texts(chat(*messages, **fields)) == texts


def test_unlinked_messages_go_by_time_and_take_turns_on_a_tie(reader):
    messages = [("assistant", "A2", 1), ("human", "Q2", 1), ("human", "Q3", 1)]
    messages += [("assistant", "A3", 1), ("human", "Q1", 0)]
    assert reader.texts(chat(*(said(*m) for m in messages))) == ["Q1", "Q2", "A2", "Q3", "A3"]


def test_blocks_are_preferred_to_the_text_that_repeats_them(reader):
    artifact = {"title": "Page", "type": "text/html", "content": "<p>Hi</p>"}
    update = {"command": "update", "id": "page", "old_str": "Hi", "new_str": "Ho"}
    blocks = [
        {"type": "thinking", "thinking": "Hmm."},
        {"type": "text", "text": "Here."},
        {"type": "tool_use", "name": "artifacts", "input": artifact},
        {"type": "tool_result", "content": [{"type": "text", "text": "OK"}]},
        {"type": "tool_use", "name": "artifacts", "input": update},
    ]
    [reply] = reader.read(chat(said("assistant", "Hmm. Here.", content=blocks)))
    assert reply.reasoning == "Hmm."
    assert reply.content == (
        "Here.\n\n**Page**\n\n```html\n<p>Hi</p>\n```\n\n**page**\n\n```diff\n-Hi\n+Ho\n```"
    )


def test_an_inline_artifact_keeps_its_body_even_one_with_fences(reader):
    text = (
        " Sure.\n<antThinking>Hmm.</antThinking>\n"
        '<antArtifact identifier="a" type="text/markdown" title="Notes">\n'
        "```sh\nls\n```\n</antArtifact>\nDone."
    )
    [reply] = reader.read(chat(said("assistant", text)))
    assert reply.reasoning == "Hmm."
    assert reply.content == "Sure.\n\n**Notes**\n\n````markdown\n```sh\nls\n```\n````\n\nDone."


def test_a_long_paste_is_not_an_empty_question(reader):
    paste = {"file_name": "paste.txt", "extracted_content": "Chapter 1"}
    question = said("human", "", attachments=[paste], files=[{"file_name": "map.png"}])
    assert reader.texts(chat(question)) == [
        "**paste.txt**\n\n```\nChapter 1\n```\n\n*(Not imported: map.png)*"
    ]


def test_drafts_edits_and_citations_and_other_calls_are_kept(reader):
    draft = {"variants": [{"label": "Warm", "subject": "Hi", "body": "Dear Al"}]}
    edit = {"path": "a.py", "old_str": "x", "new_str": "y"}
    citation = {"details": {"url": "https://example.com/a b"}}
    blocks = [
        {"type": "tool_use", "name": "web_search", "input": {"query": "tides"}},
        {"type": "tool_result", "content": [{"type": "text", "text": "High"}]},
        {"type": "text", "text": "Calm.", "citations": [citation, citation]},
        {"type": "tool_use", "name": "message_compose_v1", "input": draft},
        {"type": "tool_use", "name": "str_replace", "input": edit},
        {"type": "tool_result", "content": "OK"},
        {"type": "hologram"},
    ]
    step, text, source = reader.read(chat(said("assistant", "", content=blocks)))[0].parts
    assert (step.input, step.output) == ({"query": "tides"}, "High")
    assert text.text == (
        "Calm.\n\n**Warm**\n\nSubject: Hi\n\nDear Al\n\n**a.py**\n\n```diff\n-x\n+y\n```"
    )
    assert source.url == "https://example.com/a b"
    assert [line.partition(":")[0] for line in reader.skipped] == ["1 piece"]
