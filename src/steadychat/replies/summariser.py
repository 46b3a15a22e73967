"""Advances the rolling summary, one model call at a time."""

import asyncio
import logging
from dataclasses import dataclass
from weakref import WeakValueDictionary

from steadychat.memory.context import Budget, head
from steadychat.model import NotFound
from steadychat.replies.chunks import stream
from steadychat.replies.responder import ContextMessage, ReplyError, Responder, Turn
from steadychat.store import Store, passages, running_replies
from steadychat.store.passages import Passage

log = logging.getLogger("steadychat")

CALLS_AFTER_A_REPLY = 4
CALL_SECONDS = 600
OVERLAP = 64
"""A batch may end in mid-word, so the next one reads that many bytes again."""
INSTRUCTION = (
    "You keep the running summary of a long conversation. Rewrite the summary so that it also "
    "covers the new part. Keep names, facts, decisions, preferences and open questions. Use the "
    "conversation's language and at most {words} words. Answer with the summary alone."
)


@dataclass(frozen=True, slots=True)
class _Step:
    prompt: list[ContextMessage]
    last: Passage
    end: int


class Summariser:
    def __init__(self, store: Store, budget: Budget, summarise: Responder) -> None:
        self._store = store
        self._budget = budget
        self._summarise = summarise
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._allowance: dict[str, int] = {}

    async def keep_up(self, owner: str, session_id: str) -> None:
        """A few calls in the background. A failure only leaves the summary where it was."""
        under_way = session_id in self._allowance
        self._allowance[session_id] = CALLS_AFTER_A_REPLY
        if under_way:
            return
        try:
            while self._allowance[session_id]:
                self._allowance[session_id] -= 1
                called = await self.advance(owner, session_id)
                if not called and self._allowance[session_id] < CALLS_AFTER_A_REPLY:
                    break  # Up to date, and no reply has ended since we looked.
        except NotFound:
            pass
        except Exception as error:
            log.warning("The summary of %s did not advance: %s", session_id, error)
        finally:
            del self._allowance[session_id]

    async def advance(self, owner: str, session_id: str) -> bool:
        """Makes one call, if one is needed."""
        async with self._turns.setdefault(session_id, asyncio.Lock()):
            step = await asyncio.to_thread(self._next_step, owner, session_id)
            if step is not None:
                text = await self._ask(Turn(step.prompt, owner, session_id))
                await asyncio.to_thread(self._save, owner, session_id, step, text)
            return step is not None

    async def _ask(self, turn: Turn) -> str:
        try:
            async with asyncio.timeout(CALL_SECONDS):
                text, _ = running_replies.assemble(
                    [chunk async for chunk in stream(self._summarise, turn)]
                )
        except ReplyError:
            raise
        except Exception as error:
            log.exception("The summariser failed")
            raise ReplyError("The summariser failed.") from error
        if not text.strip():
            raise ReplyError("The summariser gave an empty answer.")
        return head(text.strip(), self._budget.summary_size)

    def _next_step(self, owner: str, session_id: str) -> _Step | None:
        with self._store.reading(owner, session_id) as conversation:
            context = self._budget.context(conversation)
            if not context.calls_to_catch_up:
                return None
            summary, lines = context.summary, []
            start, stop = summary.end, summary.end + self._budget.batch_size
            for passage in passages.walk(conversation, from_seq=summary.seq):
                text, done = passage.content.encode(), start - passage.start
                if done < len(text) and (
                    part := text[max(0, done - OVERLAP) : stop - passage.start]
                ):
                    lines.append(f"{passage.role.title()}: {part.decode(errors='ignore')}")
                if passage.end >= stop:
                    break
        size = self._budget.summary_size
        so_far, news = head(summary.text, size) or "(nothing yet)", "\n\n".join(lines)
        prompt: list[ContextMessage] = [
            {"role": "system", "content": INSTRUCTION.format(words=size // 9)},
            {"role": "user", "content": f"Summary so far:\n{so_far}\n\nNew part:\n{news}"},
        ]
        return _Step(prompt, passage, min(stop, passage.end))

    def _save(self, owner: str, session_id: str, step: _Step, text: str) -> None:
        with self._store.writing(owner, session_id) as conversation:
            passages.save_summary(conversation, step.last, step.end, text)
