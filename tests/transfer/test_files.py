import json
import tracemalloc
import zipfile

import pytest

from steadychat.model import MAX_MESSAGE_CHARACTERS, ChatError, TooLarge
from steadychat.store import conversations, hidden
from steadychat.transfer import files, importing, jsonstream
from tests.transfer.helpers import Desk, encoded, gpt_chat, gpt_message, turns, zipped


def titles(desk):
    with desk.store.snapshot() as connection:
        return sorted(c.title for c in conversations.listing(connection, desk.owner, 99).items)


def test_a_split_zip_is_read_whole_with_rising_progress(reader):
    members = {
        "export/conversations-001.json": [gpt_chat("Second", id="b")],
        "export/conversations-000.json": [gpt_chat("First", id="a")],
        "__MACOSX/export/._conversations-000.json": b"\0\5\26",
        "export/chat.html": b"<html>",
        "export/user.json": {"email": "someone@example.com"},
    }
    first, second = reader.load(zipped(members))
    assert (first.conversation.title, second.conversation.title) == ("First", "Second")
    assert 0 < first.progress < second.progress <= 1
    assert reader.skipped == ["record 1 in export/user.json: not a conversation in a known format"]


def test_a_bad_record_is_skipped_and_the_rest_are_read(reader):
    records = [
        gpt_chat(" ", title="Blank"),
        7,
        {"mapping": [1]},
        gpt_chat("Good", create_time=1e99),
    ]
    assert reader.texts(records) == ["Good"]
    assert reader.skipped[:3] == [
        "conversation 1 “Blank”: it has no text",
        "conversation 3: it has no questions or replies",
        "record 2: not a conversation in a known format",
    ]


def test_a_broken_file_stores_no_half_conversation(reader):
    data = encoded([turns("Whole", "A"), turns("Half", "A", "Q")])[:-9]
    with pytest.raises(ChatError, match="cut short"):
        reader.load(data)
    assert titles(reader) == ["Whole"]


def test_a_broken_member_does_not_stop_the_rest_of_a_zip(reader):
    with pytest.raises(ChatError, match=r"a\.json cannot be read"):
        reader.load(zipped({"a.json": b"{oops", "b.json": turns("Whole")}))
    assert titles(reader) == ["Whole"]


STORED = zipped({"a.json": turns("Q")}, zipfile.ZIP_STORED)
REFUSED = {
    "holds no conversations": b"",
    "Expected an export": {"name": "a package"},
    "in a form that steadychat does not know": gpt_chat(gpt_message("user", "Q", kind="new")),
    "are in a form": [{"role": "user", "words": "Q"}],
    "no role that steadychat knows": {"messages": [{"who": "me", "content": "Q"}]},
    "line 1, column 1": b"<html>",
    "nested too deeply": b"[" * 100_000,
    "index of a Claude export": {"data_files": [{"export_url": "https://example.com"}]},
    "damaged or cut short": STORED[:-30],
    "damaged; download it again": STORED.replace(b'"Q"', b'"R"'),
    "holds no JSON files": zipped({"inner.zip": STORED}),
    "compression is not supported": zipped({"a.json": turns("Q")}, zipfile.ZIP_BZIP2),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_unusable_file_names_the_cause(reader, cause):
    with pytest.raises(ChatError, match=cause):
        reader.load(REFUSED[cause])
    assert titles(reader) == []


def test_the_unzipped_size_is_refused_before_anything_is_read(reader, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(TooLarge):
        next(reader.events(zipped({"a.json": turns("Q"), "b.json": b" " * 1000})))


def test_an_overlong_message_skips_its_whole_conversation_and_no_other(desk):
    longest = "x" * MAX_MESSAGE_CHARACTERS
    with pytest.raises(ChatError, match="Nothing could be imported"):
        desk.load(turns("Over", longest + "x", "Later"))
    assert desk.texts([turns("Over", longest + "x"), turns(longest)]) == [longest]
    assert desk.skipped == ["conversation 1: message 2 is longer than 4,000,000 characters"]


def test_nul_and_lone_surrogates_are_replaced(desk):
    odd = "a\0b\udc00c\ud83dA"
    chat = gpt_chat(odd, id=odd, title=odd)
    assert desk.one(chat).conversation.title == "a�b�c�A"
    assert desk.one(gpt_chat(odd, "A", id=odd)).added == 1
    assert desk.texts() == ["a�b�c�A", "A"]


@pytest.mark.parametrize("wrap", [list, lambda talk: {"messages": talk}])
def test_one_conversation_is_never_whole_in_memory(sqlite, monkeypatch, wrap):
    monkeypatch.setattr(jsonstream, "WINDOW", 2**15)
    monkeypatch.setattr(importing, "IN_MEMORY_BYTES", 2**15)
    monkeypatch.setattr(hidden, "BATCH_CHARACTERS", 2**15)
    desk, data = Desk(sqlite, repr(wrap)), json.dumps(wrap(turns(*["x" * 20_000] * 400))).encode()
    tracemalloc.start()
    try:
        assert desk.one(data).added == 400
        assert tracemalloc.get_traced_memory()[1] < len(data) / 4
    finally:
        tracemalloc.stop()


def test_a_long_list_of_something_else_is_given_up_early(reader, monkeypatch):
    monkeypatch.setattr(importing, "MAX_STRANGERS", 3)
    assert reader.texts(zipped({"a.json": b"[1, 2, 3, never read", "b.json": turns("Q")})) == ["Q"]
    assert reader.skipped[0].startswith("record 1 and the rest in a.json")
