"""A message's parts as rows.

Its text is kept once, in `content` and `reasoning`, and `parts` says where the other parts come
between. What is large in a step is kept apart, so that a page is read without it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from steadychat.parts import (
    BLANK_LINE,
    FilePart,
    Part,
    ReasoningPart,
    SourcePart,
    TextPart,
    ToolPart,
    content_of,
    ended,
    plain,
)
from steadychat.parts_json import PART_TYPES, as_text, dumps, to_json
from steadychat.store.schema import bodies, messages, whole_steps

COLUMNS = (bodies.c.content, bodies.c.reasoning, bodies.c.parts)
VALUE_CHARACTERS = 4000
"""The most of one input, output or error that is read with its message."""
ALL_VALUES_CHARACTERS = 200_000
"""Shared among a message's steps."""
MAX_STEP_SIZE = 2000
_VALUES = ("input", "output", "error")
_PLAIN: tuple[list[type], ...] = ([], [TextPart], [ReasoningPart], [ReasoningPart, TextPart])


class Layout(NamedTuple):
    json: str | None
    """For the `parts` column; None if the text says it all."""
    apart: dict[int, str]
    """Whole steps as JSON, by their index among the parts."""
    steps_size: int = 0
    """Roughly what its steps cost a model, which is sent them shortened."""


def lay_out(parts: Sequence[Part]) -> Layout:
    if list(map(type, parts)) in _PLAIN:
        return Layout(None, {})
    entries, apart, steps_size = [], {}, 0
    parts = list(map(ended, parts))  # Or a Continue would take up an imported call.
    for index, (part, short) in enumerate(zip(parts, abridged(parts), strict=True)):
        if isinstance(part, TextPart | ReasoningPart):
            entries.append({"type": part.type, "length": len(part.text)})
            continue
        entries.append(to_json(short))
        if isinstance(part, ToolPart):
            if part.abridged:
                raise ValueError("A step that was read abridged cannot be stored: read it whole.")
            if short is not part:
                apart[index] = dumps(to_json(part, metadata=True))
            steps_size += min(len(dumps(entries[-1])), MAX_STEP_SIZE)
    return Layout(_array(entries), apart, steps_size)


def store_apart(connection: sa.Connection, layouts: Iterable[tuple[int, Layout]]) -> None:
    rows = [
        {"message": pk, "part": index, "step": step}
        for pk, layout in layouts
        for index, step in layout.apart.items()
    ]
    if rows:
        connection.execute(sa.insert(whole_steps), rows)


def replace_part(connection: sa.Connection, pk: int, index: int, part: Part) -> None:
    """For a part that holds no text and nothing that is kept apart."""
    mine = bodies.c.message == pk
    before: str = connection.execute(sa.select(bodies.c.parts).where(mine)).scalar_one()
    entries = json.loads(before)
    entries[index] = to_json(part)
    connection.execute(sa.update(bodies).where(mine).values(parts=(after := _array(entries))))
    characters = messages.c.characters + len(after) - len(before)
    connection.execute(sa.update(messages).where(messages.c.pk == pk).values(characters=characters))


def abridged(parts: Sequence[Part]) -> list[Part]:
    """As a page has them: with no metadata, and only the start of each large value."""
    steps = sum(isinstance(part, ToolPart) for part in parts)
    limit = min(VALUE_CHARACTERS, ALL_VALUES_CHARACTERS // max(steps, 1))
    return [abridge(part, limit) if isinstance(part, ToolPart) else part for part in parts]


def abridge(step: ToolPart, limit: int = VALUE_CHARACTERS) -> ToolPart:
    texts = {name: as_text(getattr(step, name)) for name in _VALUES}
    starts: dict[str, Any] = {
        n: text[: limit // 4] for n, text in texts.items() if len(text) > limit
    }
    if not starts and step.metadata is None:
        return step
    return replace(step, **starts, abridged=step.abridged or bool(starts), metadata=None)


def parts_of(row: sa.Row[*tuple[Any, ...]]) -> tuple[Part, ...]:
    """Abridged, from a row that has `COLUMNS`."""
    if row.parts is None:
        return plain(row.content, row.reasoning)
    texts, starts = {"text": row.content, "reasoning": row.reasoning}, {"text": 0, "reasoning": 0}
    parts = []
    for entry in json.loads(row.parts):
        if (kind := entry["type"]) in texts:
            end = starts[kind] + entry.pop("length")
            entry["text"], starts[kind] = texts[kind][starts[kind] : end], end + len(BLANK_LINE)
        parts.append(_part(entry))
    return tuple(parts)


def whole(
    connection: sa.Connection, parts: Mapping[int, Sequence[Part]], only: int | None = None
) -> dict[int, tuple[Part, ...]]:
    """Messages' parts by pk, with every step (or `only` the one at that index) whole."""
    found = {pk: list(each) for pk, each in parts.items()}
    if keys := [pk for pk, each in found.items() if ToolPart in map(type, each)]:
        query = sa.select(whole_steps).where(whole_steps.c.message.in_(keys))
        if only is not None:
            query = query.where(whole_steps.c.part == only)
        for pk, index, step in connection.execute(query):
            found[pk][index] = _part(json.loads(step))
    return {pk: tuple(each) for pk, each in found.items()}


def first_file_name(layout: str | None) -> str:
    """From the `parts` column alone."""
    return next((e["name"] for e in json.loads(layout or "[]") if e["type"] == "file"), "")


def searchable(parts: Sequence[Part]) -> str:
    """What search finds a message by: its text, then what its other parts show."""
    lines = [content_of(parts)]
    for part in abridged(parts):
        match part:
            case ToolPart():
                lines += [part.name, *_strings([part.input, part.output, part.error])]
            case SourcePart(url, title):
                lines += [title, url]
            case FilePart(name=name):
                lines.append(name)
    return BLANK_LINE.join(filter(None, lines))


def _strings(value: object) -> list[str]:
    """The values alone, since keys are the same in every call."""
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _strings(item)]
    return [] if value is None or isinstance(value, bool) else [str(value)]


def _array(entries: Iterable[dict[str, Any]]) -> str:
    """Each is checked by itself, so that a part which was accepted can always be stored."""
    return f"[{','.join(map(dumps, entries))}]"


def _part(entry: dict[str, Any]) -> Part:
    return PART_TYPES[entry.pop("type")](**entry)
