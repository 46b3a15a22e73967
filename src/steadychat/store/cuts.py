"""Setting messages aside and bringing them back. A cut's id is the id of its first message."""

import sqlalchemy as sa

from steadychat.store import drafts
from steadychat.store.schema import IS_SET_ASIDE, LIVE, OPENS_A_CUT, messages
from steadychat.store.thread import Row, Thread


def truncate(thread: Thread, message_id: str) -> str:
    first = thread.find(message_id)
    drafts.stop(thread)
    _set_aside_after(thread, first.parent_seq)
    _revise(thread, kept=first.position - 1)
    return message_id


def restore(thread: Thread, cut_id: str) -> str | None:
    """Makes a cut live again. Returns the cut that now holds what stood in its place, if any."""
    # The cut's parent may have been set aside since, and its parent's parent: collect them all.
    heads: list[Row] = []
    row: Row | None = thread.find(cut_id, set_aside_too=True)
    while row is not None and row.cut != LIVE:
        head = _set_aside(thread, row.cut)
        assert head is not None
        heads.append(head)
        row = _set_aside(thread, head.parent_seq)
    if not heads:
        return None
    drafts.stop(thread)
    displaced = []
    for head in reversed(heads):
        displaced.append(_set_aside_after(thread, head.parent_seq))
        revive = sa.update(messages).where(thread.all, messages.c.cut == head.seq)
        thread.connection.execute(revive.values(cut=LIVE))
    _revise(thread, kept=heads[-1].position - 1)
    return displaced[0]


def unanswered(thread: Thread) -> str | None:
    """The newest cut at the very end, where no message offers a way back to it."""
    if not thread.row.revision or thread.row.kept != thread.row.length:
        return None
    tail = thread.tail()
    here = messages.c.parent_seq == (tail.seq if tail else 0)
    query = sa.select(messages.c.seq, messages.c.id).where(thread.all, OPENS_A_CUT, here)
    return max(thread.connection.execute(query), default=(0, None))[1]


def _set_aside(thread: Thread, seq: int) -> Row | None:
    query = sa.select(messages).where(thread.all, IS_SET_ASIDE, messages.c.seq == seq)
    return thread.connection.execute(query).first()


def _set_aside_after(thread: Thread, seq: int) -> str | None:
    later = thread.live & (messages.c.seq > seq)
    query = sa.select(messages.c.seq, messages.c.id).where(later).order_by(messages.c.seq)
    head = thread.connection.execute(query.limit(1)).first()
    if head is None:
        return None
    thread.connection.execute(sa.update(messages).where(later).values(cut=head.seq))
    return str(head.id)


def _revise(thread: Thread, kept: int) -> None:
    tail = thread.tail()
    thread.update(revision=thread.row.revision + 1, kept=kept, length=tail.position if tail else 0)
