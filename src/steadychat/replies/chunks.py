"""Turns whatever a responder is, and whatever it yields, into one shape."""

import asyncio
import contextvars
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.replies.responder import (
    Chunk,
    Reasoning,
    ReplyError,
    Responder,
    Status,
    Turn,
    WasReasoning,
)
from steadychat.store.open_conversation import clean
from steadychat.store.running_replies import StoredChunk


async def stream(responder: Responder, turn: Turn) -> AsyncGenerator[StoredChunk]:
    """Their text can be stored as it is, and adds up to no more than a message may hold."""
    chunks, room = responder(turn), MAX_MESSAGE_CHARACTERS
    source = _direct(chunks) if isinstance(chunks, AsyncIterable) else _threaded(chunks)
    async with aclosing(source):
        async for chunk in source:
            kind, text = _stored(chunk)
            if text or kind in ("status", "was_reasoning"):
                yield kind, clean(text[:room])
            if (room := room - len(text)) < 0:
                raise ReplyError(f"The reply passed {MAX_MESSAGE_CHARACTERS:,} characters.")


def _stored(chunk: Chunk) -> StoredChunk:
    match chunk:
        case str():
            return "text", chunk
        case Reasoning(str(text)):
            return "reasoning", text
        case Status(str(text)):
            return "status", text
        case WasReasoning():
            return "was_reasoning", ""
    raise TypeError(f"A responder yields str, Reasoning or Status, not {type(chunk).__name__}.")


async def _direct(chunks: AsyncIterable[Chunk]) -> AsyncGenerator[Chunk]:
    try:
        async for chunk in chunks:
            yield chunk
            await asyncio.sleep(0)  # A responder that never waits must not hold up the server.
    finally:
        if isinstance(chunks, AsyncGenerator):
            await chunks.aclose()


async def _threaded(chunks: Iterable[Chunk]) -> AsyncGenerator[Chunk]:
    """Gives the generator one thread of its own, as thread-bound database connections need."""
    iterator, context, end = iter(chunks), contextvars.copy_context(), Status("")
    thread, loop = ThreadPoolExecutor(1, "steadychat-responder"), asyncio.get_running_loop()

    def step() -> Chunk:
        return next(iterator, end)

    try:
        while (chunk := await loop.run_in_executor(thread, context.run, step)) is not end:
            yield chunk
    finally:
        if close := getattr(iterator, "close", None):
            thread.submit(context.run, close)
        thread.shutdown(wait=False)
