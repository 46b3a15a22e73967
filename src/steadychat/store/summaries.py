"""The steps of a conversation's rolling summary, as they read after any corrections."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from steadychat.images import without_image_data
from steadychat.store import errata, placed
from steadychat.store.open_conversation import OpenConversation, Row, clean
from steadychat.store.recall import index, terms
from steadychat.store.schema import LIVE, messages, summaries
from steadychat.store.schema.memory import errata as errata_table
from steadychat.store.schema.memory import held_summaries

_END = summaries.c.cumulative_size
_NEWEST_FIRST = _END.desc(), summaries.c.pk.desc()


class Summary(NamedTuple):
    """Covers the first `end` bytes, which end inside or with the message at `seq`."""

    text: str = ""
    end: int = 0
    seq: int = 0
    whole_messages: int = 0
    pk: int = 0


def newest(conversation: OpenConversation) -> Summary:
    found = _read(conversation, _select(conversation).order_by(*_NEWEST_FIRST).limit(1))
    return found[0] if found else Summary()


def reaching(conversation: OpenConversation, start: int) -> list[Summary]:
    """Those that reach the byte `start`, oldest first. If none does, the newest."""
    query = _select(conversation).where(start <= _END).order_by(_END)
    return _read(conversation, query) or [newest(conversation)]


def skipped(conversation: OpenConversation, summary: Summary) -> list[tuple[int, int]]:
    """The first and last position of each batch that the summary passed over."""
    query = (
        _select(conversation)
        .with_only_columns(summaries.c.skipped_from, messages.c.position)
        .where(summaries.c.skipped_from.is_not(None), summary.end >= _END)
    )
    return sorted({(first, last) for first, last in conversation.connection.execute(query)})


def save(
    conversation: OpenConversation,
    message_pk: int,
    end: int,
    text: str,
    skipped_from: int | None = None,
) -> None:
    row = {
        "conversation": conversation.row.pk,
        "message": message_pk,
        "cumulative_size": end,
        "text": clean(text),
        "skipped_from": skipped_from,
    }
    conversation.connection.execute(sa.insert(summaries), row)


def adopt(conversation: OpenConversation, position: int, text: str) -> None:
    """Takes a summary of the messages up to `position` from elsewhere, unless ours is as far."""
    query = sa.select(messages).where(conversation.live, messages.c.position == position)
    last = conversation.connection.execute(query).first()
    if last and newest(conversation).end < last.cumulative_size:
        save(conversation, last.pk, last.cumulative_size, text)


def rewrite(conversation: OpenConversation, summary: Summary, text: str, reach: int) -> None:
    """Puts the reader's text in a summary's place.

    Later steps were made from the old text, so they go. So do those up to `reach` bytes earlier,
    which a shorter summary could otherwise bring back into use.
    """
    connection, ours = conversation.connection, summaries.c.conversation == conversation.row.pk
    old = connection.execute(sa.select(summaries).where(summaries.c.pk == summary.pk)).one()
    last = _last_pk(conversation)
    save(conversation, old.message, summary.end, text, old.skipped_from)
    stale = (summary.end <= _END) | (
        (summary.end - reach < _END) & summaries.c.skipped_from.is_(None)
    )
    connection.execute(sa.delete(summaries).where(ours, stale, summaries.c.pk <= last))
    release(conversation)


def note_correction(conversation: OpenConversation, message: Row, old: str, new: str) -> None:
    """Call it once the index has the new text."""

    def extinct_among(removed: set[str]) -> list[str]:
        asked = sorted(removed & set(terms.of_text(newest(conversation).text).split()))
        found = index.holding(conversation.connection, conversation.row.pk, [[t] for t in asked], 1)
        return [term for term, keys in zip(asked, found, strict=True) if not keys]

    old, new = without_image_data(old), without_image_data(new)
    row = {
        "conversation": conversation.row.pk,
        "message": message.pk,
        "last_summary": _last_pk(conversation),
        "change": errata.between(old, new, message.position, extinct_among)._asdict(),
    }
    conversation.connection.execute(sa.insert(errata_table), row)


def corrections_before(conversation: OpenConversation, end: int) -> int:
    """How many corrections the first `end` bytes have had."""
    query = _errata(conversation).with_only_columns(sa.func.count()).where(end > placed.START)
    return conversation.connection.execute(query).scalar_one()


def copy(source: OpenConversation, target: OpenConversation, pairs: list[tuple[Row, Row]]) -> None:
    """Those that end in these messages, each given with its copy in `target`."""
    by_seq = {original.seq: (original, copied) for original, copied in pairs}
    query = _select(source).where(summaries.c.message.in_([original.pk for original, _ in pairs]))
    rows = list(source.connection.execute(query.add_columns(summaries.c.skipped_from)))
    for row, summary in zip(rows, _mended(source, rows), strict=True):
        original, copied = by_seq[summary.seq]
        end = copied.cumulative_size - (original.cumulative_size - summary.end)
        save(target, copied.pk, end, summary.text, row.skipped_from)


def held(conversation: OpenConversation, first_pk: int) -> Summary | None:
    """The one that was last sent before the message `first_pk`, if it is still valid."""
    chosen = sa.select(held_summaries.c.summary).filter_by(
        conversation=conversation.row.pk, message=first_pk
    )
    query = _select(conversation).where(summaries.c.pk == chosen.scalar_subquery())
    return next(iter(_read(conversation, query)), None)


def hold(conversation: OpenConversation, first_pk: int, summary: Summary) -> None:
    release(conversation)
    row = {"conversation": conversation.row.pk, "message": first_pk, "summary": summary.pk}
    conversation.connection.execute(sa.insert(held_summaries), row)


def release(conversation: OpenConversation) -> None:
    ours = held_summaries.c.conversation == conversation.row.pk
    conversation.connection.execute(sa.delete(held_summaries).where(ours))


def _last_pk(conversation: OpenConversation) -> int:
    """No lower than that of any of its summaries, and lower than that of any to come."""
    ours = summaries.c.conversation == conversation.row.pk
    return conversation.connection.scalar(sa.select(sa.func.max(summaries.c.pk)).where(ours)) or 0


def _select(conversation: OpenConversation) -> sa.Select[*tuple[Any, ...]]:
    whole_messages = messages.c.position - sa.case((messages.c.cumulative_size > _END, 1), else_=0)
    return (
        sa.select(summaries.c.text, _END, messages.c.seq, whole_messages, summaries.c.pk)
        .join_from(summaries, messages)
        .where(summaries.c.conversation == conversation.row.pk, messages.c.cut == LIVE)
    )


def _errata(conversation: OpenConversation) -> sa.Select[*tuple[Any, ...]]:
    return (
        sa.select(errata_table.c.last_summary, errata_table.c.change, placed.START)
        .select_from(errata_table.join(messages))
        .where(errata_table.c.conversation == conversation.row.pk, messages.c.cut == LIVE)
    )


def _read(conversation: OpenConversation, query: sa.Select[*tuple[Any, ...]]) -> list[Summary]:
    return _mended(conversation, list(conversation.connection.execute(query)))


def _mended(conversation: OpenConversation, rows: list[Row]) -> list[Summary]:
    found = [Summary(*row[: len(Summary._fields)]) for row in rows]
    if not found:
        return []
    query = _errata(conversation).where(errata_table.c.last_summary >= min(s.pk for s in found))
    later = conversation.connection.execute(query.order_by(errata_table.c.pk)).all()

    def text_of(summary: Summary) -> str:
        due = (e for e in later if e.last_summary >= summary.pk and e.start < summary.end)
        return errata.applied(summary.text, [errata.Erratum(**e.change) for e in due])

    return [summary._replace(text=text_of(summary)) for summary in found]
