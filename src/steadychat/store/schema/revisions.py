"""What readers add to stored messages: corrections, marks and feedback."""

import sqlalchemy as sa

from steadychat.store.schema.base import Instant, Key, child_of, metadata

# A row for each message that has changed since it was stored.
amendments = sa.Table(
    "steadychat_amendments",
    metadata,
    sa.Column("message", Key, child_of("steadychat_messages.pk"), primary_key=True),
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), nullable=False),
    # Each change in a conversation takes the next number. This is that of the message's latest.
    sa.Column("number", sa.BigInteger, nullable=False),
    # How many of its `former_texts` Undo can bring back, and how many Redo can.
    sa.Column("corrections", sa.Integer, nullable=False, server_default="0"),
    sa.Column("undone", sa.Integer, nullable=False, server_default="0"),
    # The writer has marked it to be left out of the manuscript.
    sa.Column("left_out", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("rating", sa.Text),
    sa.Column("comment", sa.Text, nullable=False, server_default=""),
    sa.Index("steadychat_amendments_in_order", "conversation", "number"),
)

# The texts that a message has had. One that is `undone` was replaced by Undo, not by a correction.
former_texts = sa.Table(
    "steadychat_former_texts",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("message", Key, child_of("steadychat_messages.pk"), nullable=False),
    sa.Column("undone", sa.Boolean, nullable=False),
    sa.Column("replaced_at", Instant, nullable=False),
    sa.Column("layout", sa.JSON),  # How it lay among the other parts: see `text_parts`.
    sa.Column("content", sa.Text, nullable=False),
    sa.Index("steadychat_former_texts_by_message", "message", "undone", "pk"),
)
