"""Reads the events of a streamed completion, as each kind of server writes them."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from steadychat.replies.openai.server import ServerError, text_of
from steadychat.replies.openai.think_tags import ThinkTags
from steadychat.replies.responder import Chunk, Reasoning

if TYPE_CHECKING:
    from httpx2 import Response

# Any other finish reason is some engine's word for a finished reply.
UNFINISHED = {
    "": "The model server ended the reply before it was finished.",
    "length": "The reply was cut off at the model's length limit.",
    "content_filter": "The model server's content filter stopped the reply.",
    "error": "The model server failed during the reply.",
    "abort": "The model server abandoned the reply.",
    "insufficient_system_resource": "The model server ran out of capacity during the reply.",
    "tool_calls": "The model asked for a tool, and this chat has none.",
    "function_call": "The model asked for a tool, and this chat has none.",
}


class Reply:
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
            case {"choices": [{"delta": dict(delta)}, *_]}:
                yield from self._read_delta(delta)
        match event:
            case {"error": error} if error:
                raise ServerError(error)
            case {"object": "error"}:
                raise ServerError(event)
            case {"choices": [{"finish_reason": str(reason)}, *_]} if reason:
                if not self.finish_reason or reason in UNFINISHED:  # Azure filters after "stop".
                    self.finish_reason = reason

    def flush(self) -> Iterator[Chunk]:
        return self._note(self._tags.flush())

    def failure(self) -> str | None:
        if not self.begun:
            return "The server sent no reply. Check --base-url, and that --context-tokens fits."
        if self._refused:
            return "The model declined to answer."
        if self.finish_reason == "length" and self._reasoned and not self._answered:
            return "The model reached its length limit while thinking, before any answer."
        if self.finish_reason in UNFINISHED:
            return UNFINISHED[self.finish_reason]
        return None if self._answered else "The model sent an empty answer."

    def _read_delta(self, delta: dict[str, Any]) -> Iterator[Chunk]:
        details = delta.get("reasoning_details") or []
        if thought := (
            text_of(delta, "reasoning_content")
            or text_of(delta, "reasoning")
            or "".join(text_of(part, "text") or text_of(part, "summary") for part in details)
        ):
            self._reasoned = self._reasoning_field = True
            yield Reasoning(thought)
        yield from self._note(self._tags.feed(text_of(delta, "content")))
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


async def parse_events(response: "Response") -> AsyncGenerator[object, None]:
    """The library's own parser drops llama.cpp's `error:` field and fails on an empty event."""
    async with aclosing(_lines(response.aiter_bytes())) as lines:
        async for line in lines:
            field, _, value = (part.strip() for part in line.partition(b":"))
            if value == b"[DONE]":
                return
            if field == b"data" and value:
                yield json.loads(value) or {}
            elif field == b"error":
                yield {"error": json.loads(value)}


async def _lines(blocks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Splits as bytes, since text would also split at a U+2028 inside the JSON."""
    line = bytearray()
    async for block in blocks:
        for piece in block.splitlines(keepends=True):
            line += piece
            if piece.endswith((b"\n", b"\r")):
                yield bytes(line)
                line.clear()
