"""Running replies, saved as they grow. Any process can end one; its owner then finds it gone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from steadychat.model import NewMessage, Outcome
from steadychat.store import changes
from steadychat.store.open_conversation import OpenConversation, new_id
from steadychat.store.schema import conversations, reply_chunks, running_replies

StoredChunk = tuple[Literal["text", "reasoning", "status", "caveat", "was_reasoning"], str]


@dataclass(frozen=True, slots=True)
class Heartbeat:
    reply_id: str
    owner: str
    session_id: str
    beat: int


def running(conversation: OpenConversation) -> str | None:
    query = sa.select(running_replies.c.id).where(
        running_replies.c.conversation == conversation.row.pk
    )
    reply_id: str | None = conversation.connection.scalar(query)
    return reply_id


def count_for_owner(conversation: OpenConversation) -> int:
    if (
        conversation.connection.dialect.name == "postgresql"
    ):  # Or two sends could take the last slot.
        lock = sa.func.pg_advisory_xact_lock(sa.func.hashtext(conversation.row.owner))
        conversation.connection.execute(sa.select(lock))
    query = sa.select(sa.func.count()).select_from(running_replies.join(conversations))
    return (
        conversation.connection.scalar(query.where(conversations.c.owner == conversation.row.owner))
        or 0
    )


def begin(conversation: OpenConversation) -> str:
    reply_id = new_id()
    values = {"id": reply_id, "conversation": conversation.row.pk, "saved": 0, "heartbeat": 0}
    conversation.connection.execute(sa.insert(running_replies), values)
    return reply_id


def save(
    connection: sa.Connection, growing: Mapping[str, Sequence[StoredChunk]], *, wait: bool = True
) -> set[str]:
    """Stores what each reply has gained and marks it alive. Returns those that still run.

    Without `wait`, it passes over a reply that someone is busy ending.
    """
    mine = sa.select(running_replies.c.id).where(running_replies.c.id.in_(growing))
    locking = mine.add_columns(running_replies.c.saved, conversations.c.id).join(conversations)
    counts, gains, grown = [], [], []
    for reply_id, saved, session_id in connection.execute(
        locking.with_for_update(of=running_replies, skip_locked=not wait)
    ):
        gain = growing[reply_id][saved:]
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


def assemble(stored: Iterable[StoredChunk]) -> tuple[str, str]:
    """The answer and the reasoning."""
    texts: dict[str, list[str]] = {"text": [], "reasoning": []}
    for kind, text in stored:
        if kind == "was_reasoning":
            texts["reasoning"] += texts["text"]
            texts["text"] = []
        elif kind in texts:
            texts[kind].append(text)
    return "".join(texts["text"]), "".join(texts["reasoning"])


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
    this = running_replies.c.id == reply_id
    if (
        conversation.connection.scalar(
            sa.select(running_replies.c.id).where(this).with_for_update()
        )
        is None
    ):
        return None
    stored = chunks(conversation, reply_id) if whole is None else whole
    content, reasoning = assemble(stored)
    reason = reason or caveat(stored)
    conversation.connection.execute(sa.delete(running_replies).where(this))
    if status == "complete" and not content.strip():
        status, reason = "failed", "The model gave an empty answer."
    conversation.append(
        [NewMessage("assistant", content, reasoning, status, reason)], ids=[reply_id]
    )
    return reply_id


def stop(conversation: OpenConversation) -> str | None:
    """Ends the running reply, if there is one, and returns its id."""
    reply_id = running(conversation)
    return reply_id and end(conversation, reply_id, "stopped")


def heartbeats(connection: sa.Connection) -> list[Heartbeat]:
    query = sa.select(
        running_replies.c.id, conversations.c.owner, conversations.c.id, running_replies.c.heartbeat
    )
    return [Heartbeat(*row) for row in connection.execute(query.join(conversations))]
