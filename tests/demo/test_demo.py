import asyncio
import re
from datetime import timedelta
from itertools import pairwise

import pytest

from steadychat import demo
from steadychat.replies.responder import Turn

MESSAGES = list(demo.conversation())
QUESTIONS = [message.content for message in MESSAGES[::2]]
ANSWERS = [message.content for message in MESSAGES[1::2]]


@pytest.mark.parametrize("rounds", [0, 1, 2, 3, 7, 30, 1000, 2000])
def test_rounds_alternate_in_time_order_and_end_light(rounds):
    messages = list(demo.conversation(rounds))
    assert [message.role for message in messages] == ["user", "assistant"] * rounds
    assert all(a.created_at < b.created_at for a, b in pairwise(messages))
    assert all(len(message.content) < 3000 for message in messages[-10:])


def test_conversation_is_the_same_every_time():
    assert list(demo.conversation()) == MESSAGES


def test_conversation_spans_a_year():
    assert timedelta(350) < MESSAGES[-1].created_at - MESSAGES[0].created_at < timedelta(366)


def test_every_question_names_its_chapter_and_differs_within_the_navigators_width():
    chapters = [int(re.match(r"Ch\. (\d+)", question)[1]) for question in QUESTIONS]
    assert {b - a for a, b in pairwise(chapters)} == {0, 1}
    assert len({question[:40] for question in QUESTIONS}) == len(QUESTIONS)


def test_some_replies_are_very_long():
    assert sum(len(answer) >= 30_000 for answer in ANSWERS) >= 10


@pytest.mark.parametrize("mark", ["\n## ", "\n1. ", "\n| --- |", "```python", "$$", "，\n", "\n> "])
def test_replies_show_each_kind_of_content(mark):
    assert any(mark in "\n" + answer for answer in ANSWERS)


def test_no_slot_is_left_unfilled():
    assert not [message for message in MESSAGES if "«" in message.content]


def test_no_sentence_comes_twice_on_a_screen():
    for answers in pairwise(ANSWERS):
        screen = answers[0][-2000:] + "\n" + answers[1][:2000]
        sentences = re.findall(r"[A-Z][^.\n]{50,}\.", screen)
        assert len(sentences) == len(set(sentences))


@pytest.mark.parametrize(
    ("question", "characters", "seconds"),
    [("Does it belong?", (2500, 5000), (4, 12)), ("A long one!", (30_000, 33_000), (15, 30))],
)
def test_responder_says_it_is_a_demo_and_paces_itself(monkeypatch, question, characters, seconds):
    pauses = []

    async def pause(length):
        pauses.append(length)

    async def read():
        turn = Turn([{"role": "user", "content": question}], "user", "session")
        return "".join([piece async for piece in demo.respond(turn)])

    monkeypatch.setattr(asyncio, "sleep", pause)
    text = asyncio.run(read())
    assert "demo reply: no model" in text.splitlines()[0]
    assert characters[0] < len(text) < characters[1]
    assert seconds[0] < sum(pauses) < seconds[1]
