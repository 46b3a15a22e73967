"""Adds files."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "steadychat_files",
        sa.Column("pk", Key, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("width", sa.Integer),
        sa.Column("height", sa.Integer),
        sa.Column("characters", sa.Integer),
        sa.Column("problem", sa.Text),
        sa.Index("steadychat_files_by_content", "sha256"),
    )
    op.create_table(
        "steadychat_file_holdings",
        _parent("conversation"),
        _parent("file"),
        sa.Column("unsent_since", sa.BigInteger),
        sa.Index("steadychat_holdings_by_file", "file"),
    )
    op.create_table(
        "steadychat_file_chunks",
        _parent("file"),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "steadychat_file_texts", _parent("file"), sa.Column("text", sa.Text, nullable=False)
    )


def _parent(name: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"steadychat_{name}s.pk", ondelete="CASCADE")
    return sa.Column(name, Key, key, primary_key=True)
