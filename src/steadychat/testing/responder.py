"""A responder that says only what the test tells it to, when the test tells it to."""

import asyncio
from collections.abc import AsyncIterator, Callable
from threading import Condition

from steadychat.replies.responder import Chunk, ReplyError, Turn
from steadychat.testing.waiting import TIMEOUT

_Order = Chunk | Exception | None


class SteppedResponder:
    """Give it to `Chat`, and step the newest running reply from the test's thread."""

    def __init__(self) -> None:
        self.turns: list[Turn] = []
        """Every request for a reply so far."""
        self._running: list[tuple[Turn, Callable[[_Order], object]]] = []
        self._changed = Condition()

    async def __call__(self, turn: Turn) -> AsyncIterator[Chunk]:
        orders: asyncio.Queue[_Order] = asyncio.Queue()
        loop = asyncio.get_running_loop()
        reply = (turn, lambda order: loop.call_soon_threadsafe(orders.put_nowait, order))
        with self._changed:
            self.turns.append(turn)
            self._running.append(reply)
            self._changed.notify_all()
        try:
            while (order := await orders.get()) is not None:
                if isinstance(order, Exception):
                    raise order
                yield order
        finally:
            with self._changed:
                self._running = [other for other in self._running if other is not reply]

    @property
    def running(self) -> bool:
        return bool(self._running)

    def wait(self, timeout: float = TIMEOUT) -> Turn:
        """Wait for a reply to be running, and return what it was asked."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._running, timeout):
                raise TimeoutError(f"Waited {timeout:g} s for a reply to start")
            return self._running[-1][0]

    def send(self, *chunks: Chunk) -> None:
        with self._changed:
            self.wait()
            for chunk in chunks:
                self._running[-1][1](chunk)

    def finish(self) -> None:
        self._end(None)

    def fail(self, reason: str | Exception = "The test failed this reply.") -> None:
        """End the reply with a reason that the reader sees, or by raising any exception in it."""
        self._end(ReplyError(reason) if isinstance(reason, str) else reason)

    def close(self) -> None:
        """Finish every running reply; a server that is shutting down would wait for them."""
        with self._changed:
            while self._running:
                self.finish()

    def _end(self, order: Exception | None) -> None:
        with self._changed:
            self.wait()
            self._running.pop()[1](order)
