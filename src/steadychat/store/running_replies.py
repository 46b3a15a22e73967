"""Running replies, saved as they grow. Any process can end one; its task then finds it gone.

A reply keeps its id through approvals and Continue, so each spell of running has a name of its
own, a `run`. A task that was stopped can then never write into the next one.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from steadychat.events import WidgetState
from steadychat.model import Conflict, NewMessage, Outcome
from steadychat.parts import Part, Parts, ReasoningPart, TextPart
from steadychat.parts_json import StoredChunk, decode
from steadychat.store import changes, continuing
from steadychat.store.open_conversation import OpenConversation, Row, new_id
from steadychat.store.schema import (
    conversations,
    messages,
    reader_events,
    reply_chunks,
    running_replies,
)

_HAS_A_TASK = running_replies.c.run.is_not(None)


@dataclass(frozen=True, slots=True)
class Heartbeat:
    reply_id: str
    owner: str
    session_id: str
    beat: int


def current(conversation: OpenConversation, *, lock: bool = False) -> Row | None:
    """The row of the reply that runs or waits. With `lock`, it is not saved to meanwhile."""
    query = sa.select(running_replies).where(running_replies.c.conversation == conversation.row.pk)
    return conversation.connection.execute(query.with_for_update() if lock else query).first()


def running(conversation: OpenConversation) -> str | None:
    """The id of the reply that runs or waits."""
    reply = current(conversation)
    return reply.id if reply else None


def require_none(conversation: OpenConversation) -> None:
    if reply := current(conversation):
        if reply.run is None:
            raise Conflict("A reply is waiting for approval. Answer it or stop it.")
        raise Conflict("A reply is still running. Wait for it or stop it.")


def count_for_owner(conversation: OpenConversation) -> int:
    """Without those that wait."""
    connection, owner = conversation.connection, conversation.row.owner
    if connection.dialect.name == "postgresql":  # Or two sends could take the last slot.
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(owner))))
    query = sa.select(sa.func.count()).select_from(running_replies.join(conversations))
    return connection.scalar(query.where(conversations.c.owner == owner, _HAS_A_TASK)) or 0


def begin(
    conversation: OpenConversation, model: str | None = None, again: str | None = None
) -> str:
    """Returns its run, which is also its id unless it is the stored message `again`."""
    run = new_id()
    values = {"id": again or run, "conversation": conversation.row.pk, "run": run, "model": model}
    conversation.connection.execute(
        sa.insert(running_replies), {**values, "saved": 0, "heartbeat": 0}
    )
    return run


def hand_over(
    conversation: OpenConversation, reply: Row, whole: Sequence[StoredChunk], run: str | None
) -> None:
    """Saves a reply that the caller has locked, and gives it to a new run, or to none."""
    if gain := whole[reply.saved :]:
        saved = {"reply": reply.id, "start": reply.saved, "chunks": gain}
        conversation.connection.execute(sa.insert(reply_chunks), saved)
    change = sa.update(running_replies).where(running_replies.c.id == reply.id)
    conversation.connection.execute(
        change.values(saved=len(whole), run=run, heartbeat=reply.heartbeat + 1)
    )


def save(
    connection: sa.Connection, growing: Mapping[str, Sequence[StoredChunk]], *, wait: bool = True
) -> set[str]:
    """Stores what each run has gained and marks it alive. Returns the runs that go on.

    Without `wait`, it passes over a reply that someone is busy ending.
    """
    mine = sa.select(running_replies.c.run).where(running_replies.c.run.in_(growing))
    locking = mine.add_columns(
        running_replies.c.id, running_replies.c.saved, conversations.c.id
    ).join(conversations)
    counts, gains, grown = [], [], []
    for run, reply_id, saved, session_id in connection.execute(
        locking.with_for_update(of=running_replies, skip_locked=not wait)
    ):
        gain = growing[run][saved:]
        counts.append({"reply": reply_id, "saved": saved + len(gain)})
        if gain:
            gains.append({"reply": reply_id, "start": saved, "chunks": gain})
            grown.append(session_id)
    if counts:
        # One update a row. At a second, PostgreSQL checks the foreign key by locking the
        # conversation, whose writer may be waiting for this reply: a deadlock.
        beat = sa.update(running_replies).where(running_replies.c.id == sa.bindparam("reply"))
        connection.execute(beat.values(heartbeat=running_replies.c.heartbeat + 1), counts)
    if gains:
        connection.execute(sa.insert(reply_chunks), gains)
        changes.announce(connection, grown)
    return set(connection.scalars(mine))


def chunks(conversation: OpenConversation, reply_id: str, start: int = 0) -> list[StoredChunk]:
    saves, mine = reply_chunks.c, reply_chunks.c.reply == reply_id
    holds_start = sa.select(sa.func.max(saves.start)).where(mine, saves.start <= start)
    query = sa.select(saves.start, saves.chunks).where(
        mine, saves.start >= holds_start.correlate(None).scalar_subquery()
    )
    rows = conversation.connection.execute(query.order_by(saves.start))
    return [(kind, text) for at, saved in rows for kind, text in saved[max(0, start - at) :]]


def reader_chunks(conversation: OpenConversation, reply_id: str, kind: str) -> list[StoredChunk]:
    mine = (reader_events.c.reply == reply_id) & (reader_events.c.kind == kind)
    query = sa.select(reader_events.c.event).where(mine).order_by(reader_events.c.part)
    return [(kind, event) for event in conversation.connection.scalars(query)]


def widget_states(conversation: OpenConversation) -> list[WidgetState]:
    """What the running reply's widgets have saved, to be applied after its chunks."""
    reply_id = running(conversation)
    saved = reader_chunks(conversation, reply_id, "widget_state") if reply_id else []
    return [event for event in map(decode, saved) if isinstance(event, WidgetState)]


def parts(conversation: OpenConversation, stored: Iterable[StoredChunk]) -> Parts:
    """Those of the running reply, given its chunks."""
    return Parts(itertools.chain(map(decode, stored), widget_states(conversation)))


def caveat(stored: Iterable[StoredChunk]) -> str | None:
    return next((text for kind, text in stored if kind == "caveat"), None)


def end(
    conversation: OpenConversation,
    reply_id: str,
    status: Outcome,
    reason: str | None = None,
    whole: Sequence[StoredChunk] | None = None,
) -> str | None:
    """Turns a reply into a message, from `whole` or else what was saved. None if it has ended."""
    connection, reply = conversation.connection, current(conversation, lock=True)
    if reply is None or reply.id != reply_id:
        return None
    stored = chunks(conversation, reply_id) if whole is None else whole
    unheard = map(decode, reader_chunks(conversation, reply_id, "approval"))
    ended, reason = parts(conversation, stored).ended(unheard), reason or caveat(stored)
    connection.execute(sa.delete(running_replies).where(running_replies.c.id == reply_id))
    if status == "complete" and not any(map(_is_an_answer, ended)):
        status, reason = "failed", "The model gave an empty answer."
    message = NewMessage("assistant", status=status, reason=reason, parts=ended, model=reply.model)
    if row := connection.execute(sa.select(messages).where(messages.c.id == reply_id)).first():
        continuing.bring_back(conversation, row, message)
    else:
        conversation.append([message], ids=[reply_id])
    return reply_id


def _is_an_answer(part: Part) -> bool:
    is_blank = isinstance(part, TextPart) and not part.text.strip()
    return not (is_blank or isinstance(part, ReasoningPart))


def stop(conversation: OpenConversation) -> str | None:
    """Ends the reply that runs or waits, if there is one, and returns its id."""
    reply_id = running(conversation)
    return reply_id and end(conversation, reply_id, "stopped")


def heartbeats(connection: sa.Connection) -> list[Heartbeat]:
    query = sa.select(
        running_replies.c.id, conversations.c.owner, conversations.c.id, running_replies.c.heartbeat
    )
    return [
        Heartbeat(*row) for row in connection.execute(query.join(conversations).where(_HAS_A_TASK))
    ]
