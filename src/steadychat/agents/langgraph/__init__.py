"""LangGraph: each reply is one run of the graph, on the messages of our store."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from langgraph.errors import GraphRecursionError

from steadychat import LengthLimit, ReplyError, Responder, ToolResult, Turn
from steadychat.agents import outputs, steps, turns
from steadychat.agents.langgraph import interrupts
from steadychat.agents.langgraph.checkpoints import Checkpoints
from steadychat.agents.langgraph.messages import Events, from_entry
from steadychat.agents.outputs import Yield


def responder(
    graph: Any, answer: interrupts.Answer | None, options: Mapping[str, Any]
) -> Responder:
    if not hasattr(graph, "channels") or not hasattr(graph, "astream"):
        raise TypeError("from_langgraph takes a compiled graph: call its compile() first")
    if "messages" not in graph.channels:
        raise TypeError("from_langgraph takes a graph whose state has `messages`")

    async def respond(turn: Turn) -> AsyncGenerator[Yield]:
        request = await turns.read(turn, options)
        run, saved = request.options, request.saved
        added, config = run.pop("input", {}), run.pop("config", {})
        configurable = {"thread_id": turn.session_id, **config.get("configurable", {})}
        config = {**config, "configurable": configurable}
        checkpoints = Checkpoints(graph, turn)
        start: Any
        if saved:
            checkpoints.load(saved["checkpoints"])
            events = Events(set(saved["seen"]), saved["running"])
            for call_id in saved["asked"]["own"]:
                yield ToolResult(call_id)
            start = await interrupts.resume(
                checkpoints.graph, config, saved["asked"], request.approvals, answer
            )
            if start is interrupts.END:
                return
        else:
            messages = [from_entry(entry) for entry in request.context + request.continuation]
            events = Events({str(message.id) for message in messages}, {})
            start = {**await checkpoints.earlier_state(), **added, "messages": messages}
        stream = checkpoints.graph.astream(
            start,
            config,
            stream_mode=["messages", "values", "custom"],
            subgraphs=True,
            durability="exit",
            version="v2",
            **run,
        )
        try:
            async with aclosing(stream):
                async for event in stream:
                    for output in events.translate(event):
                        yield output
        except GraphRecursionError as error:
            raise ReplyError("The agent reached its limit of steps.") from error
        state = await checkpoints.graph.aget_state(config)
        calls, asked = interrupts.ask(state, events.running)
        if not calls:
            await checkpoints.keep_state()
            if (result := state.values.get("structured_response")) and not events.answered:
                yield outputs.as_answer(result)
            if events.cut_off:
                raise LengthLimit
            return
        saved = {
            "checkpoints": checkpoints.dump(),
            "seen": list(events.seen),
            "running": events.running,
            "asked": asked,
        }
        for call in calls:
            yield replace(call, needs_approval=True, metadata=saved if call is calls[0] else None)

    return steps.in_order(respond)
