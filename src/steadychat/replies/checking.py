"""Checks each thing that a responder yields, before any reader or the database sees it."""

import time
from collections.abc import Iterable
from dataclasses import replace

from steadychat.events import Reasoning, Source, Status, ToolCall, ToolResult, Widget
from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.parts import (
    Event,
    Part,
    PartError,
    Parts,
    ReasoningPart,
    SourcePart,
    TextPart,
    ToolPart,
    WidgetPart,
)
from steadychat.parts_json import StoredChunk, encode
from steadychat.store.open_conversation import clean

MAX_PARTS = 5000
MAX_NAME_CHARACTERS = 200
MAX_STEP_CHARACTERS = 16_000_000
"""Of one call or result, as JSON."""
MAX_STEPS_CHARACTERS = 64_000_000
TOO_LONG = f"The reply passed {MAX_MESSAGE_CHARACTERS:,} characters."


class Checker:
    """Follows one run of a responder, from the parts that its reply has so far."""

    def __init__(self, so_far: Iterable[Part]) -> None:
        self._parts = Parts()
        self._room, self._room_for_steps = MAX_MESSAGE_CHARACTERS, MAX_STEPS_CHARACTERS
        self._begun, self._called_at = time.monotonic(), dict[str, float]()
        for part in so_far:
            self._parts.apply(part)
            if isinstance(part, TextPart | ReasoningPart):
                self._room -= len(part.text)
            elif isinstance(part, ToolPart):
                self._room_for_steps -= len(encode(part)[1])
            elif isinstance(part, SourcePart | WidgetPart):
                self._room -= len(encode(part)[1])

    @property
    def overflowed(self) -> bool:
        """The last chunk was text, of which only the start has fitted."""
        return self._room < 0

    def accept(self, event: Event) -> StoredChunk:
        """Raises `PartError` for an event that the reply cannot take."""
        if isinstance(event, ToolResult) and event.seconds is None:
            seconds = time.monotonic() - self._called_at.get(str(event.id), self._begun)
            event = replace(event, seconds=round(seconds, 3))
        kind, text = encode(event)
        if isinstance(event, str | Reasoning):
            text, self._room = text[: max(self._room, 0)], self._room - len(text)
        elif isinstance(event, Status):
            text = text[:MAX_MESSAGE_CHARACTERS]
        elif isinstance(event, ToolCall | ToolResult):
            self._step(event, text)
        elif isinstance(event, Source | Widget):
            self._spend(len(text))
        if isinstance(event, ToolCall | Widget) and not 0 < len(event.name) <= MAX_NAME_CHARACTERS:
            what = type(event).__name__
            raise PartError(f"{what}.name must have 1 to {MAX_NAME_CHARACTERS} characters.")
        self._parts.apply(event)
        if len(self._parts) > MAX_PARTS:
            raise PartError(f"The reply passed {MAX_PARTS:,} parts.")
        return kind, clean(text)

    def _step(self, event: ToolCall | ToolResult, text: str) -> None:
        self._room_for_steps -= len(text)
        if len(text) > MAX_STEP_CHARACTERS:
            raise PartError(f"A step's input or output passed {MAX_STEP_CHARACTERS:,} characters.")
        if self._room_for_steps < 0:
            raise PartError(f"The reply's steps passed {MAX_STEPS_CHARACTERS:,} characters.")
        if not (event.id and event.id == clean(event.id)):
            raise PartError(f"{event.id!r} cannot be a call's id.")
        if isinstance(event, ToolCall):
            self._spend(len(event.id))
            self._called_at[event.id] = time.monotonic()

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise PartError(TOO_LONG)
