"""Saves running replies, and ends those whose process has died.

It runs in a thread, so a responder that blocks the event loop is not mistaken for a dead one.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from steadychat.model import NotFound
from steadychat.store import Store, drafts
from steadychat.store.drafts import Heartbeat, Piece

log = logging.getLogger("steadychat")

INTERRUPTED = "The reply was interrupted because the server stopped."
# Readers on other workers see a reply only as it is saved, and only PostgreSQL has many workers.
SAVE_SECONDS = {"sqlite": 0.25, "postgresql": 1 / 15}
CHECK_SECONDS = 0.5
DEAD_AFTER_SECONDS = 3


@dataclass(slots=True)
class Reply:
    """A reply that this process is producing."""

    id: str
    owner: str
    session_id: str
    task: asyncio.Task[None] = field(init=False)
    pieces: list[Piece] = field(default_factory=list)
    halted: bool = False

    def halt(self) -> None:
        """From any thread, once someone else has ended the reply."""
        if not self.halted:
            self.halted = True
            with suppress(RuntimeError):  # Its loop has closed, and took the task along.
                self.task.get_loop().call_soon_threadsafe(self.task.cancel)


def keep(store: Store, running: Mapping[str, Reply], stop: threading.Event) -> None:
    # A beat is judged by how long we have watched it stand still, so no clocks need to agree.
    first_seen: dict[Heartbeat, float] = {}
    next_check, failing = 0.0, False
    while not stop.wait(SAVE_SECONDS[store.engine.name]):
        try:
            _save(store, list(running.values()))
            if (now := time.monotonic()) >= next_check:
                next_check = now + CHECK_SECONDS
                with store.snapshot() as connection:
                    beats = [b for b in drafts.heartbeats(connection) if b.draft_id not in running]
                first_seen = {beat: first_seen.get(beat, now) for beat in beats}
                for beat in beats:
                    if now - first_seen[beat] >= DEAD_AFTER_SECONDS:
                        _end_dead(store, beat)
            failing = False
        except Exception:
            if not failing:
                log.exception("Running replies cannot be saved for now")
            first_seen, failing = {}, True


def _save(store: Store, replies: list[Reply]) -> None:
    if replies:
        with store.transaction() as connection:
            alive = drafts.save(connection, {reply.id: reply.pieces for reply in replies})
        for reply in replies:
            if reply.id not in alive:
                reply.halt()


def _end_dead(store: Store, beat: Heartbeat) -> None:
    with suppress(NotFound), store.writing(beat.owner, beat.session_id) as thread:
        if beat in drafts.heartbeats(thread.connection):
            drafts.end(thread, beat.draft_id, "failed", INTERRUPTED)
