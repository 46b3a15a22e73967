"""A place in a conversation, down to the line being read, and how an address spells it.

A place is text, not a DOM path: a message, one of its parts, and a count of characters into that
part's text. So it outlasts search marks, folds, editors and changes to the renderer.
"""

from __future__ import annotations

import re

WHOLE_MESSAGE = -1
MAX_Y = 4000
_AT = re.compile(r"(p([0-9]+)c([0-9]+))?y(-?[0-9]+)$")
_MAX_NUMBER = 2**29  # MicroPython's integers wrap at 32 bits on their way to JavaScript.


class Place:
    """The character at `offset` in `part`, or else the message's top, lies `y` px below the top."""

    def __init__(
        self, message_id: str, part: int = WHOLE_MESSAGE, offset: int = 0, y: float = 0
    ) -> None:
        self.message_id = message_id
        self.part = min(part, _MAX_NUMBER)
        self.offset = min(offset, _MAX_NUMBER)
        self.y = round(max(-MAX_Y, min(y, MAX_Y)))

    def at(self) -> str:
        character = "" if self.part == WHOLE_MESSAGE else f"p{self.part}c{self.offset}"
        return f"{character}y{self.y}"

    def query(self) -> str:
        return f"m={self.message_id}&at={self.at()}"


def read(message_id: str, at: str) -> Place:
    """An `at` that cannot be read leaves the message's top."""
    match = _AT.match(at) if len(at) < 40 else None
    if not match:
        return Place(message_id)
    part, offset = (match.group(2), match.group(3)) if match.group(1) else (WHOLE_MESSAGE, 0)
    return Place(message_id, int(part), int(offset), int(match.group(4)))


def parameters(query: str) -> dict[str, str]:
    """Those of a query string, still percent-encoded."""
    pairs = [pair.split("=", 1) for pair in query.lstrip("?").split("&")]
    return {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
