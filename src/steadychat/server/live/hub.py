"""This process's rooms, and the notices that wake them."""

import logging
import threading
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from steadychat.replies.runner import Replies
from steadychat.server.live.outlet import Outlet
from steadychat.server.live.pace import Pace
from steadychat.server.live.room import RETRY_SECONDS, Room
from steadychat.server.markup import Markup
from steadychat.store import Store, changes, conversations, states

log = logging.getLogger("steadychat")


class Hub:
    def __init__(self, store: Store, replies: Replies) -> None:
        self.connections: Counter[str] = Counter()
        self._store, self._replies = store, replies
        self._rooms: dict[str, tuple[Room, ...]] = {}
        """By conversation, one for each locale that it is open in."""
        self._pace = Pace()
        store.on_change = self._changed
        replies.on_growth = self._grew

    @contextmanager
    def attend(self, owner: str, session_id: str, markup: Markup) -> Iterator[Outlet]:
        """The caller has checked that the conversation is the owner's."""
        rooms, outlet = self._rooms.get(session_id, ()), Outlet()
        # One that has failed may still be seeing its pages out.
        room = next((r for r in rooms if r.locale == markup.locale and not r.task.done()), None)
        if room is None:
            parts = self._store, self._replies, markup
            room = Room(*parts, owner, session_id, self._pace)
            self._rooms[session_id] = (*rooms, room)
        self.connections[owner] += 1
        room.join(outlet)
        try:
            yield outlet
        finally:
            self.connections[owner] -= 1
            if not self.connections[owner]:
                del self.connections[owner]
            room.leave(outlet)
            if not room.outlets:
                room.task.cancel()
                self._rooms[session_id] = tuple(r for r in self._rooms[session_id] if r is not room)
                if not self._rooms[session_id]:
                    del self._rooms[session_id]

    def listen(self, stop: threading.Event) -> None:
        """Runs in a thread, passing on what other processes write."""
        failing = False
        while not stop.is_set():
            try:
                for topics in changes.listen(self._store.engine, stop):
                    failing = False
                    self._check(topics)
            except Exception as error:
                if not failing:
                    log.warning("Lost touch with the database; trying again. %s", error)
                failing = True
                stop.wait(RETRY_SECONDS)

    def _check(self, topics: Collection[str] | None) -> None:
        """None means that anything may have changed."""
        rooms = [room for group in self._rooms.copy().values() for room in group]
        self._pace.replies = sum(room.streaming for room in rooms)
        watched = {r.session_id for r in rooms if topics is None or r.session_id in topics}
        present = {room.owner for room in rooms}
        owners = [name for name in present if topics is None or changes.list_topic(name) in topics]
        if not (watched or owners):
            return
        with self._store.snapshot() as connection:
            latest = states.read(connection, watched)
            versions = conversations.versions(connection, owners)
        for room in rooms:
            if room.session_id in watched:
                room.compare(latest.get(room.session_id))
            if room.owner in versions:
                room.compare_list(versions[room.owner])

    def _changed(self, session_id: str) -> None:
        for room in self._rooms.get(session_id, ()):
            room.notify()

    def _grew(self, session_id: str) -> None:
        for room in self._rooms.get(session_id, ()):
            room.wake()
