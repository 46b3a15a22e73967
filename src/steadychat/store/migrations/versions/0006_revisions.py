"""Adds corrections, manuscript marks and feedback."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _child_of(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"steadychat_{table}.pk", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "steadychat_amendments",
        sa.Column("message", Key, _child_of("messages"), primary_key=True),
        sa.Column("conversation", Key, _child_of("conversations"), nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("corrections", sa.Integer, nullable=False, server_default="0"),
        sa.Column("undone", sa.Integer, nullable=False, server_default="0"),
        sa.Column("left_out", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("rating", sa.Text),
        sa.Column("comment", sa.Text, nullable=False, server_default=""),
        sa.Index("steadychat_amendments_in_order", "conversation", "number"),
    )
    op.create_table(
        "steadychat_former_texts",
        sa.Column("pk", Key, primary_key=True),
        sa.Column("message", Key, _child_of("messages"), nullable=False),
        sa.Column("undone", sa.Boolean, nullable=False),
        sa.Column("replaced_at", sa.BigInteger, nullable=False),
        sa.Column("layout", sa.JSON),
        sa.Column("content", sa.Text, nullable=False),
        sa.Index("steadychat_former_texts_by_message", "message", "undone", "pk"),
    )
