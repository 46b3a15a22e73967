"""Advances the rolling summary, one model call at a time."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from steadychat.memory import context, summary
from steadychat.memory.budget import Budget
from steadychat.memory.limits import limits_of
from steadychat.memory.prompt import head
from steadychat.memory.summary import Batch
from steadychat.model import NotFound
from steadychat.parts import Parts, content_of
from steadychat.parts_json import decode
from steadychat.replies.chunks import stream
from steadychat.replies.responder import Overflow, Refused, ReplyError, Responder, Turn
from steadychat.store import Store, running_replies, workers

log = logging.getLogger("steadychat")

CALLS_AFTER_A_REPLY = 4
CALL_SECONDS = 600


@dataclass(eq=False, slots=True)
class _Call:
    owner: str
    task: asyncio.Task[str]
    waits_for: list[asyncio.Event] = field(default_factory=list)


class Summariser:
    """Its methods take the budget of the model that replies, which the summary is written for."""

    def __init__(self, store: Store, budget: Budget, summarise: Responder) -> None:
        self._store = store
        self._budget = budget
        self._summarise = summarise
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._allowance: dict[str, int] = {}
        self._calls: set[_Call] = set()

    async def keep_up(self, owner: str, session_id: str, budget: Budget) -> None:
        """A few calls in the background. A failure only leaves the summary where it was."""
        under_way = session_id in self._allowance
        self._allowance[session_id] = CALLS_AFTER_A_REPLY
        if under_way:
            return
        try:
            while self._allowance[session_id]:
                self._allowance[session_id] -= 1
                called = await self.advance(owner, session_id, budget)
                if not called and self._allowance[session_id] < CALLS_AFTER_A_REPLY:
                    break  # Up to date, and no reply has ended since we looked.
        except NotFound:
            pass
        except Exception as error:
            log.warning("The summary of %s did not advance: %s", session_id, error)
        finally:
            del self._allowance[session_id]

    async def advance(self, owner: str, session_id: str, budget: Budget) -> bool:
        """Summarises one batch, if one is needed."""
        async with self._turns.setdefault(session_id, asyncio.Lock()):
            try:
                return await self._advance(owner, session_id, budget)
            except Overflow:
                if not limits_of(self._summarise):
                    raise
                return await self._advance(owner, session_id, budget)  # With a smaller batch.

    def give_way(self, owner: str, until: asyncio.Event) -> None:
        """Withdraws the calls that `owner`'s reply may be queued behind, and repeats them later."""
        limits = limits_of(self._summarise)
        for call in self._calls:
            if call.owner == owner or (limits and limits.one_slot):
                call.waits_for.append(until)
                call.task.cancel()

    async def _advance(self, owner: str, session_id: str, budget: Budget) -> bool:
        own = await self._budget.for_model(self._summarise, session_id)
        smaller = own if own.size < budget.size and limits_of(self._summarise) else budget

        def read() -> Batch | None:
            with self._store.reading(owner, session_id) as conversation:
                needed = context.build(conversation, budget).unsummarised
                return summary.next_batch(conversation, smaller) if needed else None

        def save(batch: Batch, text: str | None) -> None:
            with self._store.writing(owner, session_id) as conversation:
                summary.save(conversation, batch, text)

        if (batch := await workers.read(read)) is None:
            return False
        try:
            answer = await self._ask_in_turn(Turn(batch.prompt, owner, session_id))
        except Refused as error:  # It would be refused every time, and hold up all that follows.
            log.warning("The summary of %s passes over a batch: %s", session_id, error)
            await workers.write(save, batch, None)
        else:
            await workers.write(save, batch, head(answer, budget.summary_size))
        return True

    async def _ask_in_turn(self, turn: Turn) -> str:
        while True:
            call = _Call(turn.user, asyncio.create_task(self._ask(turn)))
            self._calls.add(call)
            try:
                await asyncio.wait([call.task])
            finally:
                self._calls.remove(call)
                call.task.cancel()
            if not (call.task.cancelled() and call.waits_for):
                return call.task.result()
            for reply_begun in call.waits_for:
                await reply_begun.wait()

    async def _ask(self, turn: Turn) -> str:
        try:
            async with (
                asyncio.timeout(CALL_SECONDS),
                aclosing(stream(self._summarise, turn)) as source,
            ):
                chunks = [chunk async for chunk in source]
        except ReplyError:
            raise
        except Exception as error:
            log.exception("The summariser failed")
            raise ReplyError("The summariser failed.") from error
        if caveat := running_replies.caveat(chunks):  # It may not have read its instruction.
            raise Overflow(caveat)
        if not (text := content_of(Parts(map(decode, chunks))).strip()):
            raise ReplyError("The summariser gave an empty answer.")
        return text
