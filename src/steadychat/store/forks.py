"""Branching: a copy of a conversation's live messages, up to one of them.

It is read from one snapshot, so that an edit meanwhile cannot tear it, and written as `hidden`
writes, so that it keeps no other writer waiting.
"""

from collections.abc import Iterator

import sqlalchemy as sa

from steadychat.model import Conversation, NewMessage
from steadychat.parts import FilePart
from steadychat.store import amendments, bodies, files, hidden, notes, pins, summaries
from steadychat.store.database import Store
from steadychat.store.history import with_text
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.schema import messages

BATCH_MESSAGES = 200
TITLE = "↳ {}"


def fork(store: Store, owner: str, session_id: str, message_id: str) -> Conversation:
    with store.reading(owner, session_id) as source:
        last = source.find(message_id)
        title = source.row.title and TITLE.format(source.row.title.removeprefix(TITLE.format("")))
        with hidden.new(store, owner, title) as unfinished:
            for rows in _batches(source, last):
                batch = _read(source, rows)
                with unfinished.writing() as target:
                    _write(source, target, rows, batch)
            with unfinished.writing() as target:
                notes.write(target, notes.read(source))
                hidden.reveal(target)
    return target.info


def _batches(source: OpenConversation, last: Row) -> Iterator[list[Row]]:
    """Rows without their text, as many at a time as make a short transaction."""
    query, seq = sa.select(messages).where(source.live).order_by(messages.c.seq), 0
    while seq < last.seq:
        ahead = query.where(messages.c.seq.between(seq + 1, last.seq)).limit(BATCH_MESSAGES)
        rows, characters = [], 0
        for row in source.connection.execute(ahead).all():
            if characters < hidden.BATCH_CHARACTERS:
                rows.append(row)
                characters += row.characters
        yield rows
        seq = rows[-1].seq


def _read(source: OpenConversation, rows: list[Row]) -> list[NewMessage]:
    run = source.live & messages.c.seq.between(rows[0].seq, rows[-1].seq)
    texts = source.connection.execute(with_text(*bodies.COLUMNS).where(run))
    parts = bodies.whole(source.connection, {row.pk: bodies.parts_of(row) for row in texts})
    return [
        NewMessage(
            row.role,
            parts=parts[row.pk],
            status=row.status,
            reason=row.reason,
            created_at=row.created_at,
            model=row.model,
        )
        for row in rows
    ]


def _write(
    source: OpenConversation, target: OpenConversation, rows: list[Row], batch: list[NewMessage]
) -> None:
    file_ids = [part.id for each in batch for part in each.parts if isinstance(part, FilePart)]
    files.share(source.row.pk, target, file_ids)
    added = sa.select(messages).where(target.live, messages.c.seq > target.row.last_seq)
    target.append(batch)
    pairs = list(zip(rows, target.connection.execute(added.order_by(messages.c.seq)), strict=True))
    for row, copy in pairs:
        if row.omitted:
            change = sa.update(messages).where(messages.c.pk == copy.pk)
            target.connection.execute(change.values(omitted=row.omitted))
    amendments.copy(source, target, {row.pk: copy.pk for row, copy in pairs})
    pins.copy(source, target, pairs)
    summaries.copy(source, target, pairs)
