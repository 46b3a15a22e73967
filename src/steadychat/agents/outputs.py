"""Turns what tools and agents return into what a responder yields."""

import json
from collections.abc import Iterator
from mimetypes import guess_extension
from typing import Any

from pydantic_core import to_jsonable_python

from steadychat import File, Reasoning, Source, Status, ToolCall, ToolResult, Widget

Yield = str | Reasoning | Status | ToolCall | ToolResult | Source | File | Widget


class Citation(Source):
    """A source that a model names in mid-sentence."""


def items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def shown(value: Any) -> Iterator[Yield]:
    """What a tool hands to the reader: one of our own types, alone or in a list."""
    return (item for item in items(value) if isinstance(item, Source | File | Widget | Status))


def unnamed_file(data: bytes, media_type: str, name: str | None = None) -> File:
    kind = "image" if media_type.startswith("image/") else "file"
    return File(name or kind + (guess_extension(media_type) or ""), data, media_type)


def plain(value: Any) -> Any:
    """Any value as JSON's types. NaN and the infinities become their names."""
    try:
        converted = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    except (ValueError, TypeError):  # It holds itself, say, or has a key that cannot be text.
        return str(value)
    return json.loads(json.dumps(converted), parse_constant=str)


def without_data(value: Any) -> Any:
    """A tool's result with each `File` only named, since that is shown as a part of its own."""
    if isinstance(value, list | tuple):
        return [without_data(item) for item in value]
    return {"name": value.name, "size": len(value.data)} if isinstance(value, File) else value


def as_answer(value: Any) -> str:
    """An agent's structured result, as Markdown."""
    if isinstance(value, str):
        return value
    return f"\n\n```json\n{json.dumps(plain(value), indent=2, ensure_ascii=False)}\n```"


class Paragraphs:
    """Keeps the texts of two messages apart where no other part comes between them."""

    def __init__(self) -> None:
        self._message: object = None

    def text(self, message: object, text: str) -> Iterator[str]:
        if text:
            yield text if self._message in (None, message) else f"\n\n{text}"
            self._message = message

    def interrupt(self) -> None:
        self._message = None
