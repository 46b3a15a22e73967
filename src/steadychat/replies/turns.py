"""Makes the `Turn` that a responder is given.

`prepare` settles the context in the transaction that begins the reply. `complete` adds what is slow
to get (the history, recalled passages and images) while no other writer waits.
"""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache, cached

from steadychat.documents import for_model
from steadychat.memory import context, recall
from steadychat.memory.budget import Budget
from steadychat.memory.context import ModelContext
from steadychat.memory.prompt import Recalled
from steadychat.memory.recall import Quoted
from steadychat.model import Message, NotFound, Unavailable
from steadychat.parts import FilePart, Part
from steadychat.replies.attachment import Attachment
from steadychat.replies.responder import Turn
from steadychat.store import OpenConversation, Store, files, history, placed, summaries, workers
from steadychat.store.recall import links

CACHED_IMAGE_BYTES = 32_000_000

Passages = Iterable[str | Recalled]
Recall = Callable[[Turn], Passages | Awaitable[Passages]]
"""A team's own recall. It is given the turn with nothing recalled, and answers best first."""


class Prepared(NamedTuple):
    turn: Turn
    context: ModelContext


def prepare(
    store: Store,
    conversation: OpenConversation,
    budget: Budget,
    question_id: str | None,
    model: str | None,
    reply: tuple[Part, ...],
    approvals: Mapping[str, bool],
) -> Prepared:
    """With no question, the context ends with the latest message."""
    sent = context.build(conversation, budget, question_id, reply)
    question = sent.question if question_id else None
    if question and question.omitted:
        placed.note_omitted(conversation, question.placed, question.omitted)
    if sent.uncovered and sent.summary.text:
        summaries.hold(conversation, sent.recent[0].placed.pk, sent.summary)
    asked = question.placed.parts if question else ()
    attached = [files.get(conversation.connection, p.id) for p in asked if isinstance(p, FilePart)]
    turn = Turn(
        sent.messages(),
        conversation.row.owner,
        conversation.row.id,
        files=[Attachment(store, file) for file in attached],
        model=model,
        reply=reply,
        approvals=approvals,
    )
    return Prepared(turn, sent)


async def complete(store: Store, prepared: Prepared, reply_id: str, own: Recall | None) -> Turn:
    """`own` is the team's recall, if they have one."""
    turn, sent = prepared

    def with_history() -> Turn:
        with suppress(NotFound), store.reading(turn.user, turn.session_id) as conversation:
            return replace(turn, history=_history(conversation, sent))
        return turn

    def quote(given: Passages | None) -> Quoted:
        with suppress(NotFound), store.reading(turn.user, turn.session_id) as conversation:
            if given is None:
                return recall.from_index(conversation, sent)
            return recall.from_team(conversation, sent, given)
        return Quoted()

    def record() -> None:
        # A reply is worth more than its links.
        with suppress(NotFound, Unavailable), store.writing(turn.user, turn.session_id) as opened:
            links.save(opened, reply_id, quoted.links)

    turn, quoted, images = await workers.read(with_history), Quoted(), {}
    if sent.recall_size and own:
        quoted = await workers.read(quote, await _ask(own, turn))
    elif sent.recall_size and not sent.is_whole:
        quoted = await workers.read(quote, None)
    if quoted.links:
        await workers.write(record)
    if ids := [file_id for message in sent.recent for file_id in message.images]:
        images = await workers.read(_images, store, ids)
    return replace(turn, messages=sent.messages(quoted.text, images))


async def _ask(own: Recall, turn: Turn) -> Passages:
    """In a thread, since a plain function, or the generator that it returns, may block."""
    answer = await asyncio.to_thread(own, turn)
    passages = await answer if inspect.isawaitable(answer) else answer
    return [passages] if isinstance(passages, str) else await asyncio.to_thread(list, passages)


def _history(conversation: OpenConversation, sent: ModelContext) -> list[Message]:
    """With the parts that were read for the context, whose steps are whole."""
    rows = placed.rows(conversation, [message.placed for message in sent.recent])
    both = zip(history.of_rows(conversation, rows), sent.recent, strict=False)
    return [
        message
        if message.parts == each.placed.parts
        else replace(message, content="", reasoning="", parts=each.placed.parts)
        for message, each in both
    ]


def _images(store: Store, ids: list[str]) -> dict[str, str]:
    with store.snapshot() as connection:
        stored = [files.get(connection, file_id) for file_id in ids]
    return {file.id: url for file in stored if (url := _image_url(store, file))}


# An image is sent again with each turn, and shrinking a photograph is slow.
@cached(LRUCache(CACHED_IMAGE_BYTES, len), lambda _, file: file.sha256, threading.Lock())
def _image_url(store: Store, file: files.StoredFile) -> str:
    return for_model(b"".join(files.read(store, file))) or ""
