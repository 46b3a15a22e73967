"""Replies belong to the server: each runs to its end whatever the page that asked for it does."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import aclosing, suppress

from sqlalchemy.exc import SQLAlchemyError

from steadychat.model import (
    MAX_MESSAGE_CHARACTERS,
    Conflict,
    Message,
    NewMessage,
    NotFound,
    Outcome,
    Role,
    TooMany,
)
from steadychat.replies.context import Budget
from steadychat.replies.keeper import INTERRUPTED, Reply
from steadychat.replies.pieces import pieces
from steadychat.replies.responder import ReplyError, Responder, Turn
from steadychat.replies.summary import Summariser
from steadychat.store import Store, Thread, drafts, history
from steadychat.store.thread import clean

log = logging.getLogger("steadychat")

GRACE_SECONDS = 3
RETRY_SECONDS = 0.5


def post(thread: Thread, role: Role, content: str, client_id: str | None) -> tuple[Message, bool]:
    """Stores a message, unless its `client_id` has been stored. Also says whether it is new."""
    client_id = client_id and clean(client_id)
    if client_id and (earlier := history.sent_as(thread, client_id)):
        return earlier, False
    if role == "user" and drafts.running(thread):
        raise Conflict("A reply is still running. Wait for it or stop it.")
    [message_id] = thread.append([NewMessage(role, content)], client_id=client_id)
    return history.one(thread, message_id), True


class Replies:
    def __init__(
        self,
        store: Store,
        respond: Responder,
        budget: Budget,
        summariser: Summariser | None,
        limit: int,
    ) -> None:
        self.running: dict[str, Reply] = {}
        self.on_growth: Callable[[str], None] = lambda session_id: None
        self._store = store
        self._respond = respond
        self._budget = budget
        self._summariser = summariser
        self._limit = limit
        self._tasks: set[asyncio.Task[None]] = set()

    async def send(
        self, owner: str, session_id: str, role: Role, content: str, client_id: str | None
    ) -> Message:
        def begin() -> tuple[Message, str | None]:
            with self._store.writing(owner, session_id) as thread:
                message, new = post(thread, role, content, client_id)
                if not new or role != "user":
                    return message, None
                if drafts.count_for_owner(thread) >= self._limit:
                    raise TooMany(f"You already have {self._limit} replies running.")
                return message, drafts.begin(thread)

        message, draft_id = await asyncio.to_thread(begin)
        if draft_id:
            reply = Reply(draft_id, owner, session_id)
            reply.task = self._spawn(self._run(reply, message))
            self.running[draft_id] = reply
        return message

    def save(self, thread: Thread, halt: bool = False) -> None:
        """Brings the saved reply up to date, for a caller that is about to end it."""
        if reply := self.running.get(drafts.running(thread) or ""):
            if halt:
                reply.halt()
            drafts.save(thread.connection, {reply.id: reply.pieces})

    async def shut_down(self) -> None:
        if self.running:
            await asyncio.wait([r.task for r in self.running.values()], timeout=GRACE_SECONDS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _run(self, reply: Reply, question: Message) -> None:
        try:
            reason = await self._produce(reply, question)
            while not reply.halted:
                try:
                    await asyncio.to_thread(self._end, reply, reason)
                    break
                except SQLAlchemyError:  # The keeper logs it. The text is safe here meanwhile.
                    await asyncio.sleep(RETRY_SECONDS)
        except asyncio.CancelledError:
            if not reply.halted:  # The loop is closing, so there is no waiting for a thread.
                self._end(reply, INTERRUPTED)
                raise
        finally:
            del self.running[reply.id]
        if self._summariser:
            self._spawn(self._summariser.keep_up(reply.owner, reply.session_id))

    async def _produce(self, reply: Reply, question: Message) -> str | None:
        """Returns the reason, if the reply failed."""
        try:
            turn, size = await asyncio.to_thread(self._turn, reply, question), 0
            async with aclosing(pieces(self._respond, turn)) as source:
                async for piece in source:
                    if reply.halted:
                        break
                    if (size := size + len(piece[1])) > MAX_MESSAGE_CHARACTERS:
                        return f"The reply passed {MAX_MESSAGE_CHARACTERS:,} characters."
                    reply.pieces.append(piece)
                    self.on_growth(reply.session_id)
        except ReplyError as error:
            return str(error)
        except Exception:
            log.exception("The responder failed in conversation %s", reply.session_id)
            return "The reply failed because of an error on the server."
        return None

    def _turn(self, reply: Reply, question: Message) -> Turn:
        with self._store.reading(reply.owner, reply.session_id) as thread:
            messages = self._budget.outlook(thread, until=question.position).messages
        return Turn(messages, reply.owner, reply.session_id)

    def _end(self, reply: Reply, reason: str | None) -> None:
        status: Outcome = "complete" if reason is None else "failed"
        with suppress(NotFound), self._store.writing(reply.owner, reply.session_id) as thread:
            drafts.end(thread, reply.id, status, reason, reply.pieces)
