"""Conversations and their messages.

A conversation's messages form a tree, of which one path is live. What a message inherits from its
ancestors (`position`, `turn`, `cumulative_size`) therefore never changes, whatever is cut or
restored later.
"""

import sqlalchemy as sa

from steadychat.store.schema.base import Instant, Key, child_of, metadata

LIVE = 0
"""The `cut` of a message that has not been set aside."""

# Alembic's record of the last migration, as Alembic would make it.
version = sa.Table(
    "steadychat_version",
    metadata,
    sa.Column("version_num", sa.String(32)),
    sa.PrimaryKeyConstraint("version_num", name="steadychat_version_pkc"),
)

conversations = sa.Table(
    "steadychat_conversations",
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
    # Set while it is being written or deleted in many transactions: see `hidden`.
    sa.Column("hidden_at", Instant),
    # Hides only the messages with `staged_after` < seq <= `staged_to`, while an import adds them.
    sa.Column("staged_at", Instant),
    sa.Column("staged_after", sa.Integer),
    sa.Column("staged_to", sa.Integer),
    sa.Column("folded_title", sa.Text, nullable=False, server_default=""),
    sa.Index("steadychat_conversations_by_activity", "owner", "updated_at", "id"),
    sa.Index("steadychat_conversations_by_source", "owner", "source_key", unique=True),
)

IS_VISIBLE = conversations.c.hidden_at.is_(None)
sa.Index(
    "steadychat_hidden_conversations",
    conversations.c.hidden_at,
    sqlite_where=~IS_VISIBLE,
    postgresql_where=~IS_VISIBLE,
)

# Counts the changes to each owner's list of conversations.
list_versions = sa.Table(
    "steadychat_list_versions",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("version", sa.BigInteger, nullable=False),
)

# The text lives in `bodies`, so that setting messages aside rewrites only these short rows.
messages = sa.Table(
    "steadychat_messages",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), nullable=False),
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("parent_seq", sa.Integer, nullable=False),
    # LIVE, or the seq of the first message of the cut that holds this one.
    sa.Column("cut", sa.Integer, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("turn", sa.Integer, nullable=False),
    # The size of the conversation up to this message's end, by `size_of`.
    sa.Column("cumulative_size", sa.BigInteger, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("client_id", sa.Text),
    # The length of what a page reads of it, so that a page is sized before any text is read.
    sa.Column("characters", sa.Integer, nullable=False, server_default="0"),
    # How many characters of this question were left out of the model's prompt.
    sa.Column("omitted", sa.Integer, nullable=False, server_default="0"),
    sa.Column("model", sa.Text),
    sa.Index("steadychat_messages_in_order", "conversation", "cut", "seq", unique=True),
)

# Literal, because a partial index serves only queries that repeat its condition.
IS_LIVE_QUESTION = sa.text("cut = 0 AND role = 'user'")
OPENS_A_CUT = sa.text("cut = seq")
IS_SET_ASIDE = sa.text("cut <> 0")

for name, column, condition in [
    ("steadychat_questions_in_order", "turn", IS_LIVE_QUESTION),
    ("steadychat_cuts_by_parent", "parent_seq", OPENS_A_CUT),
    ("steadychat_set_aside_by_seq", "seq", IS_SET_ASIDE),
    ("steadychat_messages_by_client", "client_id", sa.text("client_id IS NOT NULL")),
]:
    sa.Index(
        name,
        messages.c.conversation,
        messages.c[column],
        sqlite_where=condition,
        postgresql_where=condition,
    )

bodies = sa.Table(
    "steadychat_bodies",
    metadata,
    sa.Column("message", Key, child_of("steadychat_messages.pk"), primary_key=True),
    sa.Column("content", sa.Text, nullable=False),
    sa.Column("reasoning", sa.Text, nullable=False),
    # JSON, or null for a message that is only text: see `store.bodies`.
    sa.Column("parts", sa.Text),
)

# The steps that `bodies` holds only in short, as JSON, by their index among the parts.
whole_steps = sa.Table(
    "steadychat_whole_steps",
    metadata,
    sa.Column("message", Key, child_of("steadychat_messages.pk"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("step", sa.Text, nullable=False),
)

# A running reply. Its `id` becomes the message's, and `heartbeat` grows while its process lives.
running_replies = sa.Table(
    "steadychat_running_replies",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column(
        "conversation", Key, child_of("steadychat_conversations.pk"), nullable=False, unique=True
    ),
    sa.Column("saved", sa.Integer, nullable=False),
    sa.Column("heartbeat", sa.Integer, nullable=False),
    # Names the task that may write to it, since one reply can run many times. Null while it waits.
    sa.Column("run", sa.Text),
    sa.Column("model", sa.Text),
)

reply_chunks = sa.Table(
    "steadychat_reply_chunks",
    metadata,
    sa.Column("reply", sa.Text, child_of("steadychat_running_replies.id"), primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True),
    sa.Column("chunks", sa.JSON, nullable=False),
)

# What readers did to a running reply's parts. Only its own task may add to its chunks.
reader_events = sa.Table(
    "steadychat_reader_events",
    metadata,
    sa.Column("reply", sa.Text, child_of("steadychat_running_replies.id"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("event", sa.Text, nullable=False),
)

# A summary covers only its message's ancestors, so it is valid exactly while that message is live.
summaries = sa.Table(
    "steadychat_summaries",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), nullable=False),
    sa.Column("message", Key, child_of("steadychat_messages.pk"), nullable=False),
    sa.Column("cumulative_size", sa.BigInteger, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    # The position of the first message of a batch that the model refused to summarise.
    sa.Column("skipped_from", sa.Integer),
    sa.Index("steadychat_summaries_by_message", "message"),
    sa.Index(
        "steadychat_skipped_summaries",
        "conversation",
        sqlite_where=sa.text("skipped_from IS NOT NULL"),
        postgresql_where=sa.text("skipped_from IS NOT NULL"),
    ),
    sa.Index("steadychat_summaries_by_size", "conversation", "cumulative_size"),
)
