"""The steps of a conversation's rolling summary, as they read after any corrections."""

from itertools import takewhile
from typing import Any, NamedTuple

import sqlalchemy as sa

from steadychat.images import without_image_data
from steadychat.parts import content_of
from steadychat.store import errata, placed
from steadychat.store.errata import Erratum
from steadychat.store.open_conversation import OpenConversation, Row, clean
from steadychat.store.recall import index
from steadychat.store.schema import LIVE, messages, summaries
from steadychat.store.schema.memory import errata as errata_table
from steadychat.store.schema.memory import held_summaries

CARRIED_BUDGETS = 3
"""How far back the steps take on the reader's changes, in sizes of a prompt."""
RARE = 50
"""A word in more passages than this is taken to be no one message's own."""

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
    rows = list(conversation.connection.execute(query))
    # One that was saved after a further step only stands in for it, once that is cut.
    rows = [row for n, row in enumerate(rows) if all(row.pk < r.pk for r in rows[n + 1 :])]
    return _mended(conversation, rows) or [newest(conversation)]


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


def rewrite(conversation: OpenConversation, summary: Summary, text: str, prompt_size: int) -> None:
    """Puts the reader's text in a summary's place. Later steps were made from the old, so they go.

    The steps just before it take on the reader's changes too, since an edit falls back to them.
    """
    connection, ours = conversation.connection, summaries.c.conversation == conversation.row.pk
    last, since = _last_pk(conversation), summary.end - CARRIED_BUDGETS * prompt_size
    query = _select(conversation).add_columns(summaries.c.message, summaries.c.skipped_from)
    near = query.where(since < _END, summary.end >= _END).order_by(*_NEWEST_FIRST)
    own, *rows = connection.execute(near).all()
    steps = [
        (step, row.message, row.skipped_from)
        for row, step in zip(rows, _mended(conversation, rows), strict=True)
    ]
    # Before the first step, an empty one stands in.
    if since < 0 and all(row.cumulative_size > 1 for row in [own, *rows]):
        first = next(placed.forwards(conversation, 1))
        steps.append((Summary(end=1), first.pk, None))
    save(conversation, own.message, summary.end, text, own.skipped_from)
    change = errata.between(errata.split(summary.text)[0], errata.split(text)[0])
    added, end, seq = change.added, summary.end, summary.seq
    for step, message_pk, skipped_from in steps:
        added = _not_about(conversation, added, range(step.end, end), seq)
        kept, quotes = errata.split(errata.applied(step.text, [change._replace(added=[])]))
        carried = errata.joined(" ".join([*added, kept]).strip(), quotes)
        save(conversation, message_pk, step.end, carried, skipped_from)
        end, seq = step.end, step.seq
    connection.execute(sa.delete(summaries).where(ours, since < _END, summaries.c.pk <= last))
    release(conversation)


def _not_about(
    conversation: OpenConversation, sentences: list[str], place: range, last_seq: int
) -> list[str]:
    """Those that repeat nothing of the messages in these bytes, which end at `last_seq`."""
    run = list(takewhile(lambda m: m.end > place.start, placed.walk(conversation, last_seq)))
    if not run:
        return sentences
    text = "\n".join(without_image_data(content_of(message.parts)) for message in run)
    asked = sorted(errata.stems(" ".join(sentences)))
    found = index.holding(conversation.connection, conversation.row.pk, [[t] for t in asked], RARE)
    theirs = [
        stem
        for stem, keys in zip(asked, found, strict=True)
        if 0 < len(keys) < RARE and min(keys) >= index.first_key(run[-1].pk)
    ]
    return errata.surviving(sentences, Erratum(errata.sentences(text), [], theirs))


def note_correction(conversation: OpenConversation, message: Row, old: str, new: str) -> None:
    """Call it once the index has the new text."""
    change = errata.between(without_image_data(old), without_image_data(new))
    asked = sorted(change.lost & errata.stems(newest(conversation).text))
    found = index.holding(conversation.connection, conversation.row.pk, [[t] for t in asked], 1)
    extinct = [stem for stem, keys in zip(asked, found, strict=True) if not keys]
    row = {
        "conversation": conversation.row.pk,
        "message": message.pk,
        "last_summary": _last_pk(conversation),
        "change": change._replace(extinct=extinct)._asdict(),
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
    query = query.add_columns(summaries.c.skipped_from).order_by(summaries.c.pk)
    rows = list(source.connection.execute(query))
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
        sa.select(errata_table, placed.START)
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
        net: dict[int, Erratum] = {}
        for row in later:
            if row.last_summary >= summary.pk and row.start < summary.end:
                so_far = net.pop(row.message, Erratum([], [], []))
                net[row.message] = so_far.then(Erratum(**row.change))
        return errata.applied(summary.text, net.values())

    return [summary._replace(text=text_of(summary)) for summary in found]
