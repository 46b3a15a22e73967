"""Whole conversations, in and out. An import is merged into the tree and removes nothing."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa

from steadychat.model import Conversation, NewMessage
from steadychat.store import changes, cuts, drafts
from steadychat.store.conversations import create, locked
from steadychat.store.database import Store
from steadychat.store.history import with_text
from steadychat.store.schema import IS_SET_ASIDE, LIVE, bodies, messages
from steadychat.store.thread import Row, Thread

BATCH_MESSAGES = 2_000
BATCH_CHARACTERS = 4_000_000
ROWS_PER_FETCH = 8  # A message can be megabytes.


class Strand(NamedTuple):
    """Where a run of a source's messages begins. Within the run, each follows the one before."""

    first: int
    parent: int
    kind: Literal["live", "opens_cut", "continues_cut"]


@dataclass(frozen=True, slots=True)
class Source:
    """A conversation to import. Its messages are numbered from 1, and 0 is the root."""

    key: str
    digest: str
    title: str
    created_at: datetime | None
    updated_at: datetime | None
    size: int
    message: Callable[[int], NewMessage]
    strands: list[Strand]
    session_id: str | None
    """Its id, if it is an export of ours."""


class Merged(NamedTuple):
    conversation: Conversation
    added: int
    set_aside: int


def read(thread: Thread, *, live: bool) -> Iterator[Row]:
    """The live messages, or all the others, with their text, in the order they were written."""
    return _rows(thread, thread.live if live else thread.all & IS_SET_ASIDE)


def merge(store: Store, owner: str, source: Source) -> Merged:
    with store.transaction() as connection:
        thread = _find(connection, owner, source)
        if thread is None:
            active = source.updated_at or datetime.now(UTC)
            thread = create(
                connection,
                owner,
                source.title,
                created_at=source.created_at or active,
                updated_at=active,
                source_key=source.key,
                source_state=" 0:0",
            )
        merged = _merge(thread, source)
        changes.announce(connection, [thread.row.id] if merged.added else [])
    store.on_change(thread.row.id)
    return merged


def _find(connection: sa.Connection, owner: str, source: Source) -> Thread | None:
    if connection.dialect.name == "postgresql":  # Or two imports could both find nothing.
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(source.key))))
    thread = locked(connection, owner, source_key=source.key)
    if thread is None and source.session_id:
        return locked(connection, owner, id=source.session_id)
    return thread


def _merge(thread: Thread, source: Source) -> Merged:
    # The state is the digest of the last import, and `_mark` as it was while only imports wrote.
    before = thread.row
    digest, _, mark = (before.source_state or "").partition(" ")
    if digest == source.digest:
        return Merged(thread.conversation, 0, 0)
    idle = not before.last_seq or not drafts.running(thread)
    untouched = idle and mark == _mark(thread)
    places = _match(thread, source)
    set_aside, tip = 0, 0
    ends = [strand.first for strand in source.strands[1:]] + [source.size + 1]
    for strand, end in zip(source.strands, ends, strict=True):
        first = next((n for n in range(strand.first, end) if not places.seqs[n]), end)
        if first > strand.first:
            kind = "continues_cut" if strand.kind == "opens_cut" else strand.kind
            strand = Strand(first, first - 1, kind)
        if first < end:
            cut = _graft(thread, source, places, strand, end, idle)
            if strand.kind == "live" and cut != LIVE:
                set_aside, tip = set_aside + end - first, end - 1

    added = thread.row.last_seq - before.last_seq
    active = max(before.updated_at, source.updated_at or thread.row.updated_at)
    if set_aside and untouched and (source.updated_at or active) == active:
        # The person changed branch at the source, and nothing here has a better claim.
        cuts.restore(thread, places.row(thread, tip).id)
        set_aside = 0
    thread.update(
        source_state=f"{source.digest} {_mark(thread) if untouched else mark}",
        updated_at=active if added else before.updated_at,
    )
    return Merged(thread.conversation, added, set_aside)


def _mark(thread: Thread) -> str:
    return f"{thread.row.last_seq}:{thread.row.revision}"


class _Places:
    """The seq and the cut of each of a source's messages here; a seq of 0 if it is not here."""

    def __init__(self, size: int) -> None:
        self.seqs = array("i", [0]) * (size + 1)
        self.cuts = array("i", [LIVE]) * (size + 1)

    def row(self, thread: Thread, number: int) -> Row:
        here = (messages.c.cut == self.cuts[number]) & (messages.c.seq == self.seqs[number])
        return thread.connection.execute(sa.select(messages).where(thread.all, here)).one()


def _match(thread: Thread, source: Source) -> _Places:
    """Two messages are twins if they say the same and their parents are twins."""
    places = _Places(source.size)
    if not thread.row.last_seq:
        return places
    firsts = {strand.first for strand in source.strands} | {source.size + 1}
    forks: defaultdict[int, list[int]] = defaultdict(list)
    for strand in source.strands:
        forks[strand.parent].append(strand.first)
    twins = array("i", [0]) + array("i", [-1]) * thread.row.last_seq
    for row in _rows(thread, thread.all):
        if (parent := twins[row.parent_seq]) < 0:
            continue
        for number in forks.get(parent, []) + ([] if parent + 1 in firsts else [parent + 1]):
            message = source.message(number)
            # Resending a question repeats its text, so our own exports are told apart by time.
            same_time = source.session_id is None or message.created_at in (None, row.created_at)
            if same_time and (message.role, message.content) == (row.role, row.content):
                twins[row.seq] = number
                if row.cut == LIVE or not places.seqs[number]:
                    places.seqs[number], places.cuts[number] = row.seq, row.cut
    return places


def _graft(
    thread: Thread, source: Source, places: _Places, strand: Strand, end: int, idle: bool
) -> int:
    """Writes a run of new messages under its parent, and returns the cut that took it."""
    parent = places.row(thread, strand.parent) if strand.parent else None
    cut = places.cuts[strand.parent]
    if cut == LIVE:
        at_edge = (parent.position if parent else 0) == thread.row.length
        continues = at_edge and idle and strand.kind == "live"
    else:
        later = (messages.c.cut == cut) & (messages.c.seq > places.seqs[strand.parent])
        at_edge = not thread.connection.scalar(sa.select(sa.exists().where(thread.all, later)))
        continues = at_edge and strand.kind != "opens_cut"
    if not continues:
        cut = thread.row.last_seq + 1
        thread.update(revision=thread.row.revision + 1, kept=thread.row.length)
    number = strand.first
    for batch in _batches(map(source.message, range(number, end))):
        if cut != LIVE and number > strand.first:
            parent = places.row(thread, number - 1)
        for seq in range(thread.row.last_seq + 1, thread.row.last_seq + 1 + len(batch)):
            places.seqs[number], places.cuts[number] = seq, cut
            number += 1
        thread.append(batch, cut=cut, under=parent)
    return cut


def _batches(run: Iterator[NewMessage]) -> Iterator[list[NewMessage]]:
    batch, characters = [], 0
    for message in run:
        batch.append(message)
        characters += len(message.content) + len(message.reasoning)
        if len(batch) == BATCH_MESSAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _rows(thread: Thread, which: sa.ColumnElement[bool]) -> Iterator[Row]:
    query = with_text(bodies.c.content, bodies.c.reasoning).where(which).order_by(messages.c.seq)
    with thread.connection.execute(query.execution_options(yield_per=ROWS_PER_FETCH)) as rows:
        yield from rows
