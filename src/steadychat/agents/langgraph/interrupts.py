"""A paused graph's questions as calls to approve, and the reader's answers as its next input."""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict
from uuid import uuid4

from langchain_core.messages import ToolMessage
from langgraph.types import Command, StateSnapshot

from steadychat import ToolCall
from steadychat.agents import outputs, turns

Answer = Callable[[Any, bool], Any]
END = object()
"""In place of an input: the graph is not to go on."""


class Asked(TypedDict):
    calls: dict[str, list[str]]
    """For each interrupt's id, the calls that answer it. Empty at a static breakpoint."""
    own: list[str]
    """The steps that stand for a question, and for no call of the model's."""


def ask(state: StateSnapshot, running: Mapping[str, Any]) -> tuple[list[ToolCall], Asked]:
    """`running` has the name and input of each call with no result yet."""
    free = [ToolCall(call_id, *call) for call_id, call in running.items()]
    calls: list[ToolCall] = []
    asked = Asked(calls={}, own=[])

    def step(name: str, given: Any, call_id: str | None = None) -> str:
        same = (c for c in free if (c.name, c.input) == (name, given) and call_id in (None, c.id))
        if call := next(same, None):
            free.remove(call)
        else:
            call = ToolCall(uuid4().hex, name, given)
            asked["own"].append(call.id)
        calls.append(call)
        return call.id

    for interrupt in state.interrupts:
        match outputs.plain(interrupt.value):
            case {"action_requests": list(actions), "review_configs": _}:
                ids = [step(action["name"], action["args"]) for action in actions]
            case {"type": "tool_approval", "name": name, "args": given, "tool_call_id": call_id}:
                ids = [step(name, given, call_id)]
            case value:
                ids = [step("confirm", value)]
        asked["calls"][interrupt.id] = ids
    if state.next and not calls:
        if free:
            return free, asked
        step("confirm", {"run": list(state.next)})
    return calls, asked


async def resume(
    graph: Any, config: Any, asked: Asked, approvals: Mapping[str, bool], answer: Answer | None
) -> object:
    state = await graph.aget_state(config)
    if asked["calls"]:
        return Command(
            resume={
                each.id: _answer(
                    each.value, [approvals[c] for c in asked["calls"][each.id]], answer
                )
                for each in state.interrupts
            }
        )
    if all(approvals.values()):
        return None
    if asked["own"]:
        return END
    # A breakpoint holds a whole node, so one denial skips all of its calls.
    skipped = "Not run, since the user denied a call beside it."
    refusals = [
        ToolMessage(skipped if approved else turns.DENIED, tool_call_id=call_id, status="error")
        for call_id, approved in approvals.items()
    ]
    await graph.aupdate_state(config, {"messages": refusals}, as_node=state.next[0])
    return None


def _answer(value: Any, approved: list[bool], answer: Answer | None) -> Any:
    decisions = [{"type": "approve" if each else "reject"} for each in approved]
    match value:  # The first two come from LangChain's HumanInTheLoopMiddleware.
        case {"action_requests": list(), "review_configs": _}:
            return {"decisions": decisions}
        case {"type": "tool_approval", "name": _, "args": _, "tool_call_id": _}:
            return decisions[0]
    return answer(value, approved[0]) if answer else approved[0]
