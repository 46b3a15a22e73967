"""What a program may hand to `Chat`'s methods."""

from contextlib import closing

import pytest
from openai.types.chat import ChatCompletionMessage

from steadychat import Chat, ChatError, Listing, Slice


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
    made = chat.create(
        messages=[
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": parts},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "content": "42"},
            ChatCompletionMessage(role="assistant", content=None, refusal="No."),
            {"role": "assistant", "content": None},
        ]
    )
    chat.append(made.id, parts[:1])
    assert contents(chat, made.id) == ["Look\n\n*(Not imported: image)*", "No.", "", "Look"]
    assert "3 left out" in caplog.text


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
