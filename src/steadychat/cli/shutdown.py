"""Makes sure that SIGTERM and Ctrl-C end the process, whatever a thread or a task is stuck in."""

import os
import signal
import sys
import threading
from types import FrameType

from uvicorn.server import HANDLED_SIGNALS

from steadychat.replies.runner import GRACE_SECONDS

REQUEST_SECONDS = 5
DEADLINE_SECONDS = REQUEST_SECONDS + GRACE_SECONDS + 1  # Docker kills after ten.


def set_deadline() -> None:
    """Call it once uvicorn has set its own handlers, which still begin the orderly shutdown."""
    orderly: dict[int, object] = {number: signal.getsignal(number) for number in HANDLED_SIGNALS}
    received: set[int] = set()

    def on_signal(number: int, frame: FrameType | None) -> None:
        impatient = number == signal.SIGINT and number in received
        received.add(number)
        timer = threading.Timer(0.5 if impatient else DEADLINE_SECONDS, _give_up)
        timer.daemon = True
        timer.start()
        if callable(handler := orderly[number]):
            handler(number, frame)

    for number in orderly:
        signal.signal(number, on_signal)


def _give_up() -> None:
    try:
        print("Ending without waiting for work that is stuck.", file=sys.stderr, flush=True)
    finally:
        os._exit(1)  # An ordinary exit would wait for the stuck thread.
