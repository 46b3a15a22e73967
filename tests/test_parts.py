"""The reducer, and parts and events as JSON."""

import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.events import (
    Approval,
    Caveat,
    Reasoning,
    Source,
    Status,
    ToolCall,
    ToolResult,
    WasReasoning,
    Widget,
    WidgetState,
)
from steadychat.model import NewMessage
from steadychat.parts import (
    UNFINISHED,
    FilePart,
    PartError,
    Parts,
    ReasoningPart,
    TextPart,
    ToolPart,
    WidgetPart,
)
from steadychat.parts_json import decode, encode, from_json, to_json

CALL, ASK = ToolCall("c", "rm", 1), ToolCall("c", "rm", 2, needs_approval=True)
EVENTS = [
    *("a", "b\n", "", Reasoning("r"), Status("s"), Caveat("c"), WasReasoning()),
    *(CALL, ASK, ToolResult("c", {"n": [1]}), ToolResult("c", error="no", metadata=[1])),
    *(Approval("c", True), Approval("c", False), Source("https://a.example", "A")),
    *(Widget("w", {}), WidgetState(0, {"n": 1}), TextPart("t"), FilePart("f", "a", "a/b", 1)),
]


def test_content_has_a_blank_line_where_another_part_came_between():
    events = ["Let me ", Status("…"), "search.", Reasoning("Hm"), Reasoning("."), "Found it."]
    message = NewMessage("assistant", parts=tuple(Parts(events)))
    assert (message.content, message.reasoning) == ("Let me search.\n\nFound it.", "Hm.")
    with pytest.raises(ValueError, match="text of its parts"):
        NewMessage("assistant", "Other", parts=message.parts)


@pytest.mark.parametrize(
    ("events", "state", "at_the_end"),
    [
        ([CALL], "running", "failed"),
        ([CALL, ToolResult("c")], "done", "done"),
        ([CALL, ToolResult("c", error="")], "failed", "failed"),
        ([CALL, ASK], "needs_approval", "denied"),
        ([ASK, Approval("c", True)], "running", "failed"),
        ([ASK, Approval("c", False), ToolResult("c", "Skipped")], "denied", "denied"),
    ],
)
def test_a_step_names_its_state(events, state, at_the_end):
    parts = Parts(events)
    [step], [last] = parts, parts.ended()
    assert (step.state, last.state) == (state, at_the_end)
    assert (last.error == UNFINISHED) == (state == "running")


@pytest.mark.parametrize(
    "events",
    [
        [CALL, CALL],
        [ToolResult("c")],
        [CALL, ToolResult("c"), ToolResult("c")],
        [ASK, ToolResult("c")],
        [ASK, ASK],
        [ASK, Approval("c", True), ASK],
        [ASK, Approval("c", False), Approval("c", True)],
    ],
)
def test_a_call_is_made_answered_and_ended_once(events):
    parts = Parts(events[:-1])
    with pytest.raises(PartError, match="'c'"):
        parts.apply(events[-1])


def test_text_that_was_reasoning_leaves_earlier_steps_and_continued_text_alone():
    after_step = Parts(["A", CALL, Reasoning("B"), "C", WasReasoning(), "D"])
    assert [p for p in after_step if p.type != "tool"] == [
        TextPart("A"),
        ReasoningPart("BC"),
        TextPart("D"),
    ]
    continued = Parts([TextPart("Kept"), "Hm", WasReasoning()])
    assert list(continued) == [TextPart("Kept"), ReasoningPart("Hm")]


def test_a_small_chunk_does_not_copy_the_text_before_it():
    parts = Parts(["x" * 4_000_000])
    tracemalloc.start()
    try:
        parts.apply("y")
        assert tracemalloc.get_traced_memory()[1] < 10_000
    finally:
        tracemalloc.stop()
    assert parts[0].text[-2:] == "xy"


@given(st.lists(st.sampled_from(EVENTS), max_size=12))
def test_stored_events_fold_to_the_same_parts_however_often_they_are_read(events):
    live, stored = Parts(), []
    for event in events:
        before = list(live)
        try:
            index = live.apply(event)
        except PartError:
            assert list(live) == before
            continue
        stored.append(json.loads(json.dumps(encode(event))))
        if not isinstance(event, WasReasoning):
            assert all(part == before[at] for at, part in enumerate(live) if at != index)
    assert list(Parts(map(decode, stored))) == list(live)
    assert [from_json(to_json(part, metadata=True)) for part in live] == list(live)


def test_metadata_is_left_out_unless_asked_for():
    assert "secret" not in str(to_json(ToolPart("c", "rm", metadata="secret")))


@pytest.mark.parametrize(
    "found",
    [
        None,
        {"type": []},
        {"type": "text"},
        {"type": "text", "text": 1},
        {"type": "tool", "id": "c", "name": "n", "state": "lost"},
        {**to_json(WidgetPart("w")), "props": json.loads("[" * 200 + "]" * 200)},
    ],
)
def test_a_malformed_part_is_refused(found):
    with pytest.raises(PartError):
        from_json(found)
