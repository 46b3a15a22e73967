"""The pages that have one conversation open in this process, kept in step with it.

`core.protocol` describes the frames that they are sent.
"""

import asyncio
import json
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from steadychat.core.connection import NOT_FOUND, TRY_AGAIN
from steadychat.core.protocol import MessageFrame, StateFrame
from steadychat.model import Message, NotFound, shorten
from steadychat.replies.runner import Replies
from steadychat.server.live import snapshot
from steadychat.server.live.bubble import Outgoing, RunningBubble
from steadychat.server.live.outlet import Outlet
from steadychat.server.live.pace import Pace
from steadychat.server.markup import Markup, fields
from steadychat.store import Store, bodies, conversations, history, states, workers
from steadychat.store.history import Question
from steadychat.store.states import ConversationState

log = logging.getLogger("steadychat")

MAX_BURST = 10
INLINE_CHARACTERS = 4000
RETRY_SECONDS = 0.5


class Room:
    def __init__(
        self,
        store: Store,
        replies: Replies,
        markup: Markup,
        owner: str,
        session_id: str,
        pace: Pace,
    ) -> None:
        self.owner = owner
        self.locale = markup.locale
        self.outlets: set[Outlet] = set()
        self._store, self._replies, self._markup = store, replies, markup
        self.session_id = session_id
        self._joining: set[Outlet] = set()
        self._seen: ConversationState | None = None
        self._state: StateFrame | None = None
        self._bubble: RunningBubble | None = None
        self._list_version = 0
        self._stale = True
        self._woken = asyncio.Event()
        self.task = asyncio.create_task(self._run(pace))

    @property
    def streaming(self) -> bool:
        return self._bubble is not None

    def join(self, outlet: Outlet) -> None:
        self.outlets.add(outlet)
        self._joining.add(outlet)
        self.wake(stale=True)

    def leave(self, outlet: Outlet) -> None:
        self.outlets.discard(outlet)
        self._joining.discard(outlet)

    def wake(self, stale: bool = False) -> None:
        self._stale |= stale
        self._woken.set()

    def notify(self) -> None:
        """From any thread: the database has changed."""
        self._soon(lambda: self.wake(stale=True))

    def compare_list(self, version: int) -> None:
        """From any thread: the owner's list of conversations may have changed."""
        if version != self._list_version:
            self._list_version = version
            frames = [Outgoing({"type": "list", "version": version})]
            self._soon(lambda: _send(frames, self.outlets))

    def compare(self, now: ConversationState | None) -> None:
        """From any thread: the database may have changed."""
        seen = self._seen
        if now and seen and self._replies.here(now.reply_id, now.run):
            now = now._replace(saved=seen.saved)  # That text reaches us without the database.
        if now != seen or now is None:
            self.notify()

    def _soon(self, work: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The loop has closed, so nobody is left to tell.
            self.task.get_loop().call_soon_threadsafe(work)

    async def _run(self, pace: Pace) -> None:
        clock = asyncio.get_running_loop().time
        try:
            while True:
                await self._woken.wait()
                self._woken.clear()
                due = clock() + pace.interval
                try:
                    await self._step()
                except SQLAlchemyError:
                    self.wake(stale=True)
                    await asyncio.sleep(RETRY_SECONDS)
                if self._bubble:
                    await asyncio.sleep(due - clock())
                    pace.woke(clock() - due)
        except Exception as error:
            if not isinstance(error, NotFound):
                log.exception("The live channel of %s failed", self.session_id)
            for outlet in self.outlets:
                outlet.close(NOT_FOUND if isinstance(error, NotFound) else TRY_AGAIN)

    async def _step(self) -> None:
        if self._stale:
            self._stale, newcomers = False, set(self._joining)
            frames, greeting = await workers.read(self._catch_up, bool(newcomers))
            _send(frames, self.outlets - self._joining)
            _send(greeting, newcomers)
            self._joining -= newcomers
        bubble, seen = self._bubble, self._seen
        reply = self._replies.here(seen.reply_id, seen.run) if seen else None
        if bubble and reply and (gained := reply.chunks[bubble.count :]):
            small = sum(len(text) for _, text in gained) < INLINE_CHARACTERS
            frame = bubble.grow(gained) if small else await workers.read(bubble.grow, gained)
            _send([frame], self.outlets - self._joining)

    def _catch_up(self, greet: bool) -> tuple[list[Outgoing], list[Outgoing]]:
        """Frames for the pages that are here, and for those that are joining."""
        seen, bubble = self._seen, self._bubble
        with self._store.reading(self.owner, self.session_id) as conversation:
            connection = conversation.connection
            latest = states.read(connection, [self.session_id])[self.session_id]
            if seen and seen.revision != latest.revision:
                bubble = None  # A reply that is continued has its old id, and new chunks.
            count = latest.length - seen.length if seen and seen.revision == latest.revision else 0
            arrivals = history.page(conversation, count).items if 0 < count <= MAX_BURST else []
            now = snapshot.read(conversation, self._replies, bubble)
            version = conversations.versions(connection, [self.owner])[self.owner] if greet else 0
        frames = [self._arrival(message, latest.revision) for message in arrivals]
        if now.state != self._state:
            frames.append(Outgoing(now.state))
        if bubble and bubble.id == latest.reply_id:
            frames += [bubble.grow(now.chunks)] if now.chunks else []
        elif bubble := now.bubble(self._markup):
            frames.append(bubble.whole(now.widget_states))
        self._seen, self._state, self._bubble = latest, now.state, bubble
        greeting = [Outgoing(now.state), Outgoing({"type": "list", "version": version})]
        if bubble and greet:
            greeting.append(bubble.whole(now.widget_states))
        return frames, greeting

    def _arrival(self, message: Message, revision: int) -> Outgoing:
        markup = {message.id: self._markup.bubble(message)}
        if message.role == "user":
            preview = shorten(bodies.searchable(message.parts))
            entry = Question(message.id, message.turn, preview, message.created_at, message.cursor)
            markup["question"] = self._markup.fragments.question(entry)
        frame: MessageFrame = {
            "type": "message",
            "item": fields(message),
            "revision": revision,
            "role": message.role,
            "status": message.status,
        }
        return Outgoing(frame, markup)


def _send(frames: Iterable[Outgoing], outlets: set[Outlet]) -> None:
    for frame, markup in frames if outlets else ():
        text = json.dumps({**frame, "markup": markup}, ensure_ascii=False, separators=(",", ":"))
        for outlet in outlets:
            outlet.put(text)
