"""An open conversation, and the one place that writes messages into it."""

import re
import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from steadychat.model import (
    MAX_MESSAGE_CHARACTERS,
    Conversation,
    NewMessage,
    NotFound,
    TooLarge,
    shorten,
)
from steadychat.store import changes
from steadychat.store.folding import fold
from steadychat.store.schema import LIVE, bodies, conversations, messages
from steadychat.store.search import index

Row = sa.Row[*tuple[Any, ...]]
MESSAGE_OVERHEAD = 16
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def clean(text: str) -> str:
    """PostgreSQL stores no NUL and UTF-8 no lone surrogate, so both become U+FFFD."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def size_of(text: str) -> int:
    """What a message costs a model, in UTF-8 bytes, with an allowance for its framing."""
    return len(text.encode()) + MESSAGE_OVERHEAD


def new_id() -> str:
    """Starts with the time, so that a large import fills the index in order."""
    return f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(7)}"


def as_conversation(row: Row) -> Conversation:
    return Conversation(row.id, row.title, row.created_at, row.updated_at, row.length)


class OpenConversation:
    """A conversation inside a transaction. `row` is its row of `conversations`, kept current."""

    def __init__(self, connection: sa.Connection, row: Row) -> None:
        self.connection = connection
        self.row = row
        self.all = messages.c.conversation == row.pk
        if row.staged_to is not None:
            self.all &= ~messages.c.seq.between(row.staged_after + 1, row.staged_to)
        self.live = self.all & (messages.c.cut == LIVE)

    @property
    def info(self) -> Conversation:
        return as_conversation(self.row)

    def update(self, **values: object) -> None:
        if isinstance(title := values.get("title"), str):
            values["folded_title"] = fold(title)
        was_visible = self.row.hidden_at is None
        change = sa.update(conversations).where(conversations.c.pk == self.row.pk).values(values)
        self.row = self.connection.execute(change.returning(conversations)).one()
        if was_visible or self.row.hidden_at is None:
            changes.note_conversation(self.connection, self.row.id)
            changes.note_list(self.connection, self.row.owner)

    def find(self, message_id: str, *, set_aside_too: bool = False) -> Row:
        query = sa.select(messages).where(self.all, messages.c.id == clean(message_id))
        row = self.connection.execute(query).first()
        if row is None:
            raise NotFound("There is no such message in this conversation.")
        if row.cut != LIVE and not set_aside_too:
            raise NotFound("That message has been set aside by an edit.")
        return row

    def tail(self) -> Row | None:
        query = sa.select(messages).where(self.live).order_by(messages.c.seq.desc()).limit(1)
        return self.connection.execute(query).first()

    def append(
        self,
        batch: Sequence[NewMessage],
        *,
        ids: Sequence[str] = (),
        client_id: str | None = None,
        cut: int = LIVE,
        under: Row | None = None,
    ) -> list[str]:
        """Adds messages at the live edge, or to a `cut` `under` a parent, and returns their ids."""
        if not batch:
            return []
        now, tail = datetime.now(UTC), self.tail() if cut == LIVE else under
        parent, turn, size = (tail.seq, tail.turn, tail.cumulative_size) if tail else (0, 0, 0)
        seq = max(self.row.last_seq, self.row.staged_to or 0)
        position, title = tail.position if tail else 0, self.row.title
        ids = ids or [new_id() for _ in batch]
        rows, texts = [], []
        for message_id, message in zip(ids, batch, strict=True):
            characters = len(message.content) + len(message.reasoning)
            if characters > MAX_MESSAGE_CHARACTERS:
                raise TooLarge(f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters at most.")
            content = clean(message.content)
            seq, position, size = seq + 1, position + 1, size + size_of(content)
            if message.role == "user":
                turn, title = turn + 1, title or shorten(content, 60)
            texts.append({"content": content, "reasoning": clean(message.reasoning)})
            rows.append(
                {
                    "id": message_id,
                    "conversation": self.row.pk,
                    "seq": seq,
                    "parent_seq": parent,
                    "cut": cut,
                    "position": position,
                    "turn": turn,
                    "cumulative_size": size,
                    "characters": characters,
                    "role": message.role,
                    "status": message.status,
                    "reason": message.reason and clean(message.reason),
                    "created_at": message.created_at or now,
                    "client_id": client_id,
                }
            )
            parent = seq
        inserted = self.connection.execute(
            sa.insert(messages).returning(messages.c.seq, messages.c.pk), rows
        )
        keys = [pk for _, pk in sorted(inserted)]
        stored = [{"message": pk, **text} for pk, text in zip(keys, texts, strict=True)]
        self.connection.execute(sa.insert(bodies), stored)
        contents = zip(keys, (text["content"] for text in texts), strict=True)
        index.add(self.connection, self.row.owner, self.row.pk, contents)
        length = position if cut == LIVE else self.row.length
        self.update(last_seq=seq, length=length, title=title, updated_at=now)
        return list(ids)
