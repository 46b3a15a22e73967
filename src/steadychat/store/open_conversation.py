"""An open conversation, and the one place that writes messages into it."""

import re
import secrets
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from steadychat.model import (
    MAX_MESSAGE_CHARACTERS,
    Conversation,
    NewMessage,
    NotFound,
    TooLarge,
    shorten,
)
from steadychat.parts import (
    FilePart,
    Part,
    ReasoningPart,
    TextPart,
    content_of,
    reasoning_of,
)
from steadychat.store import bodies, changes, headings, schema
from steadychat.store.folding import fold
from steadychat.store.schema import LIVE, conversations, messages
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


def default_title(first_question: str) -> str:
    return shorten(first_question, 60)


def as_conversation(row: Row) -> Conversation:
    return Conversation(row.id, row.title, row.created_at, row.updated_at, row.length)


class Body(NamedTuple):
    """A message's parts, ready to be stored."""

    content: str
    reasoning: str
    layout: bodies.Layout
    searchable: str
    size: int
    """Roughly what it costs a model."""
    file_ids: list[str]

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Body":
        texts = (part.text for part in parts if isinstance(part, TextPart | ReasoningPart))
        if sum(map(len, texts)) > MAX_MESSAGE_CHARACTERS:
            raise TooLarge(f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters at most.")
        content, layout = clean(content_of(parts)), bodies.lay_out(parts)
        if layout.json is None:
            return cls(content, clean(reasoning_of(parts)), layout, content, size_of(content), [])
        return cls(
            content,
            clean(reasoning_of(parts)),
            layout,
            clean(bodies.searchable(parts)),
            size_of(content) + layout.steps_size,
            [part.id for part in parts if isinstance(part, FilePart)],
        )

    @property
    def characters(self) -> int:
        return len(self.content) + len(self.reasoning) + len(self.layout.json or "")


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

    def revise(self, kept: int) -> None:
        """Tells pages that only the first `kept` messages are still where they were."""
        tail = self.tail()
        self.update(revision=self.row.revision + 1, kept=kept, length=tail.position if tail else 0)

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
        rows, written, outline = [], [], headings.Batch(tail)
        for message_id, message in zip(ids, batch, strict=True):
            body = Body.of(message.parts)
            seq, position, size = seq + 1, position + 1, size + body.size
            if message.role == "user":
                turn, title = turn + 1, title or default_title(body.searchable)
            written.append(body)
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
                    "characters": body.characters,
                    "role": message.role,
                    "status": message.status,
                    "reason": message.reason and clean(message.reason),
                    "created_at": message.created_at or now,
                    "client_id": client_id,
                    "model": message.model and clean(message.model),
                    **outline.columns(message.role, body.content),
                }
            )
            parent = seq
        inserted = self.connection.execute(
            sa.insert(messages).returning(messages.c.seq, messages.c.pk), rows
        )
        keys = [pk for _, pk in sorted(inserted)]
        self._write(by_pk := dict(zip(keys, written, strict=True)))
        outline.store(self.connection, keys)
        texts = [(pk, body.searchable) for pk, body in by_pk.items()]
        index.add(self.connection, self.row.owner, self.row.pk, texts)
        for pk, body in by_pk.items():
            index.add_files(self.connection, self.row.pk, pk, body.file_ids)
        length = position if cut == LIVE else self.row.length
        self.update(last_seq=seq, length=length, title=title, updated_at=now)
        return list(ids)

    def rewrite(self, row: Row, parts: Sequence[Part]) -> None:
        """Replaces what a stored message holds. Its `cumulative_size` is left alone."""
        body = Body.of(parts)
        for table in schema.bodies, schema.whole_steps:
            self.connection.execute(sa.delete(table).where(table.c.message == row.pk))
        resize = sa.update(messages).where(messages.c.pk == row.pk)
        self.connection.execute(resize.values(characters=body.characters))
        self._write({row.pk: body})
        headings.rewrite(self.connection, row, body.content)
        index.replace(self.connection, self.row.owner, self.row.pk, row.pk, body.searchable)

    def _write(self, written: Mapping[int, Body]) -> None:
        """Stores the bodies of messages, by pk."""
        rows = [
            {"message": pk, "content": b.content, "reasoning": b.reasoning, "parts": b.layout.json}
            for pk, b in written.items()
        ]
        self.connection.execute(sa.insert(schema.bodies), rows)
        bodies.store_apart(self.connection, ((pk, body.layout) for pk, body in written.items()))
