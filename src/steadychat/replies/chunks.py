"""Turns whatever a responder is, and whatever it yields or raises, into one shape."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Callable
from concurrent.futures import Future
from contextlib import aclosing
from queue import SimpleQueue
from typing import Any, TypeVar

from steadychat.model import MAX_MESSAGE_CHARACTERS
from steadychat.replies.responder import (
    Caveat,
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

T = TypeVar("T")

MAX_LINE_CHARACTERS = 1000


async def stream(responder: Responder, turn: Turn) -> AsyncGenerator[StoredChunk]:
    """The chunks can be stored as they are, and add up to no more than a message may hold.

    Whatever the responder raises comes out as an `Exception`, which ends only this reply.
    """
    room = MAX_MESSAGE_CHARACTERS
    is_async = any(map(inspect.isasyncgenfunction, (responder, type(responder).__call__)))
    try:
        source = _direct(responder(turn)) if is_async else _threaded(responder, turn)  # type: ignore[arg-type]
        async with aclosing(source):
            async for chunk in source:
                kind, text = _stored(chunk)
                if kind not in ("text", "reasoning"):
                    yield kind, clean(text[:MAX_MESSAGE_CHARACTERS])
                elif text:
                    yield kind, clean(text[:room])
                    if (room := room - len(text)) < 0:
                        raise ReplyError(f"The reply passed {MAX_MESSAGE_CHARACTERS:,} characters.")
    except (Exception, GeneratorExit):
        raise
    except BaseException as error:
        task = asyncio.current_task()
        if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
            raise
        raise RuntimeError(f"The responder raised {type(error).__name__}.") from error


def bounded(line: str) -> str:
    """A reason, which the page shows whole."""
    return line if len(line) <= MAX_LINE_CHARACTERS else line[: MAX_LINE_CHARACTERS - 1] + "…"


def _stored(chunk: Chunk) -> StoredChunk:
    match chunk:
        case str():
            return "text", chunk
        case Reasoning(str(text)):
            return "reasoning", text
        case Caveat(text):
            return "caveat", text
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


async def _threaded(responder: Responder, turn: Turn) -> AsyncGenerator[Chunk]:
    """Any plain function may block, also before it returns its iterator."""
    thread, iterator, end = _OwnThread(), None, Status("")
    try:
        chunks = await thread.run(lambda: responder(turn))
        if not isinstance(chunks, AsyncIterable):
            iterator = steps = await thread.run(lambda: iter(chunks))
            while (chunk := await thread.run(lambda: next(steps, end))) is not end:
                yield chunk
            return
    finally:
        thread.finish(getattr(iterator, "close", lambda: None))
    async with aclosing(_direct(chunks)) as source:
        async for chunk in source:
            yield chunk


class _OwnThread:
    """One thread for a whole reply, as thread-bound database connections need.

    It is a daemon, unlike an executor's, so a responder that blocks cannot keep the process alive.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], object], Future[Any]] | None] = SimpleQueue()
        run = contextvars.copy_context().run
        threading.Thread(None, run, "steadychat-responder", [self._work], daemon=True).start()

    def run(self, job: Callable[[], T]) -> asyncio.Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return asyncio.wrap_future(future)

    def finish(self, last_job: Callable[[], object]) -> None:
        self._jobs.put((last_job, Future()))
        self._jobs.put(None)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except StopIteration as error:  # An asyncio future refuses it, and never ends.
                    future.set_exception(RuntimeError(repr(error)))
                except BaseException as error:
                    future.set_exception(error)
