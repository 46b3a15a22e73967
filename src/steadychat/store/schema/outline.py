"""The headings in replies, and the counts of words between them."""

import sqlalchemy as sa

from steadychat.store.schema.base import Key, child_of, metadata
from steadychat.store.schema.tree import messages

headings = sa.Table(
    "steadychat_headings",
    metadata,
    sa.Column("message", Key, child_of("steadychat_messages.pk"), primary_key=True),
    # Its place among the message's headings, from 0.
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("level", sa.Integer, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    # From its first word to the message's last.
    sa.Column("words_to_end", sa.Integer, nullable=False),
)

# These are columns of `messages`, so that their indexes follow every cut by themselves.
for column in [
    # The level of its highest heading, or 0.
    sa.Column("top_heading", sa.Integer, nullable=False, server_default="0"),
    # Its words as it was first written, if it is a reply.
    sa.Column("words", sa.Integer, nullable=False, server_default="0"),
    # The sum of `words` up to this message's end.
    sa.Column("cumulative_words", sa.BigInteger, nullable=False, server_default="0"),
    # How many it has gained since. Kept apart, so that a correction rewrites no later row.
    sa.Column("corrected_words", sa.Integer, nullable=False, server_default="0"),
]:
    messages.append_column(column)

# Literal, because a partial index serves only queries that repeat its condition. With "cut = 0",
# SQLite would prefer the index of all messages, and walk it.
IS_LIVE_WITH_HEADINGS = sa.text("cut < 1 AND top_heading > 0")
IS_LIVE_AND_RECOUNTED = sa.text("cut < 1 AND corrected_words <> 0")

for name, columns, condition in [
    ("steadychat_headed_in_order", ["seq"], IS_LIVE_WITH_HEADINGS),
    ("steadychat_headed_by_level", ["top_heading", "seq"], IS_LIVE_WITH_HEADINGS),
    ("steadychat_recounted_in_order", ["seq"], IS_LIVE_AND_RECOUNTED),
]:
    sa.Index(
        name,
        *messages.c[("conversation", *columns)],
        sqlite_where=condition,
        postgresql_where=condition,
    )
