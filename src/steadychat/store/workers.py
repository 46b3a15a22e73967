"""The threads on which async code runs blocking work.

Each kind of work has threads of its own, so it can only queue behind its own kind.
"""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Workers:
    def __init__(self, name: str, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, f"steadychat-{name}")

    async def __call__(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = partial(contextvars.copy_context().run, partial(work, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(self._pool, call)


read = Workers("read", 16)
"""For short work that takes no lock."""

write = Workers("write", 128)
"""For short transactions. There are many, so that all who meet a locked database wait at once."""

slow = Workers("slow", 2)
"""For work that grows with its input. There are few, since each competes for the interpreter."""
