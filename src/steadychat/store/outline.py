"""Pages of the replies' headings. Each is a few walks along an index, however rare headings are."""

import bisect
import itertools
import re
from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.model import Conflict, Slice
from steadychat.store import cursors
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import LIVE, messages
from steadychat.store.schema.outline import IS_LIVE_AND_RECOUNTED, IS_LIVE_WITH_HEADINGS, headings

Spot = tuple[int, int]
"""A message's seq, and a heading's number in it."""

_LAST_NUMBER = 2**31 - 1
_ID = re.compile(r"(.*?)(?:-([0-9]{1,9}))?", re.S)
_M, _H = messages.c, headings.c
_SPOT = sa.tuple_(_M.seq, _H.number)
# Where a heading begins, in words from the conversation's start, but for corrections.
_START = _M.cumulative_words - _H.words_to_end


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    title: str
    level: int
    message_id: str
    position: int
    """Its message's."""
    words: int
    """Of the replies from here to the next heading of its level or above."""
    cursor: str


def page(
    conversation: OpenConversation,
    limit: int,
    before: str | None = None,
    after: str | None = None,
    around: str | None = None,
) -> Slice[Entry]:
    """`around` is an entry's id or any message's; the page has the heading that it stands under."""
    cursors.require_one_position(before=before, after=after, around=around)
    # The page is made of those that end with `spot` and those after it.
    spot, wanted_after = (conversation.row.last_seq + 1, 0), 0
    if before is not None:
        seq, number = _at_cursor(conversation, before)
        spot = seq, number - 1
    elif after is not None:
        spot, wanted_after = _at_cursor(conversation, after), limit
    elif around is not None and (named := _ID.fullmatch(around)):
        spot, wanted_after = (conversation.find(named[1]).seq, int(named[2] or 0)), limit // 2
    earlier = _walk(conversation, spot, 1 if after else limit + 1, backwards=True)
    later = _walk(conversation, spot, limit + 1 if after or around else 1)
    back = 0 if after else min(len(earlier), limit - min(wanted_after, len(later)))
    on = limit - back if after or around else 0
    items = _entries(conversation, earlier[:back][::-1] + later[:on])
    return Slice(
        items,
        (items[0].cursor if items else after) if len(earlier) > back else None,
        (items[-1].cursor if items else before) if len(later) > on else None,
        conversation.row.revision,
    )


def _at_cursor(conversation: OpenConversation, cursor: str) -> Spot:
    number, message_id = cursors.decode_with_id(cursor, conversation.row.id)
    message = conversation.find(message_id, set_aside_too=True)
    if message.cut != LIVE:
        raise Conflict("The cursor points into messages that an edit has set aside.")
    return message.seq, max(0, min(number, _LAST_NUMBER))


def _walk(
    conversation: OpenConversation, spot: Spot, limit: int, backwards: bool = False
) -> list[Row]:
    """The headings after `spot`, or from `spot` backwards; the nearest first."""
    order = sa.desc if backwards else sa.asc
    headed = sa.select(_M.pk).where(conversation.all, IS_LIVE_WITH_HEADINGS)
    headed = headed.where(_M.seq <= spot[0] if backwards else _M.seq >= spot[0])
    # One more, since the spot's own message may have no heading on this side.
    keys = conversation.connection.scalars(headed.order_by(order(_M.seq)).limit(limit + 1)).all()
    query = sa.select(headings, _M.id, _M.seq, _M.position, _START.label("start")).join(messages)
    query = query.where(_H.message.in_(keys), spot >= _SPOT if backwards else spot < _SPOT)
    query = query.order_by(order(_M.seq), order(_H.number)).limit(limit)
    return list(conversation.connection.execute(query))


def _entries(conversation: OpenConversation, rows: list[Row]) -> list[Entry]:
    if not rows:
        return []
    run = rows + _closing(conversation, rows[-1], max(row.level for row in rows))
    tail = conversation.tail()
    assert tail is not None
    # The end of the conversation closes every section, like a heading of level 0.
    bounds = [(row.level, row.seq, row.start) for row in run]
    bounds.append((0, tail.seq, tail.cumulative_words))
    ends = [
        next(at for at in range(index + 1, len(bounds)) if bounds[at][0] <= row.level)
        for index, row in enumerate(rows)
    ]
    starts = _corrected(conversation, [bound[1:] for bound in bounds[: max(ends) + 1]])
    return [
        Entry(
            id=f"{row.id}-{row.number}",
            title=row.title,
            level=row.level,
            message_id=row.id,
            position=row.position,
            words=starts[end] - start,
            cursor=cursors.encode(conversation.row.id, row.number, row.id),
        )
        for row, start, end in zip(rows, starts, ends, strict=False)
    ]


def _closing(conversation: OpenConversation, last: Row, deepest: int) -> list[Row]:
    """Some headings after `last`, in order; among them, the first to close each level."""
    later = sa.select(_M.pk).where(conversation.all, IS_LIVE_WITH_HEADINGS, _M.seq > last.seq)
    firsts = [
        later.where(_M.top_heading == level).order_by(_M.seq).limit(1).scalar_subquery()
        for level in range(1, deepest + 1)
    ]
    keys = [last.message, *filter(None, conversation.connection.execute(sa.select(*firsts)).one())]
    query = sa.select(_M.seq, _H.level, sa.func.min(_START).label("start"))
    query = query.select_from(headings.join(messages))
    query = query.where(_H.message.in_(keys), (last.seq, last.number) < _SPOT)
    query = query.group_by(_M.seq, _H.level).order_by(_M.seq, sa.func.min(_H.number))
    return list(conversation.connection.execute(query))


def _corrected(conversation: OpenConversation, starts: list[tuple[int, int]]) -> list[int]:
    """Each start, given with its message's seq, moved by the corrections since the first."""
    between = _M.seq.between(starts[0][0], starts[-1][0])
    query = sa.select(_M.seq, _M.corrected_words).order_by(_M.seq)
    query = query.where(conversation.all, IS_LIVE_AND_RECOUNTED, between)
    corrections = conversation.connection.execute(query).all()
    sums = [0, *itertools.accumulate(gained for _, gained in corrections)]
    return [
        start + sums[bisect.bisect_right(corrections, seq, key=lambda row: row.seq)]
        for seq, start in starts
    ]
