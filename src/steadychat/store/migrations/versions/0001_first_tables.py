"""Conversations, messages, running replies, summaries and the search index."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")

SEARCH = {
    "sqlite": [
        """CREATE VIRTUAL TABLE search
           USING fts5(terms, detail=none, columnsize=0, tokenize="ascii tokenchars '_'")""",
        """CREATE TRIGGER search_follows_messages AFTER DELETE ON messages
           BEGIN DELETE FROM search WHERE rowid = old.pk; END""",
    ],
    "postgresql": [
        """CREATE TABLE search (
             rowid bigint PRIMARY KEY REFERENCES messages (pk) ON DELETE CASCADE,
             terms tsvector NOT NULL)""",
        "CREATE INDEX search_by_term ON search USING gin (terms)",
    ],
}


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def child(name: str, parent: str, kind: Any = Key, **options: Any) -> sa.Column[Any]:
    owner = sa.ForeignKey(parent, ondelete="CASCADE")
    return sa.Column(name, kind, owner, nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "conversations",
        sa.Column("pk", Key, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        *required(sa.Text, "owner", "title"),
        *required(sa.BigInteger, "created_at", "updated_at"),
        *required(sa.Integer, "last_seq", "length", "revision", "kept"),
        sa.Column("source_key", sa.Text),
        sa.Column("source_state", sa.Text),
        sa.Index("conversations_by_activity", "owner", "updated_at", "pk"),
        sa.Index("conversations_by_source", "owner", "source_key", unique=True),
    )
    op.create_table(
        "messages",
        sa.Column("pk", Key, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        child("conversation", "conversations.pk"),
        *required(sa.Integer, "seq", "parent_seq", "cut", "position", "turn"),
        *required(sa.BigInteger, "reach", "created_at"),
        *required(sa.Text, "role", "status"),
        sa.Column("reason", sa.Text),
        sa.Column("client_id", sa.Text),
        sa.Index("messages_in_order", "conversation", "cut", "seq", unique=True),
    )
    for name, column, condition in [
        ("questions_in_order", "turn", "cut = 0 AND role = 'user'"),
        ("cuts_by_parent", "parent_seq", "cut = seq"),
        ("set_aside_by_seq", "seq", "cut <> 0"),
        ("messages_by_client", "client_id", "client_id IS NOT NULL"),
    ]:
        where = sa.text(condition)
        op.create_index(
            name, "messages", ["conversation", column], sqlite_where=where, postgresql_where=where
        )
    op.create_table(
        "bodies",
        child("message", "messages.pk", primary_key=True),
        *required(sa.Text, "content", "reasoning"),
    )
    op.create_table(
        "drafts",
        sa.Column("id", sa.Text, primary_key=True),
        child("conversation", "conversations.pk", unique=True),
        *required(sa.Integer, "saved", "beat"),
    )
    op.create_table(
        "draft_pieces",
        child("draft", "drafts.id", sa.Text, primary_key=True),
        sa.Column("start", sa.Integer, primary_key=True),
        *required(sa.JSON, "pieces"),
    )
    op.create_table(
        "summaries",
        sa.Column("pk", Key, primary_key=True),
        child("conversation", "conversations.pk"),
        child("message", "messages.pk", index=True),
        *required(sa.BigInteger, "reach"),
        *required(sa.Text, "text"),
        sa.Index("summaries_by_reach", "conversation", "reach"),
    )
    for statement in SEARCH[op.get_bind().dialect.name]:
        op.execute(statement)
