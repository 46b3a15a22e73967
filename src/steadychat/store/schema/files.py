"""Files, and the conversations that hold them. A fork holds the same file as its original."""

import sqlalchemy as sa

from steadychat.store.schema.base import Instant, Key, child_of, metadata

files = sa.Table(
    "steadychat_files",
    metadata,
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

# A file that no conversation holds is out of everyone's reach, and waits to be deleted.
holdings = sa.Table(
    "steadychat_file_holdings",
    metadata,
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), primary_key=True),
    sa.Column("file", Key, child_of("steadychat_files.pk"), primary_key=True),
    # Set until a message has the file.
    sa.Column("unsent_since", Instant),
    sa.Index("steadychat_holdings_by_file", "file"),
)

chunks = sa.Table(
    "steadychat_file_chunks",
    metadata,
    sa.Column("file", Key, child_of("steadychat_files.pk"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

texts = sa.Table(
    "steadychat_file_texts",
    metadata,
    sa.Column("file", Key, child_of("steadychat_files.pk"), primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)
