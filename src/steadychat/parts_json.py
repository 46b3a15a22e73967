"""Parts and events as JSON, checked on the way in."""

import json
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError

from steadychat import events
from steadychat.events import Json
from steadychat.parts import Event, Part, PartError

T = TypeVar("T")
StoredChunk = tuple[str, str]
"""An event as a running reply keeps it: its kind, and its text or else its fields as JSON."""

MAX_DEPTH = 100
PART_TYPES: dict[str, type[Part]] = {kind.type: kind for kind in get_args(Part)}
_LINES: dict[str, Callable[[str], Event]] = {
    "reasoning": events.Reasoning,
    "status": events.Status,
    "caveat": events.Caveat,
}
_RECORDS: dict[str, Callable[..., Event]] = {
    "call": events.ToolCall,
    "result": events.ToolResult,
    "approval": events.Approval,
    "source": events.Source,
    "widget": events.Widget,
    "widget_state": events.WidgetState,
    **{f"{name}_part": kind for name, kind in PART_TYPES.items()},
}
_KINDS: dict[object, str] = {kind: name for name, kind in (_LINES | _RECORDS).items()}


def to_json(part: Part, *, metadata: bool = False) -> dict[str, Json]:
    """A step's metadata is the responder's own, so it is left out unless asked for."""
    found = {"type": part.type, **_fields(part)}
    if not metadata:
        found.pop("metadata", None)
    return found


def from_json(found: object) -> Part:
    """Raises `PartError` for anything but a well-formed part. Unknown keys are passed over."""
    if not isinstance(found, dict) or str(found.get("type")) not in PART_TYPES:
        raise PartError(f"A part is an object whose type is one of {', '.join(PART_TYPES)}.")
    return _checked(PART_TYPES[found["type"]], dumps(found))


def encode(event: Event) -> StoredChunk:
    """Raises `PartError` for a field of the wrong type, or a value that is not JSON."""
    match event:
        case str():
            return "text", event
        case events.WasReasoning():
            return "was_reasoning", ""
    kind = next(kind for kind in type(event).__mro__ if kind in _KINDS)
    if isinstance(event, events.Reasoning | events.Status):
        if not isinstance(event.text, str):
            raise PartError(f"{kind.__name__}.text must be a string.")
        return _KINDS[kind], event.text
    text = dumps(_fields(event), f"A {kind.__name__}")
    _checked(kind, text)
    return _KINDS[kind], text


def decode(chunk: StoredChunk) -> Event:
    kind, text = chunk
    if kind == "text":
        return text
    if kind == "was_reasoning":
        return events.WasReasoning()
    return _LINES[kind](text) if kind in _LINES else _RECORDS[kind](**json.loads(text))


def dumps(record: Json, what: str = "A part") -> str:
    """The fields of a part or an event, as JSON that UTF-8 can hold and any reader can parse."""
    try:
        text = json.dumps(record, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise PartError(f"{what} holds a value that is not JSON: {error}.") from error
    if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(record):
        raise PartError(f"{what} holds a value nested more than {MAX_DEPTH} deep.")
    return text.encode(errors="replace").decode()


def as_text(value: Json) -> str:
    """A step's input or output, for a model or a reader."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _too_deep(record: Json) -> bool:
    level = [record]
    for _ in range(MAX_DEPTH + 1):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list | tuple)]
    return bool(level)


def _fields(record: Any) -> dict[str, Json]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _checked(kind: type[T], text: str) -> T:
    try:
        record: T = _adapter(kind).validate_json(text, strict=True)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (kind.__name__, *first["loc"])))
        raise PartError(f"{where}: {first['msg']}.") from error
    return record


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
