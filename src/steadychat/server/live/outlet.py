"""One open page's queue of frames."""

import asyncio
from collections.abc import Awaitable, Callable

STALLED_SECONDS = 20


class Outlet:
    """Putting never waits, so a stalled page slows nobody. It is dropped, and catches up later."""

    def __init__(self) -> None:
        self._clock = asyncio.get_running_loop().time
        self._queue: asyncio.Queue[tuple[str, float] | int] = asyncio.Queue()

    def put(self, frame: str) -> None:
        self._queue.put_nowait((frame, self._clock() + STALLED_SECONDS))

    def close(self, code: int) -> None:
        self._queue.put_nowait(code)

    async def forward(self, send: Callable[[str], Awaitable[None]]) -> int:
        """Returns the code to close with. Raises TimeoutError if the page falls too far behind."""
        while not isinstance(entry := await self._queue.get(), int):
            frame, deadline = entry
            async with asyncio.timeout_at(deadline):
                await send(frame)
        return entry
