import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadychat.replies.openai.think_tags import ThinkTags
from steadychat.replies.responder import Reasoning, WasReasoning


def split(pieces):
    tags, reasoning, answer = ThinkTags(), "", ""
    for chunk in [*(chunk for piece in pieces for chunk in tags.feed(piece)), *tags.flush()]:
        match chunk:
            case Reasoning(text):
                reasoning += text
            case WasReasoning():
                reasoning, answer = reasoning + answer, ""
            case text:
                answer += text
    return reasoning, answer


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>Hm.</think>\n\nYes.", "Hm.", "Yes."),
        ("<thinking>Hm.</thinking>Yes.", "Hm.", "Yes."),
        ("<thought>Hm.</thought>Yes.", "Hm.", "Yes."),
        ("<Thinking>Hm.</Thinking>Yes.", "Hm.", "Yes."),
        ("<thought>Hm.</thought>\n<THOUGHT>So.</THOUGHT>Yes.", "Hm.So.", "Yes."),
        ("<think>Hm.</think><th>Yes.", "Hm.", "<th>Yes."),
        ("\n<think></think>Yes.", "", "Yes."),
        ("<think>Cut off </thi", "Cut off </thi", ""),
        ("<think>Is `</think>` a tag?</think>Yes.", "Is `</think>` a tag?", "Yes."),
        ("<think>Hm.</think>End with\n</think>\n", "Hm.", "End with\n</think>\n"),
        ("No opener.\n</think>\n\nYes.", "No opener.\n", "Yes."),
        ("No opener.</think>Yes.", "No opener.", "Yes."),
        ("No opener. </think>\nYes.", "No opener. ", "Yes."),
        ("```\nx\n```\n</think>\nYes.", "```\nx\n```\n", "Yes."),
        ("</think>Yes.", "", "Yes."),
    ],
)
def test_reasoning_is_told_from_the_answer(text, reasoning, answer):
    assert split([text]) == split(text) == (reasoning, answer)


@pytest.mark.parametrize(
    "text",
    [
        "  a < b and <thin",
        "<thinker>",
        "Close it with `</think>`.",
        "Use `text.</think>answer` there.",
        "It ends at </think>\nand goes on.",
        "</think> is the closer.",
        'Split on "</think>"',
        "The closer is **</think>**",
        "Models write <think>this</think>first.",
        "```xml\n</think>\n```",
        "````\n```\n</think>\n````",
        "~~~\n</think>\n~~~",
        "Code:\n\n    </think>\n",
    ],
)
def test_an_answer_that_mentions_the_tags_stays_as_it_is(text):
    assert split([text]) == split(text) == ("", text)


def test_plain_text_is_not_held_back():
    assert list(ThinkTags().feed("Hello")) == ["Hello"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(["<think>", "</think>", "</", "think>", "`", "```", *"a. \n<"])))
def test_chunk_boundaries_change_nothing(pieces):
    text = "".join(pieces)
    assert split(pieces) == split([text]) == split(text)
