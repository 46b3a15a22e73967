"""The tables. A change here needs a migration in `migrations/versions`.

A conversation's messages form a tree, of which one path is live. What a message inherits from its
ancestors (`position`, `turn`, `reach`) therefore never changes, whatever is cut or restored later.
"""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
LIVE = 0
"""The `cut` of a message that has not been set aside."""


class Instant(sa.TypeDecorator[datetime]):
    """A time as microseconds since 1970, which both databases keep and compare exactly."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else (value - EPOCH) // MICROSECOND

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * MICROSECOND


Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
metadata = sa.MetaData()


def _child_of(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("updated_at", Instant, nullable=False),
    sa.Column("last_seq", sa.Integer, nullable=False),
    sa.Column("length", sa.Integer, nullable=False),
    # Counts cuts and restores; `kept` is how many messages the latest one left alone.
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("kept", sa.Integer, nullable=False),
    # How an import recognises a conversation that it has met before.
    sa.Column("source_key", sa.Text),
    sa.Column("source_state", sa.Text),
    sa.Index("conversations_by_activity", "owner", "updated_at", "pk"),
    sa.Index("conversations_by_source", "owner", "source_key", unique=True),
)

# The text lives in `bodies`, so that setting messages aside rewrites only these short rows.
messages = sa.Table(
    "messages",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("conversation", Key, _child_of("conversations.pk"), nullable=False),
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("parent_seq", sa.Integer, nullable=False),
    # LIVE, or the seq of the first message of the cut that holds this one.
    sa.Column("cut", sa.Integer, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("turn", sa.Integer, nullable=False),
    # The size of the conversation up to this message's end, by `thread.size_of`.
    sa.Column("reach", sa.BigInteger, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("client_id", sa.Text),
    sa.Index("messages_in_order", "conversation", "cut", "seq", unique=True),
)

# Literal, because a partial index serves only queries that repeat its condition.
IS_LIVE_QUESTION = sa.text("cut = 0 AND role = 'user'")
OPENS_A_CUT = sa.text("cut = seq")
IS_SET_ASIDE = sa.text("cut <> 0")

for name, column, condition in [
    ("questions_in_order", "turn", IS_LIVE_QUESTION),
    ("cuts_by_parent", "parent_seq", OPENS_A_CUT),
    ("set_aside_by_seq", "seq", IS_SET_ASIDE),
    ("messages_by_client", "client_id", sa.text("client_id IS NOT NULL")),
]:
    sa.Index(
        name,
        messages.c.conversation,
        messages.c[column],
        sqlite_where=condition,
        postgresql_where=condition,
    )

bodies = sa.Table(
    "bodies",
    metadata,
    sa.Column("message", Key, _child_of("messages.pk"), primary_key=True),
    sa.Column("content", sa.Text, nullable=False),
    sa.Column("reasoning", sa.Text, nullable=False),
)

# A running reply. Its `id` becomes the message's, and `beat` grows while its process lives.
drafts = sa.Table(
    "drafts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("conversation", Key, _child_of("conversations.pk"), nullable=False, unique=True),
    sa.Column("saved", sa.Integer, nullable=False),
    sa.Column("beat", sa.Integer, nullable=False),
)

draft_pieces = sa.Table(
    "draft_pieces",
    metadata,
    sa.Column("draft", sa.Text, _child_of("drafts.id"), primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True),
    sa.Column("pieces", sa.JSON, nullable=False),
)

# A summary covers only its message's ancestors, so it is valid exactly while that message is live.
summaries = sa.Table(
    "summaries",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("conversation", Key, _child_of("conversations.pk"), nullable=False),
    sa.Column("message", Key, _child_of("messages.pk"), nullable=False, index=True),
    sa.Column("reach", sa.BigInteger, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Index("summaries_by_reach", "conversation", "reach"),
)

# An FTS5 table in SQLite and a GIN-indexed tsvector in PostgreSQL; only migrations create it.
search = sa.table("search", sa.column("rowid"), sa.column("terms"))
