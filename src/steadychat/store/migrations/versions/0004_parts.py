"""Gives messages parts and a model, and lets a running reply wait for approval."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("steadychat_messages", sa.Column("model", sa.Text))
    op.add_column("steadychat_bodies", sa.Column("parts", sa.Text))
    op.add_column("steadychat_running_replies", sa.Column("run", sa.Text))
    op.add_column("steadychat_running_replies", sa.Column("model", sa.Text))
    op.execute("UPDATE steadychat_running_replies SET run = id")
    message = sa.ForeignKey("steadychat_messages.pk", ondelete="CASCADE")
    op.create_table(
        "steadychat_whole_steps",
        sa.Column("message", Key, message, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("step", sa.Text, nullable=False),
    )
    reply = sa.ForeignKey("steadychat_running_replies.id", ondelete="CASCADE")
    op.create_table(
        "steadychat_reader_events",
        sa.Column("reply", sa.Text, reply, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
    )
