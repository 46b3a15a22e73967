"""Prefixes every name but the search index's, which the next one replaces, and adds columns."""

import sqlalchemy as sa
from alembic import op

from steadychat.store.folding import fold

revision = "0002"
down_revision = "0001"

TABLES = {
    "conversations": "steadychat_conversations",
    "messages": "steadychat_messages",
    "bodies": "steadychat_bodies",
    "drafts": "steadychat_running_replies",
    "draft_pieces": "steadychat_reply_chunks",
    "summaries": "steadychat_summaries",
}
COLUMNS = [
    ("messages", "reach", "cumulative_size"),
    ("summaries", "reach", "cumulative_size"),
    ("drafts", "beat", "heartbeat"),
    ("draft_pieces", "draft", "reply"),
    ("draft_pieces", "pieces", "chunks"),
]
# SQLite cannot rename an index, so each is made again. The old name, or None, and the new index.
INDEXES = [
    (
        "conversations_by_activity",
        "INDEX steadychat_conversations_by_activity"
        " ON steadychat_conversations (owner, updated_at, id)",
    ),
    (
        "conversations_by_source",
        "UNIQUE INDEX steadychat_conversations_by_source"
        " ON steadychat_conversations (owner, source_key)",
    ),
    (
        None,
        "INDEX steadychat_hidden_conversations"
        " ON steadychat_conversations (hidden_at) WHERE hidden_at IS NOT NULL",
    ),
    (
        "messages_in_order",
        "UNIQUE INDEX steadychat_messages_in_order ON steadychat_messages (conversation, cut, seq)",
    ),
    (
        "questions_in_order",
        "INDEX steadychat_questions_in_order"
        " ON steadychat_messages (conversation, turn) WHERE cut = 0 AND role = 'user'",
    ),
    (
        "cuts_by_parent",
        "INDEX steadychat_cuts_by_parent"
        " ON steadychat_messages (conversation, parent_seq) WHERE cut = seq",
    ),
    (
        "set_aside_by_seq",
        "INDEX steadychat_set_aside_by_seq"
        " ON steadychat_messages (conversation, seq) WHERE cut <> 0",
    ),
    (
        "messages_by_client",
        "INDEX steadychat_messages_by_client"
        " ON steadychat_messages (conversation, client_id) WHERE client_id IS NOT NULL",
    ),
    (
        "ix_summaries_message",
        "INDEX steadychat_summaries_by_message ON steadychat_summaries (message)",
    ),
    (
        None,
        "INDEX steadychat_skipped_summaries"
        " ON steadychat_summaries (conversation) WHERE skipped_from IS NOT NULL",
    ),
    (
        "summaries_by_reach",
        "INDEX steadychat_summaries_by_size"
        " ON steadychat_summaries (conversation, cumulative_size)",
    ),
]


def upgrade() -> None:
    for old, _ in INDEXES:
        if old:
            op.execute(f"DROP INDEX {old}")
    for table, old, new in COLUMNS:
        op.execute(f"ALTER TABLE {table} RENAME COLUMN {old} TO {new}")
    for old, new in TABLES.items():
        op.rename_table(old, new)
    if op.get_bind().dialect.name == "postgresql":
        rename_what_postgresql_named()
    add_columns()
    for _, index in INDEXES:
        op.execute(f"CREATE {index}")
    op.create_table(
        "steadychat_list_versions",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("version", sa.BigInteger, nullable=False),
    )


def rename_what_postgresql_named() -> None:
    """Gives constraints and sequences the names that they get in a new database."""
    connection = op.get_bind()
    inspector, quote = sa.inspect(connection), connection.dialect.identifier_preparer.quote
    for table in TABLES.values():
        names = {inspector.get_pk_constraint(table)["name"]: "pkey"}
        for unique in inspector.get_unique_constraints(table):
            names[unique["name"]] = f"{unique['column_names'][0]}_key"
        for foreign in inspector.get_foreign_keys(table):
            names[foreign["name"]] = f"{foreign['constrained_columns'][0]}_fkey"
        for old, ending in names.items():
            op.execute(
                f"ALTER TABLE {table} RENAME CONSTRAINT {quote(str(old))} TO {table}_{ending}"
            )
    for table in ("steadychat_conversations", "steadychat_messages", "steadychat_summaries"):
        sequence = connection.scalar(sa.select(sa.func.pg_get_serial_sequence(table, "pk")))
        op.execute(f"ALTER SEQUENCE {sequence} RENAME TO {table}_pk_seq")


def add_columns() -> None:
    conversations, messages = TABLES["conversations"], TABLES["messages"]
    op.add_column(conversations, sa.Column("hidden_at", sa.BigInteger))
    op.add_column(conversations, sa.Column("staged_at", sa.BigInteger))
    op.add_column(conversations, sa.Column("staged_after", sa.Integer))
    op.add_column(conversations, sa.Column("staged_to", sa.Integer))
    op.add_column(
        conversations, sa.Column("folded_title", sa.Text, nullable=False, server_default="")
    )
    op.add_column(messages, sa.Column("characters", sa.Integer, nullable=False, server_default="0"))
    op.add_column(messages, sa.Column("omitted", sa.Integer, nullable=False, server_default="0"))
    op.add_column(TABLES["summaries"], sa.Column("skipped_from", sa.Integer))
    op.execute(
        "UPDATE steadychat_messages SET characters = (SELECT length(content) + length(reasoning)"
        " FROM steadychat_bodies WHERE message = steadychat_messages.pk)"
    )
    connection = op.get_bind()
    titles = connection.execute(sa.text("SELECT pk, title FROM steadychat_conversations"))
    if folded := [{"pk": pk, "folded": fold(title)} for pk, title in titles]:
        update = "UPDATE steadychat_conversations SET folded_title = :folded WHERE pk = :pk"
        connection.execute(sa.text(update), folded)
