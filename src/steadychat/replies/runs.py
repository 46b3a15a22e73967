"""One run of a responder: from a question, an approval or a Continue, until it stops yielding."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass

from steadychat.events import File
from steadychat.memory.budget import Budget
from steadychat.memory.limits import limits_of
from steadychat.model import NotFound
from steadychat.parts import FilePart
from steadychat.replies import turns
from steadychat.replies.chunks import bounded, stream
from steadychat.replies.heartbeat import RunningReply
from steadychat.replies.responder import Overflow, ReplyError, Responder, Turn
from steadychat.replies.summariser import Summariser
from steadychat.store import Store, files, workers

log = logging.getLogger("steadychat")

PAUSE_SECONDS = 0.01
GIVE_WAY_SECONDS = 0.5
"""A reply that has not begun by then may be queued behind a summary."""


@dataclass(slots=True)
class Run:
    store: Store
    reply: RunningReply
    respond: Responder
    prepared: turns.Prepared
    question_id: str | None
    budget: Budget
    """As it is set, before any correction for the model."""
    summariser: Summariser | None
    recall: turns.Recall | None

    @property
    def turn(self) -> Turn:
        """Without its history, recalled passages and images."""
        return self.prepared.turn

    async def produce(self, on_growth: Callable[[str], None]) -> str | None:
        """Adds to the reply's chunks. Returns the reason, if it failed."""
        start = len(self.reply.chunks)
        try:
            try:
                await self._collect(self.prepared, on_growth)
            except Overflow:
                begun = any(
                    kind not in ("status", "caveat") for kind, _ in self.reply.chunks[start:]
                )
                # A responder with no `limits` is the user's own, and may have side effects.
                smaller = None if begun or not limits_of(self.respond) else await self._shrink()
                if smaller is None or smaller.context == self.prepared.context:
                    raise
                await self._collect(smaller, on_growth)
        except ReplyError as error:
            return bounded(str(error))
        except Exception:
            log.exception("The responder failed in conversation %s", self.reply.session_id)
            return "The reply failed because of an error on the server."
        return None

    async def _collect(self, prepared: turns.Prepared, on_growth: Callable[[str], None]) -> None:
        reply, begun = self.reply, asyncio.Event()
        turn = await turns.complete(self.store, prepared, reply.id, self.recall)

        def make_way() -> None:
            if self.summariser and not begun.is_set():
                self.summariser.give_way(reply.owner, until=begun)

        asyncio.get_running_loop().call_later(GIVE_WAY_SECONDS, make_way)
        try:
            async with aclosing(stream(self.respond, turn, self._keep)) as source:
                async for chunk in source:
                    while reply.paused:  # noqa: ASYNC110 (another thread ends the pause)
                        await asyncio.sleep(PAUSE_SECONDS)
                    if reply.halted:
                        break
                    if chunk[0] != "status":
                        begun.set()
                    reply.chunks.append(chunk)
                    on_growth(reply.session_id)
        finally:
            begun.set()

    async def _keep(self, file: File) -> FilePart:
        given = self.reply.session_id, file.name, file.data, file.media_type
        return (await workers.write(files.add, self.store, *given, with_text=False)).part

    async def _shrink(self) -> turns.Prepared | None:
        """The turn again, within what the overflow has taught."""
        reply, turn = self.reply, self.turn
        budget = await self.budget.for_model(self.respond, reply.session_id)
        same = self.question_id, turn.model, turn.reply, turn.approvals

        def prepare() -> turns.Prepared | None:
            with suppress(NotFound), self.store.writing(reply.owner, reply.session_id) as opened:
                return turns.prepare(self.store, opened, budget, *same)
            return None

        return await workers.write(prepare)
