"""Turns whatever a responder is, and whatever it yields or raises, into one shape."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable
from concurrent.futures import Future
from contextlib import aclosing
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from steadychat.events import File
from steadychat.model import TooLarge
from steadychat.parts import Event, FilePart, PartError
from steadychat.parts_json import StoredChunk
from steadychat.replies.checking import TOO_LONG, Checker
from steadychat.replies.responder import Chunk, ReplyError, Responder, Status, Turn

T = TypeVar("T")
Keep = Callable[[File], Awaitable[FilePart]]

MAX_LINE_CHARACTERS = 1000


async def stream(
    responder: Responder, turn: Turn, keep: Keep | None = None
) -> AsyncGenerator[StoredChunk]:
    """The chunks can be stored as they are, and add up to no more than a message may hold.

    Files are stored by `keep`, and without it passed over.
    Whatever the responder raises comes out as an `Exception`, which ends only this reply.
    """
    checker = Checker(turn.reply)
    is_async = any(map(inspect.isasyncgenfunction, (responder, type(responder).__call__)))
    try:
        source = _direct(responder(turn)) if is_async else _threaded(responder, turn)  # type: ignore[arg-type]
        async with aclosing(source):
            async for chunk in source:
                try:
                    stored = checker.accept(await _event(chunk, keep))
                except (PartError, TooLarge) as error:
                    raise ReplyError(str(error)) from error
                if stored not in (("text", ""), ("reasoning", "")):
                    yield stored
                if checker.overflowed:
                    raise ReplyError(TOO_LONG)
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


async def _event(chunk: object, keep: Keep | None) -> Event:
    match chunk:
        case str():
            return chunk
        case File(str(), bytes(), str() | None):
            return await keep(chunk) if keep else ""
        case File():
            raise PartError("A File's name and type are strings, and its data is bytes.")
    if not isinstance(chunk, Chunk):
        raise PartError(
            "A responder yields str, Reasoning, Status, ToolCall, ToolResult, Source, File or"
            f" Widget, not {type(chunk).__name__}."
        )
    return cast(Event, chunk)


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
