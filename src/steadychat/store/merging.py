"""Fits an imported conversation into the tree that is here. It adds, and never removes."""

import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Literal, NamedTuple

import sqlalchemy as sa

from steadychat.model import NewMessage
from steadychat.store import cuts, hidden, running_replies
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import LIVE, bodies, messages

ROWS_PER_FETCH = 8  # A message can be megabytes.
# SQLite lets go of the interpreter for each row, too briefly for a waiting request to take it.
ROWS_PER_PAUSE, PAUSE_SECONDS = 200, 0.001


class Strand(NamedTuple):
    """Where a run of a source's messages begins. Within the run, each follows the one before."""

    first: int
    parent: int
    kind: Literal["live", "opens_cut", "continues_cut"]


class Origin(NamedTuple):
    """What an export of ours says about the conversation that it was made from."""

    id: str
    first_id: str
    """If that was itself a copy, the id of the original."""
    revision: int | None


@dataclass(frozen=True, slots=True)
class Source:
    """A conversation to import. Its messages are numbered from 1, and 0 is the root."""

    keys: Sequence[str]
    """The key that it is stored under, then any that an earlier release gave it."""
    digest: str
    title: str
    created_at: datetime | None
    updated_at: datetime | None
    size: int
    message: Callable[[int], NewMessage]
    former: Callable[[int], Sequence[str] | None]
    """The texts that an earlier release stored for a message, if it read it otherwise."""
    strands: list[Strand]
    origin: Origin | None


def rows(conversation: OpenConversation, which: sa.ColumnElement[bool]) -> Iterator[Row]:
    """Messages with their text, in the order they were written."""
    query = with_text(bodies.c.content, bodies.c.reasoning).where(which).order_by(messages.c.seq)
    query = query.execution_options(yield_per=ROWS_PER_FETCH)
    with conversation.connection.execute(query) as found:
        yield from found


class Merge:
    """Call `match` if it is here already, then `write`. Set `conversation` in each transaction."""

    conversation: OpenConversation

    def __init__(self, source: Source) -> None:
        self.source = source
        self.added = self.set_aside = 0
        self.missing = source.size
        # The seq and the cut of each of the source's messages here; a seq of 0 if it is not here.
        self._seqs = array("i", [0]) * (source.size + 1)
        self._cuts = array("i", [LIVE]) * (source.size + 1)
        self._firsts = {strand.first for strand in source.strands} | {source.size + 1}
        self._forks: defaultdict[int, list[int]] = defaultdict(list)
        for strand in source.strands:
            self._forks[strand.parent].append(strand.first)
        self._source_has_all = True
        self._kept: list[int] = []
        self._replaced_after: int | None = None
        """The seq at which the source's new messages branch off, if they are to be shown."""

    def match(self, conversation: OpenConversation) -> None:
        """Two messages are the same if they say the same and their parents are the same."""
        numbers = array("i", [0]) + array("i", [-1]) * conversation.row.last_seq
        begun: dict[int, tuple[int, Sequence[str]]] = {}  # By seq: a number, and its texts to come.
        for row in rows(conversation, conversation.all):
            if row.seq % ROWS_PER_PAUSE == 0:
                time.sleep(PAUSE_SECONDS)
            readings = self._readings(numbers[row.parent_seq], row)
            for number, texts in [begun[row.parent_seq]] if row.parent_seq in begun else readings:
                if texts[0] != row.content:
                    continue
                if len(texts) > 1:
                    begun[row.seq] = number, texts[1:]
                else:
                    numbers[row.seq] = number
                    if row.cut == LIVE or not self._seqs[number]:
                        self._seqs[number], self._cuts[number] = row.seq, row.cut
                break
            else:
                self._source_has_all = False
        self.missing = self._seqs.count(0) - 1

    def _readings(self, parent: int, row: Row) -> Iterator[tuple[int, Sequence[str]]]:
        """The messages that `row` could be, each with the texts that it may be stored as."""
        parents = [parent] if parent >= 0 else []
        for parent in parents:
            following = [] if parent + 1 in self._firsts else [parent + 1]
            for number in self._forks.get(parent, []) + following:
                message, former = self.source.message(number), self.source.former(number)
                # Resending a question repeats its text, so our own exports are told apart by time.
                same_time = not self.source.origin or message.created_at in (None, row.created_at)
                if same_time and message.role == row.role:
                    yield number, [message.content]
                    yield from [(number, former)] if former else []
                if former is not None and not former:  # It was left out, so look past it.
                    parents.append(number)

    def write(self) -> Iterator[None]:
        """Adds what is missing. The caller may begin a new transaction at each yield."""
        before, source = self.conversation.row, self.source
        idle = not before.last_seq or not running_replies.running(self.conversation)
        # The state is the last import's digest, and `_mark` as it was while only imports wrote.
        mark = (before.source_state or "").partition(" ")[2]
        untouched = idle and (not before.last_seq or mark == self._mark())
        follows, tip, in_gaps = idle and self._source_decides(before, untouched), 0, 0
        ends = [strand.first for strand in source.strands[1:]] + [source.size + 1]
        for strand, end in zip(source.strands, ends, strict=True):
            tip = end - 1 if strand.kind == "live" else tip
            for run, stop in self._missing_runs(strand, end):
                cut = self._cut_for(run, idle and stop == end, follows)
                yield from self._append(run, stop, cut)
                if strand.kind == "live" and cut != LIVE:
                    self.set_aside += stop - run.first
                    in_gaps += stop - run.first if stop < end else 0
        self._set_replaced_aside(before)
        if follows and self._show(tip):
            self.set_aside = in_gaps
        active = before.updated_at
        if self.added or self._kept:
            active = max(active, source.updated_at or self.conversation.row.updated_at)
        # To open pages the import is one change. A copy counts on from its original's revision.
        revision = before.revision + bool(self._kept)
        if source.origin and (self.added or self._kept):
            revision = max(revision, source.origin.revision or 0)
        if revision != before.revision:
            self.conversation.update(revision=revision, kept=min(self._kept or [before.length]))
        state = f"{source.digest} {self._mark() if untouched else mark}"
        self.conversation.update(source_state=state, updated_at=active)

    def _source_decides(self, here: Row, untouched: bool) -> bool:
        """Whether the versions that were on screen at the source have the better claim."""
        origin = self.source.origin
        revision = here.revision if not origin or origin.revision is None else origin.revision
        theirs, ours = (
            (self.source.updated_at or here.updated_at, revision),
            (here.updated_at, here.revision),
        )
        if untouched:
            return theirs >= ours
        return origin is not None and self._source_has_all and theirs > ours

    def _show(self, tip: int) -> bool:
        """Makes the source's last live message live here. Says whether it was set aside."""
        was_set_aside = self._cuts[tip] != LIVE
        if was_set_aside and (last := self._row(tip)):
            cuts.restore(self.conversation, last.id)
            self._kept.append(self.conversation.row.kept)
        # A copy has the messages after its last one too, so they were set aside on purpose.
        if self.source.origin and self._source_has_all:
            self._truncate_after(self.conversation, self._seqs[tip])
        return was_set_aside

    def _missing_runs(self, strand: Strand, end: int) -> Iterator[tuple[Strand, int]]:
        first = strand.first
        for is_here, group in groupby(self._seqs[first:end], bool):
            stop = first + sum(1 for _ in group)
            if not is_here:
                kind = "continues_cut" if strand.kind == "opens_cut" else strand.kind
                yield strand if first == strand.first else Strand(first, first - 1, kind), stop
            first = stop

    def _cut_for(self, run: Strand, may_be_live: bool, follows: bool) -> int:
        """The parent's cut if the run carries it on, and otherwise a new one."""
        conversation, cut = self.conversation, self._cuts[run.parent]
        if run.kind != "opens_cut" and (cut != LIVE or (may_be_live and run.kind == "live")):
            later = (messages.c.cut == cut) & (messages.c.seq > self._seqs[run.parent])
            query = sa.select(sa.exists().where(conversation.all, later))
            if not conversation.row.last_seq or not conversation.connection.scalar(query):
                return cut
            if cut == LIVE and follows:  # Reviving a long cut later would hold the lock too long.
                self._replaced_after = self._seqs[run.parent]
                return LIVE
        self._kept = [conversation.row.length]
        return int(conversation.row.last_seq + 1)

    def _append(self, run: Strand, stop: int, cut: int) -> Iterator[None]:
        number, parent = run.first, run.parent
        for batch in hidden.batches(map(self.source.message, range(run.first, stop))):
            last_seq = self.conversation.row.last_seq
            if cut == LIVE and self._seqs[parent] == self._replaced_after:
                view = self._live_up_to(self._seqs[parent])
                view.append(batch)
                self.conversation.row = view.row
            else:
                under = self._row(parent) if cut != LIVE else None
                self.conversation.append(batch, cut=cut, under=under)
            for seq in range(last_seq + 1, last_seq + 1 + len(batch)):
                self._seqs[number], self._cuts[number] = seq, cut
                number, parent = number + 1, number
            self.added += len(batch)
            yield

    def _set_replaced_aside(self, before: Row) -> None:
        if self._replaced_after is not None:
            length, old = self.conversation.row.length, self._live_up_to(before.last_seq)
            self._truncate_after(old, self._replaced_after)
            self.conversation.update(length=length)

    def _truncate_after(self, conversation: OpenConversation, seq: int) -> None:
        later = sa.select(messages.c.id).where(conversation.live, messages.c.seq > seq)
        if first := conversation.connection.scalar(later.order_by(messages.c.seq).limit(1)):
            cuts.truncate(conversation, first)
            self._kept.append(conversation.row.kept)

    def _live_up_to(self, seq: int) -> OpenConversation:
        """The conversation as if no later message were live."""
        view = OpenConversation(self.conversation.connection, self.conversation.row)
        view.live &= messages.c.seq <= seq
        return view

    def _row(self, number: int) -> Row | None:
        here = (messages.c.cut == self._cuts[number]) & (messages.c.seq == self._seqs[number])
        query = sa.select(messages).where(self.conversation.all, here)
        return self.conversation.connection.execute(query).first()

    def _mark(self) -> str:
        return f"{self.conversation.row.last_seq}:{self.conversation.row.revision}"
