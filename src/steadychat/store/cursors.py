"""Cursors: a scope, a number and perhaps an id, opaque to whoever holds them.

None holds a row's key, which would tell one user how much the others write.
"""

import re

from steadychat.model import ChatError

_SCOPE_AND_NUMBER = "([0-9a-z]+)_(-?[0-9a-f]{1,15})"


def encode(scope: str, number: int, id: str | None = None) -> str:
    return f"{scope}_{number:x}" + (f"_{id}" if id else "")


def decode(cursor: str, scope: str) -> int:
    return int(_parse(_SCOPE_AND_NUMBER, cursor, scope)[2], 16)


def decode_with_id(cursor: str, scope: str) -> tuple[int, str]:
    match = _parse(_SCOPE_AND_NUMBER + "_([0-9a-f]+)", cursor, scope)
    return int(match[2], 16), match[3]


def require_one_position(**positions: object) -> None:
    if sum(position is not None for position in positions.values()) > 1:
        raise ChatError(f"Give only one of {', '.join(positions)}.")


def _parse(pattern: str, cursor: str, scope: str) -> re.Match[str]:
    match = re.fullmatch(pattern, cursor)
    if match is None:
        raise ChatError("The cursor is malformed.")
    if match[1] != scope:
        raise ChatError("The cursor belongs to another conversation or list.")
    return match
