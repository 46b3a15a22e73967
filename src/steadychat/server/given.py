"""Turns the messages that a program hands to `Chat` into parts.

Content may be text, what a responder yields, parts that were read, or any of OpenAI's shapes.
"""

import base64
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from steadychat import parts_json
from steadychat.documents import suffix_for
from steadychat.events import File, Json, Reasoning, Source, ToolCall, ToolResult, Widget
from steadychat.model import ChatError, Message, NewMessage, Role
from steadychat.parts import (
    BLANK_LINE,
    FilePart,
    Part,
    PartError,
    Parts,
    TextPart,
    ToolPart,
    plain,
)
from steadychat.replies.checking import Checker
from steadychat.server import arguments
from steadychat.store import Store, files
from steadychat.transfer import markup
from steadychat.transfer.formats.openai import MEDIA

log = logging.getLogger("steadychat")

Element = str | Reasoning | ToolCall | ToolResult | Source | File | Widget | Part
Content = Element | Sequence[Element | Mapping[str, Any]] | None
KeepFile = Callable[[File | FilePart], FilePart]


def parts(role: Role, content: object, keep: KeepFile) -> tuple[Part, ...]:
    if isinstance(content, str):
        return plain(content)
    return _folded(role, _elements(content), keep)


def messages(given: object, keep: KeepFile) -> Iterator[NewMessage]:
    """OpenAI's tool calls, their results and the answer that follows them make one reply."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise ChatError(f"`messages` must be a list of dicts, not {type(given).__name__}.")
    with_calls: list[Element] = []
    number = left_out = 0

    def reply() -> Iterator[NewMessage]:
        if with_calls:
            yield NewMessage("assistant", parts=_folded("assistant", with_calls, keep))
            with_calls.clear()

    for number, value in enumerate(given, 1):
        with _numbered(number):
            if isinstance(value, Message):
                yield from reply()
                copied = parts(value.role, value.parts, keep)
                kept = value.status, value.reason, value.created_at
                yield NewMessage(value.role, "", "", *kept, copied, value.model)
                continue
            fields = _fields(value)
            if fields.get("role") == "tool" and with_calls:
                output = parts("assistant", fields.get("content"), keep)
                text = NewMessage("assistant", parts=output).content
                with_calls.append(ToolResult(fields.get("tool_call_id", ""), text))
            elif fields.get("role") in ("system", "developer", "tool", "function"):
                left_out += 1
            elif (role := arguments.role(fields.get("role"))) == "user":
                yield from reply()
                yield NewMessage(role, parts=parts(role, _content(fields), keep))
            elif calls := fields.get("tool_calls"):
                with_calls += [*_elements(fields.get("content")), *map(_call, calls)]
            elif fields.get("function_call") and not fields.get("content"):
                left_out += 1
            elif with_calls:
                with_calls += _elements(_content(fields))
                yield from reply()
            else:
                yield NewMessage(role, parts=parts(role, _content(fields), keep))
    with _numbered(number):
        yield from reply()
    if left_out:
        log.warning("System prompts and stray tool results are not stored: %d left out.", left_out)


def keep_file(
    store: Store, user: str, session_id: Callable[[], str], file: File | FilePart
) -> FilePart:
    """Stores a file, or a copy of one that the user has, in a conversation that is theirs."""
    if isinstance(file, FilePart):
        with store.snapshot() as connection:
            stored = files.get(connection, file.id, user)
        file = File(stored.name, b"".join(files.read(store, stored)), stored.media_type)
    name = arguments.typed("File.name", file.name, str)
    data = arguments.typed("File.data", file.data, bytes)
    media_type = arguments.optional("File.media_type", file.media_type)
    return files.add(store, session_id(), name, data, media_type).part


@contextmanager
def _numbered(number: int) -> Iterator[None]:
    try:
        yield
    except ChatError as error:
        raise type(error)(f"Message {number}: {error}") from None


def _fields(value: Any) -> Mapping[str, Any]:
    if hasattr(value, "model_dump"):  # What OpenAI's own client returns.
        value = value.model_dump()
    if not isinstance(value, Mapping):
        raise ChatError(f"A message is a dict of role and content, not {type(value).__name__}.")
    return value


def _content(fields: Mapping[str, Any]) -> object:
    if not fields.keys() & {"parts", "content", "refusal"}:
        raise ChatError("`content` is missing.")
    return fields.get("parts") or fields.get("refusal") or fields.get("content")


def _call(call: object) -> ToolCall:
    match call:
        case {"id": str(call_id), "function": {"name": str(name)} as function}:
            values: Json = function.get("arguments")
            with suppress(TypeError, ValueError):
                values = json.loads(values)
            return ToolCall(call_id, name, values)
    raise ChatError(f"A tool call has an id and a function with a name: {call!r:.80}")


def _elements(content: object) -> list[Element]:
    if content is None or isinstance(content, Element):
        return [content] if content else []
    if not isinstance(content, list | tuple):
        kind = type(content).__name__
        raise ChatError(f"`content` must be a str, a list of parts or None, not {kind}.")
    return [_element(each) for each in content]


def _element(given: object) -> Element:
    if isinstance(given, Element):
        return given
    match given:
        case {"type": "reasoning", "text": str(words)}:
            return Reasoning(words)
        case {"text": str(words)} | {"refusal": str(words)}:
            return words
        case {"image_url": {"url": str(url)} | str(url)} if url.startswith("data:"):
            return _file("image", url)
        case {"file": {"file_data": str(url), "filename": str(name)}} if url.startswith("data:"):
            return _file(name, url)
        case {"type": "tool" | "source" | "widget"} | {"type": "file", "id": _}:
            try:
                return parts_json.from_json(given)
            except PartError as error:
                raise ChatError(str(error)) from None
        case {"type": str(kind)} if kind in MEDIA:
            return markup.missing(MEDIA[kind])
    raise ChatError(f"A part of `content` must be text or what a responder yields: {given!r:.80}")


def _file(name: str, data_url: str) -> File:
    media_type, _, encoded = data_url.removeprefix("data:").partition(";base64,")
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        data = b""
    if not data:
        raise ChatError("A data: address must hold its file in base64.")
    suffix = "" if "." in name else suffix_for(media_type)
    return File(name + suffix, data, media_type)


def _folded(role: Role, elements: Sequence[Element], keep: KeepFile) -> tuple[Part, ...]:
    """Each str is a paragraph, unlike those that a responder yields."""
    folded, checker, after_text = Parts(), Checker(()), False
    for element in filter(None, elements):
        if role == "user" and not isinstance(element, str | TextPart | File | FilePart):
            raise ChatError(f"A user's message holds text and files, not {type(element).__name__}.")
        if isinstance(element, ToolPart) and element.abridged:
            raise ChatError(f"The step {element.id!r} is abridged. Read it with `chat.read`.")
        event = keep(element) if isinstance(element, File | FilePart) else element
        if isinstance(event, str) and after_text:
            event = BLANK_LINE + event
        after_text = isinstance(event, str)
        try:
            checker.accept(event)
            folded.apply(parts_json.decode(parts_json.encode(event)))  # As it will be read.
        except PartError as error:
            raise ChatError(str(error)) from None
    return folded.ended()
