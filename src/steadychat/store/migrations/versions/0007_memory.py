"""Adds notes, pins, errata for summaries, and the passages that each reply was given."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def parent(name: str, primary_key: bool = False) -> sa.Column[int]:
    reference = sa.ForeignKey(f"steadychat_{name}s.pk", ondelete="CASCADE")
    return sa.Column(name, Key, reference, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "steadychat_notes",
        parent("conversation", primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "steadychat_pins",
        sa.Column("id", sa.Text, primary_key=True),
        parent("conversation"),
        parent("message"),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("at", sa.Text, nullable=False),
        sa.Column("difference", sa.Integer, nullable=False),
        sa.Column("gone", sa.Boolean, nullable=False),
        sa.Index("steadychat_pins_by_conversation", "conversation"),
        sa.Index("steadychat_pins_by_message", "message"),
    )
    op.create_table(
        "steadychat_errata",
        sa.Column("pk", Key, primary_key=True),
        parent("conversation"),
        parent("message"),
        sa.Column("last_summary", Key, nullable=False),
        sa.Column("change", sa.JSON, nullable=False),
        sa.Index("steadychat_errata_by_summary", "conversation", "last_summary"),
        sa.Index("steadychat_errata_by_message", "message"),
    )
    op.create_table(
        "steadychat_held_summaries",
        parent("conversation", primary_key=True),
        sa.Column("message", Key, nullable=False),
        sa.Column("summary", Key, nullable=False),
    )
    op.create_table(
        "steadychat_recalled",
        sa.Column("reply", sa.Text, primary_key=True),
        parent("conversation"),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("links", sa.JSON, nullable=False),
        sa.Index("steadychat_recalled_by_conversation", "conversation"),
    )
