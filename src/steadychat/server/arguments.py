"""Checks what a program hands to `Chat`."""

from collections.abc import Mapping
from typing import TypeVar

from steadychat.model import ChatError, Role
from steadychat.replies.responder import Responder
from steadychat.store.open_conversation import clean

T = TypeVar("T")

MAX_CLIENT_ID = 600  # PostgreSQL indexes about 2,700 bytes.
MAX_LIMIT = 2**31  # More than anyone has, and still a number to the database.


def responders(
    given: Responder | Mapping[str, Responder],
) -> tuple[Responder, dict[str, Responder]]:
    """The default one, and those that have names."""
    named = dict(given) if isinstance(given, Mapping) else {}
    every = list(given.values()) if isinstance(given, Mapping) else [given]
    if not every:
        raise ValueError("`respond` is empty. It needs at least one name and its function.")
    for name in named:
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise ValueError(f"A responder's name must be a line of text, not {name!r:.80}.")
    for responder in every:
        if not callable(responder):
            raise ValueError(f"`respond` must be a function, not {type(responder).__name__}.")
    return every[0], named


def typed(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ChatError(f"`{name}` must be of type {kind.__name__}, not {type(value).__name__}.")
    return value


def optional(name: str, value: object) -> str | None:
    return None if value is None else typed(name, value, str)


def conversation(owner: object, session_id: object) -> tuple[str, str]:
    return user(owner), typed("session_id", session_id, str)


def client_id(value: object) -> str | None:
    if len((name := optional("client_id", value)) or "") > MAX_CLIENT_ID:
        raise ChatError(f"`client_id` may have {MAX_CLIENT_ID} characters at most.")
    return name


def user(value: object) -> str:
    name = typed("user", value, str)
    if not name or name != clean(name):
        raise ChatError(f"`user` must be an id that `identify` returns, not {name!r}.")
    return name


def limit(value: object) -> int:
    if (number := typed("limit", value, int)) < 1:
        raise ChatError("The limit must be at least 1.")
    return min(number, MAX_LIMIT)


def role(value: object) -> Role:
    if value not in ("user", "assistant"):
        raise ChatError(f"A message's role is user or assistant, not {value!r}.")
    return "user" if value == "user" else "assistant"
