"""One open page's queue of frames."""

import asyncio
from collections import deque

MAX_BACKLOG_CHARACTERS = 8_000_000
# WebSocket close codes.
TRY_AGAIN, GONE, TOO_MANY = 1013, 4404, 4429


class Closed(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


class Reader:
    """Putting never waits, so a stalled page slows nobody. It is dropped, and catches up later."""

    def __init__(self) -> None:
        self._frames: deque[str] = deque()
        self._backlog = 0
        self._ready = asyncio.Event()
        self._close_code: int | None = None

    def put(self, frame: str) -> None:
        if self._backlog > MAX_BACKLOG_CHARACTERS:
            self.close(TRY_AGAIN)
        elif self._close_code is None:
            self._frames.append(frame)
            self._backlog += len(frame)
            self._ready.set()

    def close(self, code: int) -> None:
        self._close_code = code
        self._frames.clear()
        self._ready.set()

    async def get(self) -> str:
        while not self._frames:
            if self._close_code is not None:
                raise Closed(self._close_code)
            self._ready.clear()
            await self._ready.wait()
        self._backlog -= len(self._frames[0])
        return self._frames.popleft()
