"""Waiting on a condition that lives in Python."""

from collections.abc import Callable
from time import monotonic

TIMEOUT = 30.0


def until(
    condition: Callable[[], object], step: Callable[[], object], what: str, timeout: float = TIMEOUT
) -> None:
    """Repeat `step` until `condition` holds, for at most `timeout` seconds."""
    deadline = monotonic() + timeout
    while not condition():
        if monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}")
        step()
