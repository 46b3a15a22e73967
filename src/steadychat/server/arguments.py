"""Checks what a program hands to `Chat`, and turns OpenAI's shapes of a message into ours."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from steadychat.model import ChatError, NewMessage, Role
from steadychat.replies.responder import Responder
from steadychat.transfer import markup
from steadychat.transfer.formats.openai import MEDIA

log = logging.getLogger("steadychat")
T = TypeVar("T")

Content = str | Sequence[str | Mapping[str, Any]] | None
NOT_SHOWN = ("system", "developer", "tool", "function")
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


def client_id(value: object) -> str | None:
    if len((name := optional("client_id", value)) or "") > MAX_CLIENT_ID:
        raise ChatError(f"`client_id` may have {MAX_CLIENT_ID} characters at most.")
    return name


def user(value: object) -> str:
    name = typed("user", value, str)
    if not name or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in name):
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


def text(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple):
        kind = type(content).__name__
        raise ChatError(f"`content` must be a str, a list of parts or None, not {kind}.")
    return markup.paragraphs(*map(_part, content))


def messages(given: object) -> Iterator[NewMessage]:
    """Leaves out what a conversation does not hold, as an import does."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise ChatError(f"`messages` must be a list of dicts, not {type(given).__name__}.")
    left_out = 0
    for number, value in enumerate(given, 1):
        try:
            message = _message(value)
        except ChatError as error:
            raise ChatError(f"Message {number}: {error}") from None
        if message:
            yield message
        else:
            left_out += 1
    if left_out:
        log.warning("System prompts and tool calls are not stored: %d left out.", left_out)


def _message(value: object) -> NewMessage | None:
    if hasattr(value, "model_dump"):  # What OpenAI's own client returns.
        value = value.model_dump()
    if not isinstance(value, Mapping):
        raise ChatError(f"A message is a dict of role and content, not {type(value).__name__}.")
    if value.get("role") in NOT_SHOWN:
        return None
    speaker = role(value.get("role"))
    content = text(value.get("content")) or text(value.get("refusal"))
    if not content and (value.get("tool_calls") or value.get("function_call")):
        return None
    if "content" not in value and not content:
        raise ChatError("`content` is missing.")
    return NewMessage(speaker, content)


def _part(part: object) -> str:
    match part:
        case str(words) | {"text": str(words)} | {"refusal": str(words)}:
            return words
        case {"type": str(kind)} if kind in MEDIA:
            return markup.missing(MEDIA[kind])
    raise ChatError(f"A part of `content` must be text, an image, a file or audio: {part!r:.80}")
