"""What a program may hand to `Chat`'s methods."""

from contextlib import closing

import pytest
from openai.types.chat import ChatCompletionMessage

from steadychat import (
    Chat,
    ChatError,
    File,
    Listing,
    NotFound,
    Slice,
    Source,
    ToolCall,
    ToolPart,
    ToolResult,
    Widget,
)

GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


@pytest.fixture
def chat(db):
    with closing(Chat(lambda turn: [], db)) as chat:
        yield chat


def contents(chat, session):
    return [message.content for message in chat.read(session).items]


def test_a_generator_of_messages_may_write_to_the_same_chat(chat):
    log = chat.create("Log").id

    def messages():
        for number in range(1001):
            if number % 1000 == 0:
                chat.append(log, f"At {number}")
            yield {"role": "user", "content": "Q"}

    assert chat.create("Long", messages()).length == 1001
    assert contents(chat, log) == ["At 0", "At 1000"]


def test_openais_shapes_are_accepted(chat, caplog):
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "x"}}]
    call = {"id": "1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
    picture = {"type": "image_url", "image_url": {"url": "data:image/gif;base64," + GIF}}
    made = chat.create(
        messages=[
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [*parts, picture]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "42"},
            ChatCompletionMessage(role="assistant", content=None, refusal="No."),
            {"role": "assistant", "content": None},
        ]
    )
    chat.append(made.id, parts[:1])
    assert contents(chat, made.id) == ["Look\n\n*(Not imported: image)*", "No.", "", "Look"]
    question, reply, *_ = chat.read(made.id).items
    assert (question.parts[1].name, question.parts[1].width) == ("image.gif", 1)
    assert reply.parts[0] == ToolPart("1", "add", {"a": 1}, "42", state="done")
    assert "1 left out" in caplog.text


def test_parts_are_read_back_whole_and_can_be_copied(chat):
    session, output = chat.create().id, {"rows": ["x" * 5000]}
    events = ["Looking.", ToolCall("1", "find", "q"), ToolResult("1", output), Source("https://a")]
    sent = chat.append(session, [*events, File("a.txt", b"A"), Widget("form", {}), "Found."])
    [read] = chat.read(session).items
    assert read == sent
    assert " ".join(part.type for part in read.parts) == "text tool source file widget text"
    assert (read.content, read.parts[1].output) == ("Looking.\n\nFound.", output)

    copy = chat.create("Copy", [read]).id
    chat.delete(session)
    [copied] = chat.read(copy).items
    assert copied.parts[:3] == read.parts[:3]
    assert chat.append(copy, copied.parts[3]).parts == (copied.parts[3],)


def test_a_program_searches_corrects_forks_and_deletes(chat):
    session = chat.create("T", [{"role": "user", "content": text} for text in ("tide", "B")]).id
    [hit] = chat.search("tide").items
    assert chat.update(session, hit.id, "sand").id == hit.id
    assert (contents(chat, session), chat.search("tide").total) == (["sand", "B"], 0)
    fork = chat.fork(session, hit.id).id
    assert (chat.search("sand").total, chat.search("sand", fork).total) == (2, 1)
    chat.delete(session)
    assert [each.id for each in chat.conversations().items] == [fork]
    assert contents(chat, fork) == ["sand"]


def test_no_method_reaches_another_users_conversation_or_file(chat):
    session, own = chat.create().id, chat.create(user="bob").id
    message = chat.append(session, ["secret", File("a.txt", b"A")])
    for method, *arguments in [
        (chat.read, session),
        (chat.append, session, File("b.txt", b"B")),
        (chat.append, own, message.parts),
        (chat.create, "", [message]),
        (chat.update, session, message.id, "Mine"),
        (chat.fork, session, message.id),
        (chat.delete, session),
        (chat.search, "secret", session),
    ]:
        with pytest.raises(NotFound):
            method(*arguments, user="bob")
    assert (chat.search("secret", user="bob").total, chat.read(session).items) == (0, [message])


def test_the_methods_take_their_arguments_in_the_guides_order(chat):
    session = chat.create("T", []).id
    first, second = (chat.append(session, name, "user", name) for name in "AB")
    page, listing = chat.read(session, 1, None, first.cursor), chat.conversations(1, None)
    assert (type(page), page.items, isinstance(listing, Listing)) == (Slice, [second], True)


def test_a_bad_argument_is_named_and_nothing_is_stored(chat):
    session, good = chat.create().id, {"role": "user", "content": "Q"}
    for cause, method, *arguments in [
        ("`title`", chat.create, [good]),
        ("`messages`", chat.create, "", good),
        ("Message 2: .* not str", chat.create, "", [good, "Q"]),
        ("role .* not None", chat.create, "", [{"content": "Q"}]),
        ("`content` is missing", chat.create, "", [{"role": "user", "text": "Q"}]),
        ("`content` .* not bytes", chat.append, session, b"Q"),
        ("A part", chat.append, session, [{"type": "text", "text": 1}]),
        ("No call", chat.append, session, ToolResult("1")),
        ("not JSON", chat.append, session, Widget("form", {1})),
        ("`File.data`", chat.append, session, File("a.txt", "A")),
        ("text and files", chat.append, session, Source("https://a"), "user"),
        ("`query`", chat.search, None),
        ("`content`", chat.update, session, "m", ["Q"]),
        ("empty", chat.append, session, None),
        ("`client_id`", chat.append, session, "Q", "user", 41),
        ("`client_id`", chat.append, session, "Q", "user", "x" * 601),
        ("`session_id` .* not Conversation", chat.read, chat.conversations().items[0]),
        ("`limit`", chat.read, session, "5"),
        ("`before`", chat.conversations, 5, 5),
        ("`user`", lambda: chat.create(user=7)),
        ("`user`", lambda: chat.conversations(user="\0")),
    ]:
        with pytest.raises(ChatError, match=cause):
            method(*arguments)
    assert [each.length for each in chat.conversations(10**30).items] == [0]
