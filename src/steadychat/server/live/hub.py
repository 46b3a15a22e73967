"""This process's rooms, and the notices that wake them."""

import logging
import threading
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from steadychat.replies.runner import Replies
from steadychat.server.live.reader import Reader
from steadychat.server.live.room import RETRY_SECONDS, Room
from steadychat.server.markup import Markup
from steadychat.store import Store, changes, pulse

log = logging.getLogger("steadychat")

FRAME_SECONDS = 0.032
# With many replies at once each gets fewer, larger frames, and requests still find the loop free.
FRAMES_PER_SECOND = 1000


class Hub:
    def __init__(self, store: Store, replies: Replies, markup: Markup) -> None:
        self.connections: Counter[str] = Counter()
        self._store, self._replies, self._markup = store, replies, markup
        self._rooms: dict[str, Room] = {}
        self._interval = FRAME_SECONDS
        store.on_change = self._changed
        replies.on_growth = self._grew

    @contextmanager
    def attend(self, owner: str, session_id: str) -> Iterator[Reader]:
        """The caller has checked that the conversation is the owner's."""
        room, reader = self._rooms.get(session_id), Reader()
        if room is None or room.task.done():  # One that has failed may still be seeing readers out.
            parts = self._store, self._replies, self._markup
            room = self._rooms[session_id] = Room(*parts, owner, session_id, lambda: self._interval)
        self.connections[owner] += 1
        room.join(reader)
        try:
            yield reader
        finally:
            self.connections[owner] -= 1
            if not self.connections[owner]:
                del self.connections[owner]
            room.leave(reader)
            if not room.readers:
                room.task.cancel()
                if self._rooms.get(session_id) is room:
                    del self._rooms[session_id]

    def listen(self, stop: threading.Event) -> None:
        """Runs in a thread, passing on what other processes write."""
        failing = False
        while not stop.is_set():
            try:
                for session_ids in changes.listen(self._store.engine, stop):
                    failing = False
                    self._check(session_ids)
            except Exception as error:
                if not failing:
                    log.warning("Lost touch with the database; trying again. %s", error)
                failing = True
                stop.wait(RETRY_SECONDS)

    def _check(self, session_ids: Collection[str] | None) -> None:
        rooms = self._rooms.copy()
        streaming = sum(room.streaming for room in rooms.values())
        self._interval = max(FRAME_SECONDS, streaming / FRAMES_PER_SECOND)
        if watched := rooms.keys() if session_ids is None else rooms.keys() & session_ids:
            with self._store.snapshot() as connection:
                pulses = pulse.take(connection, list(watched))
            for session_id in watched:
                rooms[session_id].compare(pulses.get(session_id))

    def _changed(self, session_id: str) -> None:
        if room := self._rooms.get(session_id):
            room.notify()

    def _grew(self, session_id: str) -> None:
        if room := self._rooms.get(session_id):
            room.wake()
