"""Saves running replies, and ends those whose process has died.

It runs in a thread, so a responder that blocks the event loop is not mistaken for a dead one.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from steadychat.model import NotFound
from steadychat.parts_json import StoredChunk
from steadychat.store import Store, running_replies
from steadychat.store.running_replies import Heartbeat

log = logging.getLogger("steadychat")

INTERRUPTED = "The reply was interrupted because the server stopped."
# Readers on other workers see a reply only as it is saved, and SQLite has only one writer.
SAVE_SECONDS = {"sqlite": 0.25, "postgresql": 1 / 15}
CHECK_SECONDS = 0.5
MISSED_BEATS = 6


@dataclass(slots=True)
class RunningReply:
    """A reply that this process is producing."""

    id: str
    owner: str
    session_id: str
    run: str
    chunks: list[StoredChunk]
    task: asyncio.Task[None] = field(init=False)
    paused: bool = False
    halted: bool = False

    def halt(self) -> None:
        """From any thread, once someone else has ended the reply."""
        if not self.halted:
            self.halted = True
            with suppress(RuntimeError):  # Its loop has closed, and took the task along.
                self.task.get_loop().call_soon_threadsafe(self.task.cancel)


def beat_until(store: Store, running: Mapping[str, RunningReply], stop: threading.Event) -> None:
    missed: dict[Heartbeat, int] = {}
    next_check, failing = 0.0, False
    while not stop.wait(SAVE_SECONDS[store.engine.name]):
        try:
            _save(store, list(running.values()))
            if time.monotonic() >= next_check:
                missed = check(store, running, missed)
                next_check = time.monotonic() + CHECK_SECONDS
            failing = False
        except Exception:
            if not failing:
                log.exception("Running replies cannot be saved for now")
            missed, failing = {}, True


def check(
    store: Store, ours: Container[str], missed: Mapping[Heartbeat, int]
) -> dict[Heartbeat, int]:
    """Counts the checks that find another process's beat unchanged, so no clocks need to agree."""
    with store.snapshot() as connection:
        beats = [
            beat for beat in running_replies.heartbeats(connection) if beat.reply_id not in ours
        ]
    if any(beat in missed for beat in beats):
        with store.transaction():
            pass  # While a long import holds SQLite, nobody can beat: wait, and count that once.
    missed = {beat: missed.get(beat, -1) + 1 for beat in beats}
    for beat in beats:
        if missed[beat] >= MISSED_BEATS:
            _end_dead(store, beat)
    return missed


def _save(store: Store, replies: list[RunningReply]) -> None:
    if replies:
        with store.transaction() as connection:
            alive = running_replies.save(connection, {r.run: r.chunks for r in replies}, wait=False)
        for reply in replies:
            if reply.run not in alive:
                reply.halt()


def _end_dead(store: Store, beat: Heartbeat) -> None:
    with suppress(NotFound), store.writing(beat.owner, beat.session_id) as conversation:
        if beat in running_replies.heartbeats(conversation.connection):
            running_replies.end(conversation, beat.reply_id, "failed", INTERRUPTED)
