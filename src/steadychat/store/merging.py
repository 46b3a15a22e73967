"""Fits an imported conversation into the tree that is here. It adds, and never removes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from tempfile import SpooledTemporaryFile

import sqlalchemy as sa

from steadychat.model import NewMessage
from steadychat.parts import FilePart
from steadychat.store import additions, cuts, files, hidden, running_replies
from steadychat.store.database import Store
from steadychat.store.matching import Incoming, Match, Strand, rows
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import IS_SET_ASIDE, LIVE, messages

IN_MEMORY_BYTES = 8 * 2**20


class Merge:
    """Run `store_files`, then `write`. Set `conversation` in each transaction."""

    conversation: OpenConversation

    def __init__(self, source: Incoming, here: OpenConversation | None) -> None:
        self.source, self._match = source, Match(source)
        if here:
            self._match.find(here)
        self._seqs, self._cuts = self._match.seqs, self._match.cuts
        self.added = self.set_aside = 0
        self.missing = self._seqs.count(0) - 1
        self.with_files = [number for number in source.files if not self._seqs[number]]
        """The missing messages whose files are yet to be stored."""
        self._files: dict[FilePart, FilePart] = {}
        self._kept: list[int] = []
        self._replaced_after: int | None = None
        """The seq at which the source's new messages branch off, if they are to be shown."""

    def store_files(self, store: Store) -> None:
        """Those of one message. Call it between transactions, once the conversation exists."""
        number = self.with_files.pop()
        is_question = self.source.message(number).role == "user"  # A model reads those.
        for part in self.source.files[number]:
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as data:
                for chunk in self.source.read_file(part):
                    data.write(chunk)
                session_id, kind = self.conversation.row.id, part.media_type or None
                file = files.add(store, session_id, part.name, data, kind, with_text=is_question)
            self._files[part] = file.part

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
        self._merge_additions(is_new=not before.last_seq)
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
        return origin is not None and self._match.source_has_all and theirs > ours

    def _show(self, tip: int) -> bool:
        """Makes the source's last live message live here. Says whether it was set aside."""
        was_set_aside = self._cuts[tip] != LIVE
        if was_set_aside and (last := self._row(tip)):
            cuts.restore(self.conversation, last.id)
            self._kept.append(self.conversation.row.kept)
        # A copy has the messages after its last one too, so they were set aside on purpose.
        if self.source.origin and self._match.source_has_all:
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
        for batch in hidden.batches(map(self._message, range(run.first, stop))):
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
                if number in self.source.additions and (row := self._row(number)):
                    additions.add(self.conversation, row, self.source.additions[number])
                number, parent = number + 1, number
            self.added += len(batch)
            yield

    def _message(self, number: int) -> NewMessage:
        message = self.source.message(number)
        if number not in self.source.files:
            return message
        parts = (self._files[p] if isinstance(p, FilePart) else p for p in message.parts)
        return replace(message, parts=tuple(parts))

    def _merge_additions(self, is_new: bool) -> None:
        conversation, source = self.conversation, self.source
        for number in sorted(self._match.amended_otherwise):
            if row := self._row(number):
                content = source.message(number).content
                additions.merge(conversation, row, content, source.additions[number])
        if source.memory:
            additions.write_memory(conversation, source.memory, is_new)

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
        here = self.conversation.all & (messages.c.seq == self._seqs[number])
        for part in (messages.c.cut == LIVE, IS_SET_ASIDE):  # Each has an index by seq.
            if found := list(rows(self.conversation, here & part)):
                return found[0]
        return None

    def _mark(self) -> str:
        return f"{self.conversation.row.last_seq}:{self.conversation.row.revision}"
