"""Running replies, saved as they grow. Any process can end one; its owner then finds it gone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from steadychat.model import NewMessage, Outcome
from steadychat.store import changes
from steadychat.store.schema import conversations, draft_pieces, drafts
from steadychat.store.thread import Thread, new_id

Piece = tuple[Literal["text", "reasoning", "status", "was_reasoning"], str]


@dataclass(frozen=True, slots=True)
class Heartbeat:
    draft_id: str
    owner: str
    session_id: str
    beat: int


def running(thread: Thread) -> str | None:
    query = sa.select(drafts.c.id).where(drafts.c.conversation == thread.row.pk)
    draft_id: str | None = thread.connection.scalar(query)
    return draft_id


def count_for_owner(thread: Thread) -> int:
    if thread.connection.dialect.name == "postgresql":  # Or two sends could take the last slot.
        lock = sa.func.pg_advisory_xact_lock(sa.func.hashtext(thread.row.owner))
        thread.connection.execute(sa.select(lock))
    query = sa.select(sa.func.count()).select_from(drafts.join(conversations))
    return thread.connection.scalar(query.where(conversations.c.owner == thread.row.owner)) or 0


def begin(thread: Thread) -> str:
    draft_id = new_id()
    values = {"id": draft_id, "conversation": thread.row.pk, "saved": 0, "beat": 0}
    thread.connection.execute(sa.insert(drafts), values)
    return draft_id


def save(
    connection: sa.Connection, growing: Mapping[str, Sequence[Piece]], *, wait: bool = True
) -> set[str]:
    """Stores what each draft has gained and marks it alive. Returns those that still run.

    Without `wait`, it passes over a draft that someone is busy ending.
    """
    mine = sa.select(drafts.c.id).where(drafts.c.id.in_(growing))
    locking = mine.add_columns(drafts.c.saved, conversations.c.id).join(conversations)
    counts, gains, grown = [], [], []
    for draft_id, saved, session_id in connection.execute(
        locking.with_for_update(of=drafts, skip_locked=not wait)
    ):
        gain = growing[draft_id][saved:]
        counts.append({"draft": draft_id, "saved": saved + len(gain)})
        if gain:
            gains.append({"draft": draft_id, "start": saved, "pieces": gain})
            grown.append(session_id)
    if counts:
        # One update a row. At a second, PostgreSQL checks the foreign key by locking the
        # conversation, whose writer may be waiting for this draft: a deadlock.
        beat = sa.update(drafts).where(drafts.c.id == sa.bindparam("draft"))
        connection.execute(beat.values(beat=drafts.c.beat + 1), counts)
    if gains:
        connection.execute(sa.insert(draft_pieces), gains)
        changes.announce(connection, grown)
    return set(connection.scalars(mine))


def pieces(thread: Thread, draft_id: str, start: int = 0) -> list[Piece]:
    saves, mine = draft_pieces.c, draft_pieces.c.draft == draft_id
    holds_start = sa.select(sa.func.max(saves.start)).where(mine, saves.start <= start)
    query = sa.select(saves.start, saves.pieces).where(
        mine, saves.start >= holds_start.correlate(None).scalar_subquery()
    )
    rows = thread.connection.execute(query.order_by(saves.start))
    return [(kind, text) for at, saved in rows for kind, text in saved[max(0, start - at) :]]


def assemble(parts: Iterable[Piece]) -> tuple[str, str]:
    """The answer and the reasoning."""
    texts: dict[str, list[str]] = {"text": [], "reasoning": [], "status": []}
    for kind, text in parts:
        if kind == "was_reasoning":
            texts["reasoning"] += texts["text"]
            texts["text"] = []
        else:
            texts[kind].append(text)
    return "".join(texts["text"]), "".join(texts["reasoning"])


def end(
    thread: Thread,
    draft_id: str,
    status: Outcome,
    reason: str | None = None,
    parts: Sequence[Piece] | None = None,
) -> str | None:
    """Turns a draft into a message, from `parts` or else what was saved. None if it has ended."""
    this = drafts.c.id == draft_id
    if thread.connection.scalar(sa.select(drafts.c.id).where(this).with_for_update()) is None:
        return None
    content, reasoning = assemble(pieces(thread, draft_id) if parts is None else parts)
    thread.connection.execute(sa.delete(drafts).where(this))
    if status == "complete" and not content.strip():
        status, reason = "failed", "The model gave an empty answer."
    thread.append([NewMessage("assistant", content, reasoning, status, reason)], ids=[draft_id])
    return draft_id


def stop(thread: Thread) -> str | None:
    """Ends the running reply, if there is one, and returns its id."""
    draft_id = running(thread)
    return draft_id and end(thread, draft_id, "stopped")


def heartbeats(connection: sa.Connection) -> list[Heartbeat]:
    query = sa.select(drafts.c.id, conversations.c.owner, conversations.c.id, drafts.c.beat)
    return [Heartbeat(*row) for row in connection.execute(query.join(conversations))]
