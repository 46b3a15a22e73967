"""A reply that is continued is set aside while it runs again, and then takes its place back.

Its row stays, and with it all that refers to it: pins, feedback, corrections and versions.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

import sqlalchemy as sa

from steadychat.model import NewMessage
from steadychat.store.open_conversation import Body, OpenConversation, Row, clean
from steadychat.store.schema import LIVE, OPENS_A_CUT, messages, summaries


def set_aside(conversation: OpenConversation, last: Row) -> None:
    _update(conversation, messages.c.pk == last.pk, cut=last.seq)
    conversation.revise(kept=last.position - 1)


def bring_back(conversation: OpenConversation, row: Row, message: NewMessage) -> None:
    connection, size = conversation.connection, messages.c.cumulative_size
    parent = sa.select(size).where(conversation.live, messages.c.seq == row.parent_seq)
    start = connection.scalar(parent) or 0
    # A correction may have shortened it, but sizes that were counted never shrink.
    end = max(row.cumulative_size, start + Body.of(message.parts).size)
    growth = end - row.cumulative_size
    conversation.rewrite(row, message.parts)
    for cut in list(_cuts_under(conversation, row)):
        _update(conversation, messages.c.cut == cut, cumulative_size=size + growth)
        held = sa.select(messages.c.pk).where(conversation.all, messages.c.cut == cut)
        later = sa.update(summaries).where(summaries.c.message.in_(held))
        connection.execute(later.values(cumulative_size=summaries.c.cumulative_size + growth))
    # What a background agent posted meanwhile stays after it.
    posted = (messages.c.cut == LIVE) & (messages.c.seq > row.seq)
    _update(conversation, posted & (messages.c.position == row.position), parent_seq=row.seq)
    moved = _update(
        conversation, posted, position=messages.c.position + 1, cumulative_size=size + end - start
    )
    _update(
        conversation,
        messages.c.pk == row.pk,
        cut=LIVE,
        cumulative_size=end,
        status=message.status,
        reason=message.reason and clean(message.reason),
        model=message.model,
    )
    conversation.update(length=conversation.row.length + 1, updated_at=datetime.now(UTC))
    if moved:
        conversation.revise(kept=row.position - 1)


def _cuts_under(conversation: OpenConversation, row: Row) -> Iterator[int]:
    """Every cut that descends from a message which is a cut by itself."""
    head, member, due = messages.c, messages.alias().c, [row.seq]
    while due:
        held = sa.select(member.seq).where(
            member.conversation == row.conversation, member.cut.in_(due)
        )
        heads = sa.select(head.seq).where(conversation.all, OPENS_A_CUT, head.parent_seq.in_(held))
        due = list(conversation.connection.scalars(heads))
        yield from due


def _update(conversation: OpenConversation, which: sa.ColumnElement[bool], **values: object) -> int:
    change = sa.update(messages).where(conversation.all, which).values(values)
    return conversation.connection.execute(change).rowcount
