"""Setting messages aside and bringing them back. A cut's id is the id of its first message."""

import sqlalchemy as sa

from steadychat.store import running_replies
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import IS_SET_ASIDE, LIVE, OPENS_A_CUT, messages


def truncate(conversation: OpenConversation, message_id: str) -> str:
    first = conversation.find(message_id)
    if running_replies.stop(conversation):
        first = conversation.find(message_id)  # A continued reply has come back before it.
    _set_aside_after(conversation, first.parent_seq)
    conversation.revise(kept=first.position - 1)
    return message_id


def restore(conversation: OpenConversation, cut_id: str) -> str | None:
    """Makes a cut live again. Returns the cut that now holds what stood in its place, if any."""
    if conversation.find(cut_id, set_aside_too=True).cut == LIVE:
        return None
    running_replies.stop(conversation)  # First, since a continued reply is a cut until it ends.
    # The cut's parent may have been set aside since, and its parent's parent: collect them all.
    heads: list[Row] = []
    row: Row | None = conversation.find(cut_id, set_aside_too=True)
    while row is not None and row.cut != LIVE:
        head = _set_aside(conversation, row.cut)
        assert head is not None
        heads.append(head)
        row = _set_aside(conversation, head.parent_seq)
    if not heads:
        return None
    displaced = []
    for head in reversed(heads):
        displaced.append(_set_aside_after(conversation, head.parent_seq))
        revive = sa.update(messages).where(conversation.all, messages.c.cut == head.seq)
        conversation.connection.execute(revive.values(cut=LIVE))
    conversation.revise(kept=heads[-1].position - 1)
    return displaced[0]


def unanswered(conversation: OpenConversation) -> str | None:
    """The newest cut at the very end, where no message offers a way back to it."""
    if not conversation.row.revision or conversation.row.kept != conversation.row.length:
        return None
    tail = conversation.tail()
    here = messages.c.parent_seq == (tail.seq if tail else 0)
    query = sa.select(messages.c.seq, messages.c.id).where(conversation.all, OPENS_A_CUT, here)
    found = [cut_id for _, cut_id in sorted(conversation.connection.execute(query))]
    return found[-1] if found and running_replies.running(conversation) not in found else None


def _set_aside(conversation: OpenConversation, seq: int) -> Row | None:
    query = sa.select(messages).where(conversation.all, IS_SET_ASIDE, messages.c.seq == seq)
    return conversation.connection.execute(query).first()


def _set_aside_after(conversation: OpenConversation, seq: int) -> str | None:
    later = conversation.live & (messages.c.seq > seq)
    query = sa.select(messages.c.seq, messages.c.id).where(later).order_by(messages.c.seq)
    head = conversation.connection.execute(query.limit(1)).first()
    if head is None:
        return None
    conversation.connection.execute(sa.update(messages).where(later).values(cut=head.seq))
    return str(head.id)
