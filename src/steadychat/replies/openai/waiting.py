"""Waiting for a model server: how long, and what the reader is told meanwhile."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from steadychat.replies.responder import Status

STATUS_SECONDS = 3.0
MAX_PAUSE_SECONDS = 120
BACKOFF_SECONDS = (0.5, 1.0)
"""One for each further attempt, where the server names no time."""


@dataclass(frozen=True, slots=True)
class Pause:
    """Asks for a wait before the next attempt."""

    seconds: float
    cause: str


async def patiently(events: AsyncGenerator[object], patience: float) -> AsyncGenerator[object]:
    """The events, with a `Status` during each long wait. TimeoutError after `patience` seconds.

    The HTTP client's own timeout would count keep-alives as progress.
    """
    async with aclosing(events):
        while True:
            step, waited = asyncio.ensure_future(anext(events, None)), 0.0
            try:
                while True:
                    tick = min(STATUS_SECONDS, patience - waited)
                    if (await asyncio.wait([step], timeout=tick))[0]:
                        break
                    if (waited := waited + tick) >= patience:
                        raise TimeoutError
                    yield Status(
                        f"Waiting for the model server: {waited:.0f} s of at most {patience:g} s."
                    )
            finally:
                if step.cancel():
                    await asyncio.wait([step])
            match step.result():
                case None:
                    return
                case Pause(left, cause):
                    told = left > max(BACKOFF_SECONDS)
                    while left > 0:
                        if told:
                            yield Status(f"{cause} Trying again in {math.ceil(left)} s.")
                        await asyncio.sleep(min(left, STATUS_SECONDS))
                        left -= STATUS_SECONDS
                    if told:
                        yield Status("")
                case event:
                    yield event


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, in any of the three ways."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return float(headers[name]) * unit
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
