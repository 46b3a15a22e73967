"""Replies belong to the server: each runs to its end whatever the page that asked for it does."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import TypeVar

from sqlalchemy.exc import SQLAlchemyError

from steadychat.memory import context
from steadychat.memory.budget import Budget
from steadychat.memory.limits import limits_of
from steadychat.model import (
    ChatError,
    Conflict,
    Message,
    NewMessage,
    NotFound,
    Outcome,
    Role,
    TooMany,
    Unavailable,
)
from steadychat.replies.chunks import bounded, stream
from steadychat.replies.heartbeat import INTERRUPTED, RunningReply
from steadychat.replies.responder import Overflow, ReplyError, Responder, Turn
from steadychat.replies.summariser import Summariser
from steadychat.store import (
    OpenConversation,
    Store,
    cuts,
    history,
    passages,
    running_replies,
    workers,
)
from steadychat.store.open_conversation import clean

log = logging.getLogger("steadychat")
T = TypeVar("T")

GRACE_SECONDS = 3
RETRY_SECONDS = 0.5
PAUSE_SECONDS = 0.01
GIVE_WAY_SECONDS = 0.5
"""A reply that has not begun by then may be queued behind a summary."""


def post(
    conversation: OpenConversation,
    role: Role,
    content: str,
    client_id: str | None,
    replaces: str | None = None,
) -> tuple[Message, bool]:
    """Stores a message, unless its `client_id` has been stored. Also says whether it is new."""
    if not content.strip():
        raise ChatError("The message is empty.")
    client_id = client_id and clean(client_id)
    if client_id and (earlier := history.sent_as(conversation, client_id)):
        return earlier, False
    if replaces is not None:
        cuts.truncate(conversation, replaces)
    if role == "user" and running_replies.running(conversation):
        raise Conflict("A reply is still running. Wait for it or stop it.")
    [message_id] = conversation.append([NewMessage(role, content)], client_id=client_id)
    return history.one(conversation, message_id), True


def _prepare_turn(conversation: OpenConversation, budget: Budget, question_id: str) -> Turn:
    sent = context.build(conversation, budget, question_id)
    if (question := sent.recent[-1]).omitted:
        passages.note_omitted(conversation, question.passage, question.omitted)
    return Turn(sent.messages, conversation.row.owner, conversation.row.id)


class Replies:
    def __init__(
        self,
        store: Store,
        respond: Responder,
        budget: Budget,
        summariser: Summariser | None,
        limit: int,
    ) -> None:
        self.running: dict[str, RunningReply] = {}
        self.on_growth: Callable[[str], None] = lambda session_id: None
        self._store = store
        self._respond = respond
        self._budget = budget
        self._summariser = summariser
        self._limit = limit
        self._tasks: set[asyncio.Task[object]] = set()

    async def budget(self, session_id: str) -> Budget:
        return await self._budget.for_model(self._respond, session_id)

    async def send(
        self,
        owner: str,
        session_id: str,
        role: Role,
        content: str,
        client_id: str | None,
        replaces: str | None = None,
    ) -> Message:
        def store(budget: Budget) -> tuple[Message, tuple[str, Turn] | None]:
            writing = self._store.writing if replaces is None else self.interrupting
            with writing(owner, session_id) as conversation:
                message, new = post(conversation, role, content, client_id, replaces)
                if not new or role != "user":
                    return message, None
                if running_replies.count_for_owner(conversation) >= self._limit:
                    raise TooMany(f"You already have {self._limit} replies running.")
                # Read now, before a cut or another post can change what the question follows.
                turn = _prepare_turn(conversation, budget, message.id)
                message = history.one(conversation, message.id)  # It may now be marked shortened.
                return message, (running_replies.begin(conversation), turn)

        async def begin() -> Message:
            budget = await self.budget(session_id) if role == "user" else self._budget
            message, due = await workers.write(store, budget)
            if due:
                reply_id, turn = due
                reply = RunningReply(reply_id, owner, session_id)
                reply.task = self._spawn(self._run(reply, turn, message.id))
                self.running[reply_id] = reply
            return message

        # A request that is cancelled in mid-write must not leave its question unanswered.
        return await asyncio.shield(self._spawn(begin()))

    @contextmanager
    def interrupting(self, owner: str, session_id: str) -> Iterator[OpenConversation]:
        """A write that may end the running reply, with all the text that readers have seen.

        The reply pauses meanwhile. It is halted only once its end is committed, so a write that
        is refused leaves it running.
        """
        reply = None
        try:
            with self._store.writing(owner, session_id) as conversation:
                if reply := self.running.get(running_replies.running(conversation) or ""):
                    reply.paused = True
                    running_replies.save(conversation.connection, {reply.id: reply.chunks})
                yield conversation
                still_running = running_replies.running(conversation)
            if reply and reply.id != still_running:
                reply.halt()
        finally:
            if reply:
                reply.paused = False

    async def shut_down(self) -> None:
        if self.running:
            await asyncio.wait([r.task for r in self.running.values()], timeout=GRACE_SECONDS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _spawn(self, work: Coroutine[None, None, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _run(self, reply: RunningReply, turn: Turn, question_id: str) -> None:
        try:
            reason = await self._produce(reply, turn, question_id)
            while not reply.halted:
                try:
                    await workers.write(self._end, reply, reason)
                    break
                except (SQLAlchemyError, Unavailable):  # The text is safe here meanwhile.
                    await asyncio.sleep(RETRY_SECONDS)
        except asyncio.CancelledError:
            if not reply.halted:  # The loop is closing, so there is no waiting for a thread.
                self._end(reply, INTERRUPTED)
                raise
        finally:
            del self.running[reply.id]
        if self._summariser:
            self._spawn(self._summarise(self._summariser, reply))

    async def _summarise(self, summariser: Summariser, reply: RunningReply) -> None:
        await summariser.keep_up(reply.owner, reply.session_id, await self.budget(reply.session_id))

    async def _produce(self, reply: RunningReply, turn: Turn, question_id: str) -> str | None:
        """Returns the reason, if the reply failed."""
        try:
            try:
                await self._collect(reply, turn)
            except Overflow:
                smaller = await self._shrink(reply, question_id)
                if smaller is None or smaller == turn:
                    raise
                await self._collect(reply, smaller)
        except ReplyError as error:
            return bounded(str(error))
        except Exception:
            log.exception("The responder failed in conversation %s", reply.session_id)
            return "The reply failed because of an error on the server."
        return None

    async def _collect(self, reply: RunningReply, turn: Turn) -> None:
        begun = asyncio.Event()

        def make_way() -> None:
            if self._summariser and not begun.is_set():
                self._summariser.give_way(reply.owner, until=begun)

        asyncio.get_running_loop().call_later(GIVE_WAY_SECONDS, make_way)
        try:
            async with aclosing(stream(self._respond, turn)) as source:
                async for kind, text in source:
                    while reply.paused:  # noqa: ASYNC110 (another thread ends the pause)
                        await asyncio.sleep(PAUSE_SECONDS)
                    if reply.halted:
                        break
                    if kind != "status":
                        begun.set()
                    reply.chunks.append((kind, text))
                    self.on_growth(reply.session_id)
        finally:
            begun.set()

    async def _shrink(self, reply: RunningReply, question_id: str) -> Turn | None:
        """The turn again, within what the overflow has taught. None if it must not be repeated."""

        def prepare(budget: Budget) -> Turn | None:
            with suppress(NotFound), self._store.writing(reply.owner, reply.session_id) as opened:
                return _prepare_turn(opened, budget, question_id)
            return None

        # A responder with no `limits` is the user's own, and may have side effects.
        if not limits_of(self._respond) or any(running_replies.assemble(reply.chunks)):
            return None
        return await workers.write(prepare, await self.budget(reply.session_id))

    def _end(self, reply: RunningReply, reason: str | None) -> None:
        status: Outcome = "complete" if reason is None else "failed"
        with suppress(NotFound), self._store.writing(reply.owner, reply.session_id) as conversation:
            running_replies.end(conversation, reply.id, status, reason, reply.chunks)
