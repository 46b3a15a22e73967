"""What the model is reminded of: notes, pins and passages."""

import sqlalchemy as sa

from steadychat.store.schema.base import Key, child_of, metadata
from steadychat.store.schema.tree import messages

notes = sa.Table(
    "steadychat_notes",
    metadata,
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)

pins = sa.Table(
    "steadychat_pins",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), nullable=False),
    sa.Column("message", Key, child_of("steadychat_messages.pk"), nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    # Its place in the message, as an address spells it, or "".
    sa.Column("at", sa.Text, nullable=False),
    # How far the text differed from the message when it was pinned, as shown text does from its
    # Markdown. It is `gone` while a correction makes that more.
    sa.Column("difference", sa.Integer, nullable=False),
    sa.Column("gone", sa.Boolean, nullable=False),
    sa.Index("steadychat_pins_by_conversation", "conversation"),
    sa.Index("steadychat_pins_by_message", "message"),
)

# What a correction takes out of, and adds to, the summaries that were written before it.
errata = sa.Table(
    "steadychat_errata",
    metadata,
    sa.Column("pk", Key, primary_key=True),
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), nullable=False),
    sa.Column("message", Key, child_of("steadychat_messages.pk"), nullable=False),
    sa.Column("last_summary", Key, nullable=False),
    sa.Column("change", sa.JSON, nullable=False),
    sa.Index("steadychat_errata_by_summary", "conversation", "last_summary"),
    sa.Index("steadychat_errata_by_message", "message"),
)

# While the summary catches up: the step that is sent as long as `message` is the first after it.
held_summaries = sa.Table(
    "steadychat_held_summaries",
    metadata,
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), primary_key=True),
    sa.Column("message", Key, nullable=False),
    sa.Column("summary", Key, nullable=False),
)

# The passages that a reply was given. `reply` is the id that its message has, or will have.
recalled = sa.Table(
    "steadychat_recalled",
    metadata,
    sa.Column("reply", sa.Text, primary_key=True),
    sa.Column("conversation", Key, child_of("steadychat_conversations.pk"), nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("links", sa.JSON, nullable=False),
    sa.Index("steadychat_recalled_by_conversation", "conversation"),
)

_NUMBER = sa.select(recalled.c.number).where(recalled.c.reply == messages.c.id).scalar_subquery()
RECALLED_COUNT = sa.func.coalesce(_NUMBER, 0).label("recalled")
"""How many passages a reply was given, as a column of a query on `messages`."""
