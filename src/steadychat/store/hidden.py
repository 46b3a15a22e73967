"""Conversations, and runs of messages, that nobody can see while they are being written or deleted.

Either job takes many short transactions, between which other writers get their turn. One further
transaction reveals or hides the conversation, so to its owner the job is all or nothing.
"""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache

import sqlalchemy as sa

from steadychat.model import Conflict, Conversation, NewMessage, Unavailable
from steadychat.parts import ToolPart, WidgetPart
from steadychat.store import files
from steadychat.store.conversations import create
from steadychat.store.database import Store
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import (
    EPOCH,
    IS_SET_ASIDE,
    LIVE,
    conversations,
    messages,
    running_replies,
)
from steadychat.store.schema.files import holdings

log = logging.getLogger("steadychat")

BATCH_MESSAGES = 250
BATCH_CHARACTERS = 120_000
DELETE_ROWS = 50
DELETE_SECONDS = 0.03
ABANDONED_AFTER = timedelta(hours=1)
SWEEP_SECONDS = 600
DISCARDED = EPOCH
"""The `hidden_at` or `staged_at` of what will never be shown."""
UNSTAGED = {"staged_at": None, "staged_after": None, "staged_to": None}


class HiddenConversation:
    def __init__(self, store: Store, session_id: str) -> None:
        self._store, self._id = store, session_id

    @contextmanager
    def writing(self) -> Iterator[OpenConversation]:
        """One short transaction. It also tells `sweep` that the writer is alive."""
        ours = (conversations.c.id == self._id) & (conversations.c.hidden_at > DISCARDED)
        renew = sa.update(conversations).where(ours).values(hidden_at=datetime.now(UTC))
        with self._store.background_transaction() as connection:
            row = connection.execute(renew.returning(conversations)).first()
            if row is None:
                raise Conflict("The conversation was left unfinished for too long, and is gone.")
            yield OpenConversation(connection, row)


@contextmanager
def new(
    store: Store, owner: str, title: str = "", **columns: object
) -> Iterator[HiddenConversation]:
    """A hidden conversation, which is deleted unless the block calls `reveal` on it."""
    with store.transaction() as connection:
        row = create(connection, owner, title, hidden_at=datetime.now(UTC), **columns).row
    try:
        yield HiddenConversation(store, row.id)
    finally:
        with suppress(Unavailable, sa.exc.OperationalError):  # Then `sweep` will delete it.
            _discard(store, conversations.c.id == row.id)


def reveal(conversation: OpenConversation, **columns: object) -> None:
    conversation.update(hidden_at=None, **columns)


def batches(run: Iterable[NewMessage]) -> Iterator[list[NewMessage]]:
    """Groups messages so that each group makes a short transaction."""
    batch, characters = [], 0
    for message in run:
        batch.append(message)
        characters += len(message.content) + len(message.reasoning)
        characters += sum(
            len(repr(p)) for p in message.parts if isinstance(p, ToolPart | WidgetPart)
        )
        if len(batch) == BATCH_MESSAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def create_whole(
    store: Store, owner: str, title: str, run: Callable[[Callable[[], str]], Iterable[NewMessage]]
) -> Conversation:
    """A conversation of any length. No transaction is open while `run` is asked for a message.

    `run` is handed a function that gives the conversation's id, under which it can store files.
    """
    with ExitStack() as stack:
        begin = cache(lambda: stack.enter_context(new(store, owner, title)))
        remaining = batches(run(lambda: begin()._id))
        first, second = next(remaining, []), next(remaining, [])
        if not (second or begin.cache_info().currsize):
            with store.transaction() as connection:
                conversation = create(connection, owner, title)
                conversation.append(first)
            return conversation.info
        for batch in itertools.chain([first, second], remaining):
            with begin().writing() as conversation:
                conversation.append(batch)
        with begin().writing() as conversation:
            reveal(conversation)
    return conversation.info


def hide(conversation: OpenConversation) -> None:
    """Deletes a conversation as far as anyone can tell. `purge` then removes its rows."""
    running = running_replies.c.conversation == conversation.row.pk
    conversation.connection.execute(sa.delete(running_replies).where(running))
    conversation.update(hidden_at=DISCARDED, source_key=None)


def purge(store: Store, session_id: str, stop: threading.Event | None = None) -> None:
    """Removes the rows of a conversation that `hide` was called on."""
    discarded = (conversations.c.id == session_id) & (conversations.c.hidden_at == DISCARDED)
    holder = sa.select(conversations.c.pk).where(discarded).scalar_subquery()
    files.release(store, holdings.c.conversation == holder, stop)
    _purge(
        store,
        discarded,
        lambda row: range(1, max(row.last_seq, row.staged_to or 0) + 1),
        sa.delete(conversations).where(discarded),
        stop,
    )


def purge_staged(store: Store, pk: int, stop: threading.Event | None = None) -> None:
    """Removes a conversation's staged messages, once its `staged_at` is `DISCARDED`."""
    discarded = (conversations.c.pk == pk) & (conversations.c.staged_at == DISCARDED)
    _purge(
        store,
        discarded,
        lambda row: range(row.staged_after + 1, row.staged_to + 1),
        sa.update(conversations).where(discarded).values(UNSTAGED),
        stop,
    )


def sweep(store: Store, stop: threading.Event | None = None) -> None:
    """Deletes what a process that died was writing or deleting, and uploads never sent."""
    long_ago = datetime.now(UTC) - ABANDONED_AFTER
    _discard(store, conversations.c.hidden_at < long_ago, stop)
    abandoned = conversations.c.staged_at < long_ago
    with store.snapshot() as connection:
        keys = connection.scalars(sa.select(conversations.c.pk).where(abandoned)).all()
    for pk in keys:
        with store.transaction() as connection:
            discard = sa.update(conversations).where(abandoned, conversations.c.pk == pk)
            connection.execute(discard.values(staged_at=DISCARDED))
        purge_staged(store, pk, stop)
    files.sweep(store, stop)


def sweep_until(store: Store, stop: threading.Event) -> None:
    """Runs in a thread of the server."""
    while not stop.is_set():
        try:
            sweep(store, stop)
        except (Unavailable, sa.exc.SQLAlchemyError) as error:
            log.warning("Unfinished conversations cannot be cleared away for now. %s", error)
        stop.wait(SWEEP_SECONDS)


def _discard(
    store: Store, which: sa.ColumnElement[bool], stop: threading.Event | None = None
) -> None:
    which &= conversations.c.hidden_at.is_not(None)
    with store.snapshot() as connection:
        session_ids = connection.scalars(sa.select(conversations.c.id).where(which)).all()
    for session_id in session_ids:
        with store.transaction() as connection:
            discard = sa.update(conversations).where(which, conversations.c.id == session_id)
            connection.execute(discard.values(hidden_at=DISCARDED, source_key=None))
        purge(store, session_id, stop)


def _purge(
    store: Store,
    which: sa.ColumnElement[bool],
    seqs_of: Callable[[Row], range],
    finish: sa.Executable,
    stop: threading.Event | None,
) -> None:
    """Deletes a range of one conversation's messages, and then executes `finish`."""
    whole = left = None
    while not (stop and stop.is_set()):
        with store.background_transaction() as connection:
            row = connection.execute(
                sa.select(conversations).where(which).with_for_update()
            ).first()
            if row is None:
                return
            if left is None or whole != seqs_of(row):
                whole = left = seqs_of(row)
            if not (left := _delete_some(connection, row.pk, left)):
                connection.execute(finish)
                return


def _delete_some(connection: sa.Connection, pk: int, seqs: range) -> range:
    """Returns the seqs that are left. It goes by the clock, since messages differ much in size."""
    deadline = time.monotonic() + DELETE_SECONDS
    while seqs:
        # By range: after an import, PostgreSQL would sort the whole conversation for each LIMIT.
        seqs, some = seqs[:-DELETE_ROWS], seqs[-DELETE_ROWS:]
        these = (messages.c.conversation == pk) & messages.c.seq.between(some[0], some[-1])
        for part in (messages.c.cut == LIVE, IS_SET_ASIDE):  # Each has an index by seq.
            connection.execute(sa.delete(messages).where(these, part))
        if time.monotonic() > deadline:
            break
    return seqs
