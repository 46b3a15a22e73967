"""Reads a turn into one shape, which each adapter puts into its framework's words."""

import asyncio
import inspect
import json
from base64 import b64decode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from steadychat import File, Part, TextPart, ToolCall, ToolPart, Turn
from steadychat.agents.steps import original_id

GO_ON = "Go on with your last reply from exactly where it stopped. Repeat nothing."
DENIED = "The user denied this call."
RESULT_CHARACTERS = 4000
"""How much of each tool's result the model is sent again on Continue."""


@dataclass
class Entry:
    """A message of the model's context. For the role `tool`, `calls` has the call it answers."""

    role: str
    text: str
    files: list[File] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)


@dataclass
class Request:
    context: list[Entry]
    """Ends in the question, with its attachments."""
    continuation: list[Entry]
    """After Continue: the reply so far, and the request to go on."""
    approvals: dict[str, bool]
    """By the framework's own call ids."""
    saved: Any
    """After an approval: what the adapter kept in the `metadata` of a call that waited."""
    options: dict[str, Any]


async def read(turn: Turn, options: Mapping[str, Any]) -> Request:
    context = _entries(turn.messages)
    context[-1].files += await asyncio.to_thread(_other_files, turn)
    steps = (part for part in turn.reply if isinstance(part, ToolPart))
    saved = next((s.metadata for s in steps if s.id in turn.approvals and s.metadata), None)
    continuation = [*_so_far(turn.reply), Entry("user", GO_ON)] if turn.reply and not saved else []
    chosen = {name: await _for_turn(option, turn) for name, option in options.items()}
    approvals = {original_id(step): approved for step, approved in turn.approvals.items()}
    return Request(context, continuation, approvals, saved, chosen)


def arguments(text: str) -> Any:
    """A call's arguments, or their text where a model wrote something that is not JSON."""
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def keywords(call: ToolCall) -> dict[str, Any]:
    """Frameworks take only named arguments, while a step's input is any JSON."""
    return call.input if isinstance(call.input, dict) else {"input": call.input}


def _entries(messages: list[Any]) -> list[Entry]:
    entries, calls = [], {}
    for message in messages:
        entry = Entry(message["role"], "")
        content = message.get("content") or ""
        blocks: list[Any] = [{"text": content}] if isinstance(content, str) else content
        entry.text = "\n\n".join(block["text"] for block in blocks if "text" in block)
        entry.files = [_image(block["image_url"]["url"]) for block in blocks if "text" not in block]
        for call in message.get("tool_calls", ()):
            name, text = call["function"]["name"], call["function"]["arguments"]
            calls[call["id"]] = ToolCall(call["id"], name, arguments(text))
            entry.calls.append(calls[call["id"]])
        if entry.role == "tool":
            entry.calls = [calls[message["tool_call_id"]]]
        entries.append(entry)
    return entries


def _image(url: str) -> File:
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return File("image", b64decode(data), media_type)


def _other_files(turn: Turn) -> list[File]:
    """Images, and the text of documents, are in the messages already."""
    unread = (file for file in turn.files if file.stored.width is None and file.text is None)
    return [File(file.name, file.data, file.media_type) for file in unread]


def _so_far(reply: tuple[Part, ...]) -> Iterator[Entry]:
    text = ""
    for part in reply:
        if isinstance(part, TextPart):
            text = f"{text}\n\n{part.text}" if text else part.text
        elif isinstance(part, ToolPart):
            calls = [ToolCall(part.id, part.name, part.input)]
            result = DENIED if part.state == "denied" else part.error or part.output
            yield Entry("assistant", text, calls=calls)
            written = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
            if len(written) > RESULT_CHARACTERS:
                written = written[:RESULT_CHARACTERS] + " [shortened]"
            yield Entry("tool", written, calls=calls)
            text = ""
    if text:
        yield Entry("assistant", text)


async def _for_turn(option: Any, turn: Turn) -> Any:
    if inspect.iscoroutinefunction(option):
        return await option(turn)
    if not (inspect.isroutine(option) or isinstance(option, partial)):
        return option
    value = await asyncio.to_thread(option, turn)
    return await value if inspect.isawaitable(value) else value
