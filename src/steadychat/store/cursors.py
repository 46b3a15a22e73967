"""Cursors: a scope and some numbers, opaque to whoever holds them."""

import re

from steadychat.model import ChatError

_NUMBER = r"_(-?[0-9a-f]{1,15})"


def encode(scope: str, *numbers: int) -> str:
    return "_".join([scope, *(f"{number:x}" for number in numbers)])


def decode(cursor: str, scope: str, count: int = 1) -> list[int]:
    match = re.fullmatch("([0-9a-z]+)" + _NUMBER * count, cursor)
    if match is None:
        raise ChatError("The cursor is malformed.")
    if match[1] != scope:
        raise ChatError("The cursor belongs to another conversation or list.")
    return [int(number, 16) for number in match.groups()[1:]]
