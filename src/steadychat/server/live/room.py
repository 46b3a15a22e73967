"""The pages that have one conversation open in this process, kept in step with it.

They are sent four kinds of frame:

    state     the conversation's revision, length, title and running reply
    message   a stored message; a page that misses one learns so from the next `state`
    draft     a running reply from its first word
    patch     what that reply has gained
"""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from steadychat.model import Message, NotFound, Slice, shorten
from steadychat.replies.runner import Replies
from steadychat.server.live.draft import Draft, Frame
from steadychat.server.live.reader import GONE, TRY_AGAIN, Reader
from steadychat.server.markup import Markup
from steadychat.store import Store, cuts, drafts, history, pulse
from steadychat.store.drafts import Piece
from steadychat.store.history import Question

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
        interval: Callable[[], float],
    ) -> None:
        self.readers: set[Reader] = set()
        self._store, self._replies, self._markup = store, replies, markup
        self._owner, self._session_id = owner, session_id
        self._joining: set[Reader] = set()
        self._pulse: pulse.Pulse | None = None
        self._state: Frame = {}
        self._draft: Draft | None = None
        self._stale = True
        self._woken = asyncio.Event()
        self.task = asyncio.create_task(self._run(interval))

    @property
    def streaming(self) -> bool:
        return self._draft is not None

    def join(self, reader: Reader) -> None:
        self.readers.add(reader)
        self._joining.add(reader)
        self.wake(stale=True)

    def leave(self, reader: Reader) -> None:
        self.readers.discard(reader)
        self._joining.discard(reader)

    def wake(self, stale: bool = False) -> None:
        self._stale |= stale
        self._woken.set()

    def notify(self) -> None:
        """From any thread: the database has changed."""
        with suppress(RuntimeError):  # The loop has closed, so nobody is left to tell.
            self.task.get_loop().call_soon_threadsafe(self.wake, True)

    def compare(self, now: pulse.Pulse | None) -> None:
        """From any thread: the database may have changed."""
        seen = self._pulse
        if now and seen and now.draft_id in self._replies.running:
            now = now._replace(saved=seen.saved)  # That text reaches us without the database.
        if now != seen or now is None:
            self.notify()

    async def _run(self, interval: Callable[[], float]) -> None:
        clock = asyncio.get_running_loop().time
        try:
            while True:
                await self._woken.wait()
                self._woken.clear()
                due = clock() + interval()
                try:
                    await self._step()
                except SQLAlchemyError:
                    self.wake(stale=True)
                    await asyncio.sleep(RETRY_SECONDS)
                if self._draft:
                    await asyncio.sleep(due - clock())
        except Exception as error:
            if not isinstance(error, NotFound):
                log.exception("The live channel of %s failed", self._session_id)
            for reader in self.readers:
                reader.close(GONE if isinstance(error, NotFound) else TRY_AGAIN)

    async def _step(self) -> None:
        if self._stale:
            self._stale, newcomers = False, set(self._joining)
            frames, greeting = await asyncio.to_thread(self._catch_up, bool(newcomers))
            self._send(frames, self.readers - self._joining)
            self._send(greeting, newcomers)
            self._joining -= newcomers
        draft = self._draft
        reply = self._replies.running.get(draft.id) if draft else None
        if draft and reply and (gained := reply.pieces[len(draft.pieces) :]):
            small = sum(len(text) for _, text in gained) < INLINE_CHARACTERS
            frame = draft.grow(gained) if small else await asyncio.to_thread(draft.grow, gained)
            self._send([frame], self.readers - self._joining)

    def _send(self, frames: list[Frame], readers: set[Reader]) -> None:
        for frame in frames if readers else ():
            text = json.dumps(frame, ensure_ascii=False, separators=(",", ":"))
            for reader in readers:
                reader.put(text)

    def _catch_up(self, greet: bool) -> tuple[list[Frame], list[Frame]]:
        """Frames for the pages that are here, and for those that are joining."""
        seen, draft = self._pulse, self._draft
        with self._store.reading(self._owner, self._session_id) as thread:
            now = pulse.take(thread.connection, [self._session_id])[self._session_id]
            count = now.length - seen.length if seen and seen.revision == now.revision else 0
            arrivals = history.page(thread, count).items if 0 < count <= MAX_BURST else []
            saved: list[Piece] = []
            if now.draft_id and now.draft_id not in self._replies.running:
                known = len(draft.pieces) if draft and draft.id == now.draft_id else 0
                saved = drafts.pieces(thread, now.draft_id, known)
            tail = thread.tail()
            state: Frame = {
                "type": "state",
                "revision": now.revision,
                "kept": thread.row.kept,
                "length": now.length,
                "questions": tail.turn if tail else 0,
                "title": now.title,
                "reply": now.draft_id,
                "cut": cuts.unanswered(thread),
            }
        frames: list[Frame] = []
        for message in arrivals:
            if draft and draft.id == message.id:
                frames += draft.finish(message)
            frames.append(self._arrival(message, now.revision))
        if state != self._state:
            frames.append(state)
        if draft and draft.id == now.draft_id:
            frames += [draft.grow(saved)] if saved else []
        elif now.draft_id:
            draft = Draft(now.draft_id, self._markup)
            if reply := self._replies.running.get(draft.id):
                saved = reply.pieces[:]
            if saved:
                draft.grow(saved)
            frames.append(draft.whole())
        else:
            draft = None
        self._pulse, self._state, self._draft = now, state, draft
        return frames, [state, draft.whole()] if draft and greet else [state]

    def _arrival(self, message: Message, revision: int) -> Frame:
        page = self._markup.messages(Slice([message], None, None, revision))
        if message.role == "user":
            preview = shorten(message.content)
            entry = Question(message.id, message.turn, preview, message.created_at, message.cursor)
            page["markup"]["question"] = self._markup.parts.question(entry)
        return {"type": "message", "role": message.role, "status": message.status, **page}
