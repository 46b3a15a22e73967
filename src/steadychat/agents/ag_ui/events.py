"""Reads a run's events into parts, and into the messages that the server needs back to resume."""

from base64 import b64decode, urlsafe_b64decode
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from ag_ui import core as ag
from pydantic import TypeAdapter, ValidationError

from steadychat import File, Reasoning, ReplyError, Source, Status, ToolCall, ToolResult, Widget
from steadychat.agents import outputs, turns
from steadychat.agents.outputs import Yield

EVENT: TypeAdapter[ag.Event] = TypeAdapter(ag.Event)


class Events:
    def __init__(self, messages: list[dict[str, Any]]) -> None:
        self.messages = list(messages)
        self.calls = {c["id"]: c for message in messages for c in message.get("toolCalls", ())}
        self.waiting: dict[str, ToolCall] = {}
        """For each interrupt's id, the step that answers it."""
        self.held: list[Yield] = []
        """The latest result and its files, until it is known whether the tool failed."""
        self.finished = False
        self._earlier = len(messages)
        self._chunked: str | None = None
        """The call that is arriving in chunks. No event marks its end."""
        self._paragraphs = outputs.Paragraphs()

    def translate(self, data: str) -> Iterator[Yield]:
        try:
            event = EVENT.validate_json(data)
        except ValidationError as error:
            if not data or error.errors()[0]["type"] == "union_tag_invalid":
                return  # A keep-alive, or an event from another version of the protocol.
            raise
        chunk = event if isinstance(event, ag.ToolCallChunkEvent) else None
        goes_on = chunk.tool_call_id in (None, self._chunked) if chunk else event.type == "RAW"
        if self._chunked and not goes_on:
            yield self._step(self._chunked)
            self._chunked = None
        if isinstance(event, ag.ReasoningEncryptedValueEvent | ag.MessagesSnapshotEvent):
            yield from self._translate(event)  # A step ends with its first result, so these lead.
            yield from self.release()
        else:
            yield from self.release()
            yield from self._translate(event)

    def release(self) -> list[Yield]:
        held, self.held = self.held, []
        return held

    def _translate(self, event: ag.Event) -> Iterator[Yield]:
        match event:
            case ag.TextMessageContentEvent() | ag.TextMessageChunkEvent() if event.delta:
                message = self._message("assistant", event.message_id)
                message["content"] += event.delta
                yield from self._paragraphs.text(message["id"], event.delta)
            case ag.ReasoningMessageContentEvent() | ag.ReasoningMessageChunkEvent() if event.delta:
                self._message("reasoning", event.message_id)["content"] += event.delta
                self._paragraphs.interrupt()
                yield Reasoning(event.delta)
            case ag.ToolCallStartEvent():
                self._start(event.tool_call_id, event.tool_call_name)
            case ag.ToolCallArgsEvent() if event.tool_call_id in self.calls:
                self.calls[event.tool_call_id]["function"]["arguments"] += event.delta
            case ag.ToolCallEndEvent() if event.tool_call_id in self.calls:
                yield self._step(event.tool_call_id)
            case ag.ToolCallChunkEvent():
                if not self._chunked:
                    self._chunked = event.tool_call_id or uuid4().hex
                    self._start(self._chunked, event.tool_call_name or "tool")
                self.calls[self._chunked]["function"]["arguments"] += event.delta or ""
            case ag.ToolCallResultEvent():
                content = event.model_dump(mode="json", by_alias=True, exclude_none=True)["content"]
                message = self._message("tool", event.message_id)
                message.update(content=content, toolCallId=event.tool_call_id)
                self.held = list(_result(event.tool_call_id, content))
            case ag.ReasoningEncryptedValueEvent():
                yield from self._annotate(event)
            case ag.MessagesSnapshotEvent():
                yield from self._snapshot(event.messages)
            case ag.StepStartedEvent():
                yield Status(event.step_name)
            case ag.CustomEvent():
                yield from _custom(event.name, event.value)
            case ag.RunErrorEvent():
                raise ReplyError(event.message)
            case ag.RunFinishedEvent():
                self.finished = True
                if isinstance(event.outcome, ag.RunFinishedInterruptOutcome):
                    self.waiting = {each.id: self._ask(each) for each in event.outcome.interrupts}
                elif event.result is not None and len(self.messages) == self._earlier:
                    yield outputs.as_answer(event.result)

    def _message(self, role: str, name: str | None) -> Any:
        """The message of that id, or with none the latest; a new one if there is no such."""
        recent = self.messages[self._earlier :] if name else self.messages[self._earlier :][-1:]
        for message in reversed(recent):
            if message["role"] == role and name in (None, message["id"]):
                return message
        self.messages.append({"id": name or uuid4().hex, "role": role, "content": ""})
        return self.messages[-1]

    def _start(self, call_id: str, name: str) -> None:
        self.calls[call_id] = {"id": call_id, "function": {"name": name, "arguments": ""}}
        self._message("assistant", None).setdefault("toolCalls", []).append(self.calls[call_id])

    def _step(self, call_id: str) -> ToolCall:
        self._paragraphs.interrupt()
        function = self.calls[call_id]["function"]
        return ToolCall(call_id, function["name"], turns.arguments(function["arguments"] or "{}"))

    def _ask(self, interrupt: ag.Interrupt) -> ToolCall:
        if interrupt.tool_call_id and interrupt.tool_call_id in self.calls:
            return self._step(interrupt.tool_call_id)
        return ToolCall(uuid4().hex, "confirm", interrupt.message or interrupt.reason)

    def _annotate(self, event: ag.ReasoningEncryptedValueEvent) -> Iterator[Yield]:
        for entity in (*self.messages, *self.calls.values()):
            if entity["id"] == event.entity_id:
                entity["encryptedValue"] = event.encrypted_value
                # A result's event cannot say that the tool failed. Pydantic AI says it here.
                match turns.arguments(event.encrypted_value):
                    case {"pydantic_ai": {"outcome": _}} if "toolCallId" in entity:
                        yield ToolResult(entity["toolCallId"], error=str(entity["content"]))

    def _snapshot(self, messages: list[ag.Message]) -> Iterator[Yield]:
        """It names the tools that failed, and some servers send their answer in no other way."""
        asked = max((at for at, each in enumerate(messages) if each.role == "user"), default=-1)
        silent = len(self.messages) == self._earlier
        known = {message["id"] for message in self.messages} if silent else ()
        for message in (each for each in messages[asked + 1 :] if each.id not in known):
            if silent:
                self.messages.append(message.model_dump(mode="json", by_alias=True))
            if silent and isinstance(message, ag.AssistantMessage):
                yield from self._paragraphs.text(message.id, message.content or "")
                for call in message.tool_calls or ():
                    self.calls[call.id] = call.model_dump()
                    yield self._step(call.id)
            elif isinstance(message, ag.ToolMessage) and message.error:
                yield ToolResult(message.tool_call_id, error=message.error)
            elif isinstance(message, ag.ToolMessage) and silent:
                yield from _result(message.tool_call_id, self.messages[-1]["content"])


def _result(call_id: str, content: Any) -> Iterator[Yield]:
    output = turns.arguments(content) if isinstance(content, str) else content
    files, rest = [], []
    for item in outputs.items(output):
        match item:
            case {"source": {"type": "data", "value": str(data), "mimeType": str(media_type)}}:
                files.append(outputs.unnamed_file(b64decode(data), media_type))
            case {"kind": "binary", "data": str(data), "media_type": str(media_type)}:
                files.append(outputs.unnamed_file(urlsafe_b64decode(data), media_type))
            case _:
                rest.append(item)
    yield ToolResult(call_id, rest if files else output)
    yield from files


def _custom(name: str, value: Any) -> Iterator[Yield]:
    """The protocol has no events for these."""
    match name, value:
        case "source", {"url": str(url)}:
            yield Source(url, value.get("title") or "")
        case "file", {"name": str(file_name), "data": str(data)}:
            yield File(file_name, b64decode(data), value.get("media_type"))
        case "widget", {"name": str(widget), "props": props}:
            yield Widget(widget, props)
        case "status", {"text": str(text)}:
            yield Status(text)
