"""Holds a framework's events to the rules of a reply, where a step begins once and ends once.

Frameworks announce a call again when they resume, and some models give every call the same id.
Inputs and outputs become JSON here.
"""

from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from uuid import uuid4

from steadychat import Responder, Source, SourcePart, ToolCall, ToolPart, ToolResult, Turn
from steadychat.agents.outputs import Citation, Yield, plain

REPEAT = "--again-"


def original_id(step_id: str) -> str:
    return step_id.partition(REPEAT)[0]


def in_order(respond: Callable[[Turn], AsyncGenerator[Yield]]) -> Responder:
    async def ordered(turn: Turn) -> AsyncGenerator[Yield]:
        steps, cited = _Steps(turn), dict[str, str]()
        listed = {part.url for part in turn.reply if isinstance(part, SourcePart)}
        async with aclosing(respond(turn)) as outputs:
            async for output in outputs:
                if isinstance(output, ToolCall | ToolResult):
                    for event in steps.apply(output):
                        yield event
                elif isinstance(output, Citation):  # At once, it would break the sentence in two.
                    cited.setdefault(output.url, output.title)
                else:
                    if isinstance(output, Source):
                        listed.add(output.url)
                    yield output
        for url, title in cited.items():
            if url not in listed:
                yield Source(url, title)

    return ordered


@dataclass
class _Open:
    step_id: str
    answered: bool = False


class _Steps:
    def __init__(self, turn: Turn) -> None:
        steps = [part for part in turn.reply if isinstance(part, ToolPart)]
        self._used = {step.id for step in steps}
        self._open = {
            original_id(step.id): _Open(step.id, step.approved is not None)
            for step in steps
            if step.state == "running" or step.id in turn.approvals
        }

    def apply(self, event: ToolCall | ToolResult) -> Iterator[ToolCall | ToolResult]:
        step = self._open.get(event.id)
        if isinstance(event, ToolResult):
            if step:
                del self._open[event.id]
                yield replace(event, id=step.step_id, output=plain(event.output))
            return
        if step and not event.needs_approval:
            return
        if step and step.answered:  # It asks a second time, which is a step of its own.
            yield ToolResult(step.step_id)
        if not step or step.answered:
            suffix = REPEAT + uuid4().hex[:6] if event.id in self._used else ""
            step = self._open[event.id] = _Open(event.id + suffix)
            self._used.add(step.step_id)
        yield replace(event, id=step.step_id, input=plain(event.input))
