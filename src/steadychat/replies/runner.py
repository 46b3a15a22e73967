"""Replies belong to the server: each runs to its end whatever the page that asked for it does."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from sqlalchemy.exc import SQLAlchemyError

from steadychat.memory.budget import Budget
from steadychat.model import (
    ChatError,
    Conflict,
    Message,
    NotFound,
    Outcome,
    Role,
    TooMany,
    Unavailable,
)
from steadychat.parts_json import StoredChunk
from steadychat.replies import turns
from steadychat.replies.heartbeat import INTERRUPTED, RunningReply
from steadychat.replies.posting import post
from steadychat.replies.responder import Responder
from steadychat.replies.runs import Run
from steadychat.replies.summariser import Summariser
from steadychat.store import (
    OpenConversation,
    Store,
    history,
    interactions,
    running_replies,
    workers,
)
from steadychat.store.interactions import Start

T = TypeVar("T")

GRACE_SECONDS = 3
RETRY_SECONDS = 0.5


class Replies:
    def __init__(
        self,
        store: Store,
        respond: Responder | Mapping[str, Responder],
        budget: Budget,
        summariser: Summariser | None,
        limit: int,
        recall: turns.Recall | None = None,
    ) -> None:
        self.running: dict[str, RunningReply] = {}
        self.on_growth: Callable[[str], None] = lambda session_id: None
        self._store = store
        self._responders: dict[str | None, Responder] = (
            {**respond} if isinstance(respond, Mapping) else {None: respond}  # type: ignore[dict-item]
        )
        self._default = next(iter(self._responders))
        self._budget = budget
        self._summariser = summariser
        self._limit = limit
        self._recall = recall
        self._tasks: set[asyncio.Task[object]] = set()

    async def budget(self, session_id: str, model: str | None = None) -> Budget:
        return await self._budget.for_model(self._responders[self._offered(model)], session_id)

    async def send(
        self,
        owner: str,
        session_id: str,
        role: Role,
        content: str,
        client_id: str | None,
        replaces: str | None = None,
        files: Sequence[str] | None = None,
        model: str | None = None,
    ) -> Message:
        def write(budget: Budget) -> tuple[Message, Run | None]:
            writing = self._store.writing if replaces is None else self.interrupting
            with writing(owner, session_id) as conversation:
                message, new = post(conversation, role, content, client_id, replaces, files)
                if not new or role != "user":
                    return message, None
                running_replies.begin(conversation, self._offered(model))
                run = self._admit(conversation, budget, Start(message.id))
                return history.one(conversation, message.id), run  # It may be marked shortened.

        async def begin() -> Message:
            budget = await self.budget(session_id, model) if role == "user" else self._budget
            return await self._launch(write, budget)

        if model is not None and model not in self._responders:
            raise ChatError(f"There is no model named {model[:200]!r}.")
        return await self._shielded(begin())

    async def answer(
        self, owner: str, session_id: str, call_id: str, approved: bool, message_id: str | None
    ) -> str:
        """The last answer that a reply waits for resumes it, in this process. Returns its id."""

        def write(budget: Budget) -> tuple[str, Run | None]:
            with self.interrupting(owner, session_id) as conversation:
                reply_id, start = interactions.answer(conversation, call_id, approved, message_id)
                return reply_id, self._admit(conversation, budget, start) if start else None

        return await self._shielded(self._launch(write, await self.last_budget(owner, session_id)))

    async def go_on(self, owner: str, session_id: str, message_id: str | None) -> str:
        """Continues the last reply, and returns its id."""

        def write(budget: Budget) -> tuple[str, Run]:
            with self._store.writing(owner, session_id) as conversation:
                model = self._offered(last.model if (last := conversation.tail()) else None)
                reply_id, start = interactions.go_on(conversation, message_id, model)
                return reply_id, self._admit(conversation, budget, start)

        return await self._shielded(self._launch(write, await self.last_budget(owner, session_id)))

    def here(self, reply_id: str | None, run: str | None) -> RunningReply | None:
        """The reply, if this process has that run of it."""
        reply = self.running.get(reply_id or "")
        return reply if reply and reply.run == run else None

    def chunks(self, conversation: OpenConversation, start: int = 0) -> list[StoredChunk]:
        """Those of the reply that runs or waits: from memory if it runs here."""
        if (reply := running_replies.current(conversation)) is None:
            return []
        if ours := self.here(reply.id, reply.run):
            return ours.chunks[start:]
        return running_replies.chunks(conversation, reply.id, start)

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
                    running_replies.save(conversation.connection, {reply.run: reply.chunks})
                yield conversation
                after = running_replies.current(conversation)
            if reply and not (after and after.run == reply.run):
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

    async def _shielded(self, work: Coroutine[None, None, T]) -> T:
        """A caller that is cancelled in mid-write must not leave a reply with no task."""
        return await asyncio.shield(self._spawn(work))

    def _offered(self, model: str | None) -> str | None:
        return model if model in self._responders else self._default

    async def last_budget(self, owner: str, session_id: str) -> Budget:
        """For the model of the reply that waits, or else of the last message."""

        def read() -> str | None:
            with self._store.reading(owner, session_id) as conversation:
                last = running_replies.current(conversation) or conversation.tail()
                return last.model if last else None

        return await self.budget(session_id, await workers.read(read))

    def _admit(self, conversation: OpenConversation, budget: Budget, start: Start) -> Run:
        """The run is already written and counted, and a refusal takes it back."""
        if running_replies.count_for_owner(conversation) > self._limit:
            raise TooMany(f"You already have {self._limit} replies running.")
        return self._prepare(conversation, budget, start)

    def _prepare(self, conversation: OpenConversation, budget: Budget, start: Start) -> Run:
        """In the transaction that begins the run, before a cut or a post can change its context."""
        row, store = running_replies.current(conversation), self._store
        assert row is not None
        if row.model and self._default and row.model not in self._responders:
            raise Conflict(f"The model {row.model!r} is no longer offered. Stop this reply.")
        model, (question_id, chunks, parts, approvals) = self._offered(row.model), start
        turn = turns.prepare(
            store, conversation, budget, question_id, model, parts, dict(approvals)
        )
        owner, session_id = conversation.row.owner, conversation.row.id
        reply = RunningReply(row.id, owner, session_id, row.run, list(chunks))
        shared = self._budget, self._summariser, self._recall
        return Run(store, reply, self._responders[model], turn, question_id, *shared)

    async def _launch(self, write: Callable[[Budget], tuple[T, Run | None]], budget: Budget) -> T:
        result, run = await workers.write(write, budget)
        if run:
            if stale := self.running.get(run.reply.id):
                stale.halt()
            run.reply.task = self._spawn(self._run(run, budget))
            self.running[run.reply.id] = run.reply
        return result

    async def _run(self, run: Run, budget: Budget) -> None:
        reply = run.reply
        try:
            reason = await run.produce(self.on_growth)
            while not reply.halted:
                try:
                    await self._shielded(self._launch(partial(self._end, reply, reason), budget))
                    break
                except (SQLAlchemyError, Unavailable):  # The text is safe here meanwhile.
                    await asyncio.sleep(RETRY_SECONDS)
        except asyncio.CancelledError:
            if not reply.halted:  # The loop is closing, so there is no waiting for a thread.
                self._end(reply, INTERRUPTED, budget)
                raise
        finally:
            if self.running.get(reply.id) is reply:
                del self.running[reply.id]
        if self._summariser:
            self._spawn(self._summarise(self._summariser, run))

    async def _summarise(self, summariser: Summariser, run: Run) -> None:
        turn = run.turn
        budget = await self.budget(turn.session_id, turn.model)
        await summariser.keep_up(turn.user, turn.session_id, budget)

    def _end(
        self, reply: RunningReply, reason: str | None, budget: Budget
    ) -> tuple[None, Run | None]:
        """Ends the reply or leaves it waiting. If the reader has answered already, it runs on."""
        with suppress(NotFound), self._store.writing(reply.owner, reply.session_id) as conversation:
            row = running_replies.current(conversation, lock=True)
            if row and row.run == reply.run:
                if reason is None and interactions.needs_approval(reply.chunks):
                    start = interactions.wait(conversation, row, reply.chunks)
                    return None, self._prepare(conversation, budget, start) if start else None
                status: Outcome = "complete" if reason is None else "failed"
                running_replies.end(conversation, reply.id, status, reason, reply.chunks)
        return None, None
