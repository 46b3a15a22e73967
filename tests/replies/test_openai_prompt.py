"""Images, earlier steps and Continue, as an OpenAI-compatible server gets them."""

import pytest

from steadychat.parts import Parts, ReasoningPart, TextPart, content_of
from steadychat.replies.openai.continuing import Continuation
from steadychat.replies.responder import Turn
from tests.replies.mock_model import refuses, says
from tests.replies.test_openai import ask

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
LOOK = {"role": "user", "content": [{"type": "text", "text": "Look"}, IMAGE]}
QUESTION = {"role": "user", "content": "Q"}
BLIND = [
    refuses(500, "image input is not supported - hint: you may need to provide the mmproj"),
    refuses(400, "m is not a multimodal model"),
    refuses(404, "No endpoints found that support image input"),
    refuses(400, "messages[0].content must be a string"),
]


def turn(*messages, reply=()):
    return Turn(list(messages), "u", "s", reply=reply)


def test_an_image_stays_an_image_when_its_message_is_joined_to_another():
    *_, [request] = ask(says("A"), turn=turn(QUESTION, LOOK))
    parts = [{"type": "text", "text": "Q"}, *LOOK["content"]]
    assert request.body["messages"] == [{"role": "user", "content": parts}]


@pytest.mark.parametrize("refusal", BLIND)
def test_a_model_that_sees_no_images_says_so_and_still_answers_the_next_question(refusal):
    _, error, requests = ask(refusal, turn=turn(LOOK))
    assert (str(error).startswith("The model cannot take this image."), len(requests)) == (True, 1)
    later = turn(LOOK, {"role": "assistant", "content": "No."}, QUESTION)
    chunks, _, requests = ask(refusal, says("A"), turn=later)
    assert chunks == ["A"]
    assert requests[1].body["messages"][0]["content"].startswith("Look\n\n[An image")


def test_earlier_steps_are_sent_as_alternating_words():
    call = {"id": "1", "type": "function", "function": {"name": "search", "arguments": '"tide"'}}
    steps = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "At six."},
    ]
    *_, [request] = ask(says("A"), turn=turn(QUESTION, *steps, QUESTION))
    assert request.body["messages"][1:] == [
        {"role": "assistant", "content": '[Called the tool search with "tide"]'},
        {"role": "user", "content": "[The tool search returned:]\nAt six.\n\nQ"},
    ]


def test_continue_sends_the_end_of_the_reply_and_asks_for_the_rest():
    earlier = "Long ago. " * 5000 + "The tide came in over the long sa"
    asked = turn(QUESTION, reply=(ReasoningPart("Hm"), TextPart(earlier)))
    chunks, _, [request] = ask(says("over the long", " sands", "."), turn=asked)
    question, so_far, go_on = request.body["messages"]
    assert (question, so_far) == (QUESTION, {"role": "assistant", "content": earlier[-12_000:]})
    assert go_on["content"].endswith("in over the long sa")
    assert chunks == ["nds", "."]


@pytest.mark.parametrize(
    ("earlier", "more", "whole"),
    [
        ("The tide came in", "tide came in slowly.", "The tide came in slowly."),
        ("The tide came in", "The tide came in slowly.", "The tide came in slowly."),
        ("The tide came in", " in waves.", "The tide came in in waves."),
        ("The tide came.\n\n", "tide came.\n\nIt left.", "The tide came.\n\nIt left."),
        ("```py\nx = first(", "```py\nx = first(1)\n```", "```py\nx = first(1)\n```"),
        ("```py\nx = 1\n", "```\nDone.", "```py\nx = 1\n```\nDone."),
        ("Run this:\n", "```py\nx\n```", "Run this:\n```py\nx\n```"),
        ("", "Hello", "Hello"),
    ],
)
@pytest.mark.parametrize("split", [list, lambda text: [text]], ids=["by character", "whole"])
def test_a_continued_reply_reads_as_one(earlier, more, whole, split):
    continuation = Continuation((TextPart(earlier),), 1000)
    assert earlier + "".join([*continuation.join(split(more)), *continuation.flush()]) == whole


def test_thinking_before_a_continuation_does_not_take_the_earlier_text_with_it():
    reply = (TextPart("The tide came in"),)
    answer = says("Where was I?", "\n</think>\n", "tide came in slowly.")
    chunks, *_ = ask(answer, turn=turn(QUESTION, reply=reply))
    assert content_of(Parts([*reply, *chunks])) == "The tide came in\n\n slowly."


def test_thinking_that_is_marked_as_such_does_not_split_a_continued_sentence():
    reply = (TextPart("The tide came in"),)
    answer = says("<think>Where was I?</think>", "tide came in slowly.")
    chunks, *_ = ask(answer, turn=turn(QUESTION, reply=reply))
    assert tuple(Parts([*reply, *chunks])) == (TextPart("The tide came in slowly."),)
