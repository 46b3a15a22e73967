"""Steps, sources and files: in from other products, and out and back again."""

import json
import tracemalloc
from base64 import b64encode
from dataclasses import replace
from itertools import permutations

import pytest

from steadychat.model import ChatError, NewMessage
from steadychat.parts import FilePart, ReasoningPart, SourcePart, TextPart, ToolPart, WidgetPart
from steadychat.store import archive, files
from steadychat.transfer import attachments, export, import_file
from tests.transfer.helpers import Desk, gpt_chat, gpt_message, picture, turns, zipped

PNG = picture()
DATA = f"data:image/png;base64,{b64encode(PNG).decode()}"
QUESTION = {"role": "user", "content": "Q"}


def shown(name):
    return {"content_type": "image_asset_pointer", "asset_pointer": f"sediment://{name}"}


def calling(*names, **fields):
    calls = [{"id": n, "function": {"name": n, "arguments": '{"q": 1}'}} for n in names]
    return {"role": "assistant", "tool_calls": calls, **fields}


def attach(desk, name, data):
    file = files.add(desk.store, desk.id, name, data)
    return FilePart(file.id, file.name, file.media_type, file.size, file.width, file.height)


def data_of(desk, part):
    with desk.store.snapshot() as connection:
        file = files.get(connection, part.id, desk.owner)
    return b"".join(files.read(desk.store, file))


def whole(desk):
    """Each message's parts, with a file's bytes in the place of its id."""
    with desk.store.reading(desk.owner, desk.id) as conversation:
        found = [parts for _, parts in archive.read(conversation, conversation.all)]
    return [
        [replace(p, id=data_of(desk, p)) if isinstance(p, FilePart) else p for p in parts]
        for parts in found
    ]


def test_results_find_their_calls_and_both_join_the_reply_that_follows(reader):
    results = [{"role": "tool", "tool_call_id": name, "content": name * 2} for name in "ba"]
    _, reply = reader.read([QUESTION, calling("a", "b"), *results, *turns("", "A")[1:]])
    assert reply.parts == (
        ToolPart("a", "a", {"q": 1}, "aa", state="done"),
        ToolPart("b", "b", {"q": 1}, "bb", state="done"),
        TextPart("A"),
    )


def test_a_result_joins_a_call_that_came_with_text(reader):
    result = {"role": "tool", "tool_call_id": "a", "content": "42"}
    _, first, second = reader.read(
        [QUESTION, calling("a", content="So."), result, *turns("", "A")[1:]]
    )
    assert (first.parts[1].output, second.parts) == ("42", (TextPart("A"),))


def test_a_call_gets_a_name_an_id_and_an_input_that_providers_accept(reader):
    call = {"id": "x", "function": {"name": "web.run", "arguments": "[NaN]"}}
    steps = reader.read([QUESTION, {"role": "assistant", "tool_calls": [call, call]}])[1].parts
    assert [(step.name, step.input) for step in steps] == [("web_run", {"input": "[NaN]"})] * 2
    assert steps[0].id != steps[1].id


def test_no_imported_call_is_left_running_or_waiting(reader):
    assert reader.read([QUESTION, calling("a")])[1].parts[0].state == "failed"
    data = json.loads(reader.export())
    step = data["messages"][1]["parts"][0] | {"metadata": "checkpoint", "approved": True}
    data["messages"][1]["parts"] = [step | {"state": s} for s in ("needs_approval", "running")]
    (copy := Desk(reader.store, reader.owner + "2")).one(data)
    assert [(s.state, s.metadata) for s in whole(copy)[1]] == [("denied", None), ("failed", None)]


def test_the_pictures_in_a_zip_are_found_by_their_ids(desk):
    chat = gpt_chat(
        gpt_message("user", shown("file-a"), shown("file-c"), "Q"),
        gpt_message("assistant", '{"prompt": "A cat"}', recipient="dalle.text2im"),
        gpt_message("tool", shown("file_b")),
        gpt_message("user", "Q2"),
    )
    members = {"x/file-a-cat.png": PNG, "file_b.dat": picture("WEBP"), "file-cd.png": PNG}
    desk.one(zipped({"conversations.json": [chat], **members}))
    (cat, text), (step, drawn), _ = whole(desk)
    assert (cat.id, cat.name, cat.width) == (PNG, "image.png", 3)
    assert text.text == "*(Not imported: image)*\n\nQ"
    assert (step.input, drawn.media_type) == ({"prompt": "A cat"}, "image/webp")


@pytest.mark.parametrize("held", list(permutations(["", "a", "ab"], 2)))
def test_it_is_the_same_conversation_whichever_pictures_an_export_holds(reader, held):
    chat = gpt_chat(gpt_message("user", shown("file-a"), "Q", shown("file-b")), "A")
    zips = (zipped({"c.json": chat} | {f"file-{n}.png": PNG for n in names}) for names in held)
    assert [reader.one(data).added for data in zips] == [2, 0]


def test_a_picture_that_was_drawn_again_is_another_version(desk):
    for time, name in enumerate(["file-a", "file-b"], 1):
        chat = gpt_chat("Q", gpt_message("tool", shown(name), create_time=time), update_time=time)
        desk.one(zipped({"c.json": chat, f"{name}.png": picture(size=(time, time))}))
    reply = desk.messages()[1]
    assert (reply.parts[-1].width, len(reply.versions)) == (2, 2)


def test_an_embedded_picture_becomes_a_file_and_a_bad_one_a_note(reader, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_BYTES", len(PNG))
    urls = [DATA, "data:image/png;base64,!", "data:image/png;base64," + "AAAA" * len(PNG)]
    content = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    reader.one(turns(content, f"See ![Map]({DATA}) here."))
    (picture, notes), (before, inline, after) = whole(reader)
    assert (picture.id, inline.id, before.text, after.text) == (PNG, PNG, "See", "here.")
    assert notes.text.count("Not imported") == 2
    assert reader.skipped == ["2 attachments: damaged or too large, so a note marks the place"]


def rich(desk):
    desk.one(turns("Q"))
    parts = (
        ReasoningPart("Hmm."),
        TextPart("Looking."),
        ToolPart("c", "search", {"q": "雪"}, ["x" * 9000], state="done", seconds=2, approved=True),
        TextPart("Found [1]."),
        attach(desk, "map.png", PNG),
        attach(desk, "rows", bytes(range(256)) * 3000),
        WidgetPart("form", {"a": 1}, {"typed": "b"}),
        SourcePart("https://example.org/a", "A *page*"),
    )
    desk.write(NewMessage("assistant", parts=parts, model="Deep"))


def test_every_part_goes_out_and_back_whole_and_once(desk):
    rich(desk)
    desk.write(NewMessage("user", parts=(attach(desk, "empty.txt", b""),)))
    desk.cut(2)
    copy, data = Desk(desk.store, "other"), desk.export().encode()
    assert copy.read(data)[1].model == "Deep"
    assert whole(copy) == whole(desk)
    assert desk.one(data).added == desk.one(copy.export().encode()).added == 0


def test_a_file_is_never_taken_by_its_id(desk):
    rich(desk)
    data = json.loads(desk.export()) | {"files": []}
    reply = Desk(desk.store, "other").read(data)[1]
    assert FilePart not in map(type, reply.parts)
    assert "*(Not imported: map.png)*" in reply.content


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"widget"', '"script"', "message 2 is damaged"), ("Looking.\\n", "Edited.\\n", "differ")],
)
def test_damaged_parts_are_refused_with_the_cause(reader, old, new, cause):
    rich(reader)
    with pytest.raises(ChatError, match=cause):
        reader.load(reader.export().replace(old, new).encode())


def test_a_large_file_goes_out_and_back_in_bounded_memory(sqlite, tmp_path):
    (desk := Desk(sqlite, "large")).one(turns("Q"))
    desk.write(NewMessage("assistant", parts=(attach(desk, "a.bin", bytes(40_000_000)),)))
    with (tmp_path / "chat.json").open("w+b") as file:
        tracemalloc.start()
        try:
            file.writelines(export(sqlite, desk.owner, desk.id, "json"))
            *_, imported = import_file(sqlite, "large copy", file)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert (imported.added, peak < 30_000_000) == (2, True)


def test_markdown_shows_each_part_in_its_place(desk):
    rich(desk)
    text = desk.export("markdown")
    marks = [
        "Assistant · Deep",
        "Hmm.",
        "Looking.",
        "**Step: search** (done)",
        '"q": "雪"',
        "x" * 9000,
    ]
    marks += ["Found", "File: map.png", "Widget: form", r"1. [A \*page\*](<https://example.org/a>)"]
    assert list(map(text.index, marks)) == sorted(map(text.index, marks))


def test_a_manuscript_has_the_text_the_pictures_and_the_sources(desk):
    rich(desk)
    assert desk.export("manuscript") == (
        f"Looking.\n\nFound [1].\n\n![map.png]({DATA})\n\n1. [A \\*page\\*](<https://example.org/a>)\n"
    )
