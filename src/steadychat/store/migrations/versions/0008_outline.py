"""Indexes the headings of replies, and counts their words."""

import logging
import time

import sqlalchemy as sa
from alembic import op

from steadychat.store.headings import contents

revision = "0008"
down_revision = "0007"

log = logging.getLogger("steadychat")

BATCH_MESSAGES = 200
REPORT_SECONDS = 2

COLUMNS = {
    "top_heading": sa.Integer,
    "words": sa.Integer,
    "cumulative_words": sa.BigInteger,
    "corrected_words": sa.Integer,
}
INDEXES = [
    ("headed_in_order", "seq", "top_heading > 0"),
    ("headed_by_level", "top_heading, seq", "top_heading > 0"),
    ("recounted_in_order", "seq", "corrected_words <> 0"),
]
TREE = sa.text(
    "SELECT pk, seq, parent_seq, role FROM steadychat_messages"
    " WHERE conversation = :conversation ORDER BY seq"
)
TEXTS = sa.text("SELECT message, content FROM steadychat_bodies WHERE message IN :keys").bindparams(
    sa.bindparam("keys", expanding=True)
)
COUNTED = sa.text(
    "UPDATE steadychat_messages"
    " SET top_heading = :top, words = :words, cumulative_words = :total WHERE pk = :pk"
)


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    message = sa.ForeignKey("steadychat_messages.pk", ondelete="CASCADE")
    headings = op.create_table(
        "steadychat_headings",
        sa.Column("message", key, message, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("level", sa.Integer, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("words_to_end", sa.Integer, nullable=False),
    )
    for name, kind in COLUMNS.items():
        column = sa.Column(name, kind(), nullable=False, server_default="0")
        op.add_column("steadychat_messages", column)
    fill(op.get_bind(), headings)
    for name, columns, condition in INDEXES:
        op.execute(
            f"CREATE INDEX steadychat_{name}"
            f" ON steadychat_messages (conversation, {columns}) WHERE cut < 1 AND {condition}"
        )


def fill(connection: sa.Connection, headings: sa.Table) -> None:
    done, next_report = 0, time.monotonic() + REPORT_SECONDS
    for conversation in connection.scalars(
        sa.text("SELECT pk FROM steadychat_conversations")
    ).all():
        tree, totals = connection.execute(TREE, {"conversation": conversation}).all(), {0: 0}
        for start in range(0, len(tree), BATCH_MESSAGES):
            batch, counts, rows = tree[start : start + BATCH_MESSAGES], [], []
            stored = connection.execute(TEXTS, {"keys": [row.pk for row in batch]})
            texts = {row.message: row.content for row in stored}
            for pk, seq, parent_seq, role in batch:
                words, top, found = contents(role, texts[pk])
                totals[seq] = totals[parent_seq] + words
                counts.append({"pk": pk, "top": top, "words": words, "total": totals[seq]})
                rows += [{"message": pk, **heading} for heading in found]
            connection.execute(COUNTED, counts)
            if rows:
                connection.execute(sa.insert(headings), rows)
            done += len(batch)
            if time.monotonic() >= next_report:
                log.warning("Upgrading the database: %s messages outlined.", f"{done:,}")
                next_report = time.monotonic() + REPORT_SECONDS
