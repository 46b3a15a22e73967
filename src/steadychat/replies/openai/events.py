"""Reads the events of a streamed completion, as each kind of server writes them."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from steadychat.replies.openai.server import Server, ServerError, text_of
from steadychat.replies.openai.think_tags import ThinkTags
from steadychat.replies.responder import Chunk, LengthLimit, Reasoning, Refused, ReplyError

if TYPE_CHECKING:
    from httpx2 import Response

MAX_BODY_BYTES = 16_000_000

# Engines have their own words for a finished reply. Any word that is not here means it is not.
FINISHED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete"}
CUT_OFF = {"length", "model_length", "max_tokens", "model_context_window_exceeded"}
FILTERED = re.compile(r"filter|refusal|sensitive|safety|recitation|prohibited|block|spii|guardrail")
UNFINISHED = {
    "": "The model server ended the reply before it was finished.",
    "error": "The model server failed during the reply.",
    "abort": "The model server abandoned the reply.",
    "insufficient_system_resource": "The model server ran out of capacity during the reply.",
    "tool_calls": "The model asked for a tool, and this chat has none.",
    "function_call": "The model asked for a tool, and this chat has none.",
}


class Completion:
    """Turns one stream's events into chunks, and judges how it ended."""

    def __init__(self) -> None:
        self.begun = False
        self.finish_reason = ""
        self.prompt_tokens = 0
        self._tags = ThinkTags()
        self._answered = self._reasoned = self._refused = self._reasoning_field = False

    def read(self, event: object) -> Iterator[Chunk]:
        self.begun = True
        match event:
            case {"usage": {"prompt_tokens": int(count)}}:
                self.prompt_tokens = count
        match event:
            case {"choices": [{"delta": dict(delta)} | {"message": dict(delta)}, *_]}:
                yield from self._read_delta(delta)
        match event:
            case {"error": error} | [{"error": error}, *_] if error:
                raise ServerError(error)
            case {"object": "error"}:
                raise ServerError(event)
            case {"choices": [{"finish_reason": str(reason)}, *_]} if reason:
                if self.finish_reason in ("", *FINISHED):  # Azure filters after "stop".
                    self.finish_reason = reason.lower()

    def flush(self) -> Iterator[Chunk]:
        return self._note(self._tags.flush())

    def failure(self, server: Server) -> ReplyError | None:
        reason = self.finish_reason
        if not self.begun:
            return ReplyError(
                "The server sent no reply. Check --base-url, and that --context-tokens fits."
            )
        if self._refused:
            return Refused("The model declined to answer.")
        if reason in FINISHED:
            return None if self._answered else ReplyError("The model sent an empty answer.")
        if reason in CUT_OFF:
            if self._reasoned and not self._answered:
                return ReplyError(
                    "The model reached its length limit while thinking, before any answer."
                )
            return LengthLimit()
        said = server.quote(reason)
        if FILTERED.search(reason):
            return Refused(f"The model server's content filter stopped the reply ({said}).")
        return ReplyError(UNFINISHED.get(reason, f"The model server ended the reply with: {said}"))

    def _read_delta(self, delta: dict[str, Any]) -> Iterator[Chunk]:
        details = delta.get("reasoning_details") or []
        content, thinking = _split_content(delta.get("content"))
        if thought := (
            thinking
            or text_of(delta, "reasoning_content")
            or text_of(delta, "reasoning")
            or "".join(text_of(part, "text") or text_of(part, "summary") for part in details)
        ):
            self._reasoned = self._reasoning_field = True
            yield Reasoning(thought)
        yield from self._note(self._tags.feed(content))
        if refusal := text_of(delta, "refusal"):
            self._refused = True
            yield refusal

    def _note(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if isinstance(chunk, str):
                self._answered |= not chunk.isspace()
            elif isinstance(chunk, Reasoning) and self._reasoning_field:
                continue  # llama.cpp can send the same thoughts in the field and in tags.
            else:
                self._answered, self._reasoned = False, True
            yield chunk


def _split_content(content: object) -> tuple[str, str]:
    """The answer and the reasoning. Mistral sends both as a list of typed parts."""
    match content:
        case None | str():
            return content or "", ""
        case list():
            texts = [_split_content(part) for part in content]
            return "".join(text for text, _ in texts), "".join(thought for _, thought in texts)
        case {"type": "thinking", "thinking": thinking}:
            return "", "".join(_split_content(thinking))
        case {"text": str(text)}:
            return text, ""
        case {"type": str()}:  # A reference or an image, with no text to show.
            return "", ""
    raise ValueError("its content is not text")


async def parse_events(response: "Response") -> AsyncGenerator[object, None]:
    """The library's own parser drops llama.cpp's `error:` field and fails on an empty event."""
    other = bytearray()
    async with aclosing(_lines(response.aiter_bytes())) as lines:
        async for line in lines:
            field, _, value = (part.strip() for part in line.partition(b":"))
            if value == b"[DONE]":
                return
            if field == b"data" and value:
                yield json.loads(value) or {}
            elif field == b"error":
                yield {"error": json.loads(value)}
            elif field and len(other) < MAX_BODY_BYTES:
                other += line
    if other.startswith((b"{", b"[")):  # Plain JSON with a 200: a whole reply, or an error.
        body = json.loads(other)
        yield body if "choices" in body or "error" in body else {"error": body}


async def _lines(blocks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Splits as bytes, since text would also split at a U+2028 inside the JSON."""
    line = bytearray()
    async for block in blocks:
        for piece in block.splitlines(keepends=True):
            line += piece
            if piece.endswith((b"\n", b"\r")):
                yield bytes(line)
                line.clear()
    if not line.startswith(b"data"):  # An event that was cut short is dropped.
        yield bytes(line)
