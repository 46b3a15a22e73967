"""Pydantic AI: its history is made from ours, and its events become parts."""

from collections.abc import AsyncGenerator, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pydantic_ai as ai
from pydantic_ai import messages as m
from pydantic_ai.capabilities import ReinjectSystemPrompt

from steadychat import LengthLimit, Reasoning, ReplyError, Responder, ToolCall, ToolResult, Turn
from steadychat.agents import outputs, steps, turns
from steadychat.agents.outputs import Yield


def responder(agent: Any, options: Mapping[str, Any]) -> Responder:
    if not isinstance(agent, ai.agent.AbstractAgent):
        raise TypeError(f"from_pydantic_ai takes an Agent, not {type(agent).__name__}")

    async def respond(turn: Turn) -> AsyncGenerator[Yield]:
        request = await turns.read(turn, options)
        run = _settings(agent, turn, request)
        history = [_message(entry) for entry in request.context if entry.role != "system"]
        if request.saved:
            reply = m.ModelMessagesTypeAdapter.validate_json(request.saved)
            run["deferred_tool_results"] = ai.DeferredToolResults(approvals={**request.approvals})
            run["message_history"] = history + reply
        else:
            reply = [_message(entry) for entry in request.continuation[:-1]]
            run["message_history"] = history + reply if reply else history[:-1]
            run["user_prompt"] = _prompt((request.continuation or request.context)[-1])
        events = Events()
        try:
            async with agent.run_stream_events(**run) as stream:
                async for event in stream:
                    if isinstance(event, ai.AgentRunResultEvent):
                        result = event.result
                    for output in events.translate(event):
                        yield output
        except ai.ModelHTTPError as error:
            raise ReplyError(f"The model's server answered {error.status_code}.") from error
        except ai.UsageLimitExceeded as error:
            raise ReplyError("The agent reached its usage limit.") from error
        # The first request of a new reply is the question, which the store has.
        reply += result.new_messages()[0 if reply else 1 :]
        for output in events.finish(result.output, reply):
            yield output
        if result.response.finish_reason == "length" and isinstance(result.output, str):
            raise LengthLimit

    return steps.in_order(respond)


def _settings(agent: Any, turn: Turn, request: turns.Request) -> dict[str, Any]:
    run = {"conversation_id": turn.session_id, **request.options}
    system = [entry.text for entry in request.context if entry.role == "system"]
    run["instructions"] = [*outputs.items(run.get("instructions") or []), *system]
    # An agent that is given a history would otherwise leave its own `system_prompt` out.
    run["capabilities"] = [*run.get("capabilities", ()), ReinjectSystemPrompt()]
    if not getattr(agent, "_output_validators", None):  # With those, a run may not set the type.
        types = outputs.items(run.get("output_type", agent.output_type))
        if ai.DeferredToolRequests not in types:
            run["output_type"] = [*types, ai.DeferredToolRequests]
    return run


def _prompt(entry: turns.Entry) -> str | list[m.UserContent]:
    files = [m.BinaryContent(file.data, media_type=str(file.media_type)) for file in entry.files]
    return [entry.text, *files] if files else entry.text


def _message(entry: turns.Entry) -> m.ModelMessage:
    if entry.role == "user":
        return m.ModelRequest([m.UserPromptPart(_prompt(entry))])
    if entry.role == "tool":
        [call] = entry.calls
        return m.ModelRequest([m.ToolReturnPart(call.name, entry.text, call.id)])
    calls = [m.ToolCallPart(call.name, turns.keywords(call), call.id) for call in entry.calls]
    return m.ModelResponse([m.TextPart(entry.text), *calls] if entry.text else calls)


class Events:
    def __init__(self) -> None:
        self._answered = False
        """Whether text has come since the last step."""

    def translate(self, event: object) -> Iterator[Yield]:
        match event:
            case (
                m.PartStartEvent(part=m.TextPart(content=text))
                | m.PartDeltaEvent(delta=m.TextPartDelta(content_delta=text))
            ) if text:
                self._answered = True
                yield text
            case (
                m.PartStartEvent(part=m.ThinkingPart(content=thought))
                | m.PartDeltaEvent(delta=m.ThinkingPartDelta(content_delta=str(thought)))
            ) if thought:
                yield Reasoning(thought)
            case m.PartEndEvent(part=m.TextPart(citations=citations)):
                for source in (s for citation in citations or () for s in citation.sources):
                    if isinstance(source, m.WebCitationSource):
                        yield outputs.Citation(source.url, source.title or "")
            case m.ModelResponseRejectedEvent() if self._answered:
                self._answered = False
                yield "\n\n"  # The model's next attempt follows.
            case m.PartStartEvent(part=m.FilePart(content=file)):
                yield outputs.unnamed_file(file.data, file.media_type)
            case m.FunctionToolCallEvent(part=call):
                yield _call(call)
            case m.PartEndEvent(part=m.NativeToolCallPart() as native):
                yield _call(native)
            case m.FunctionToolResultEvent(part=m.ToolReturnPart() as result, content=more):
                self._answered = False
                yield from _result(result, more)
            case m.PartStartEvent(part=m.NativeToolReturnPart() as returned):
                yield from _result(returned, None)

    def finish(self, output: object, reply: list[m.ModelMessage]) -> Iterator[Yield]:
        if isinstance(output, ai.DeferredToolRequests):
            if output.calls:
                name = output.calls[0].tool_name
                raise ReplyError(f"The tool {name} waits for a result from outside the agent.")
            saved: str | None = _dump(reply)
            for call in output.approvals:
                yield replace(_call(call), needs_approval=True, metadata=saved)
                saved = None
        elif not self._answered and not isinstance(output, m.BinaryContent | None):
            yield from list(outputs.shown(output)) or [outputs.as_answer(output)]


def _call(part: m.BaseToolCallPart) -> ToolCall:
    given = turns.arguments(part.args) if isinstance(part.args, str) else part.args
    return ToolCall(part.tool_call_id, part.tool_name, given or {})


def _result(part: m.BaseToolReturnPart, more: object) -> Iterator[Yield]:
    if part.outcome != "success":
        yield ToolResult(part.tool_call_id, error=part.model_response_str())
        return
    contents = outputs.items(part.content)
    files = [item for item in contents + outputs.items(more) if isinstance(item, m.BinaryContent)]
    rest = [item for item in contents if not isinstance(item, m.BinaryContent)]
    output = part.content if len(rest) == len(contents) else rest
    yield ToolResult(part.tool_call_id, outputs.without_data(output))
    yield from (outputs.unnamed_file(file.data, file.media_type) for file in files)
    yield from outputs.shown(contents + outputs.items(part.metadata))


def _dump(reply: list[m.ModelMessage]) -> str:
    """The framework's own record, which has the signatures that providers want back."""
    return m.ModelMessagesTypeAdapter.dump_json(reply).decode()
