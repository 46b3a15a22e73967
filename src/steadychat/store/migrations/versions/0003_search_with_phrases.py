"""Indexes every message again: the index now keeps the order of words, and folds more."""

import itertools
import logging
import time

import sqlalchemy as sa
from alembic import op

from steadychat.store.search import index

revision = "0003"
down_revision = "0002"

log = logging.getLogger("steadychat")

BATCH_MESSAGES = 1000
BATCH_CHARACTERS = 4_000_000
REPORT_SECONDS = 2

SIZES = sa.text(
    "SELECT pk, characters FROM steadychat_messages WHERE pk > :done ORDER BY pk LIMIT :n"
)
TEXTS = sa.text(
    "SELECT c.owner, m.conversation, m.pk, b.content FROM steadychat_messages m"
    " JOIN steadychat_bodies b ON b.message = m.pk"
    " JOIN steadychat_conversations c ON c.pk = m.conversation"
    " WHERE m.pk > :done AND m.pk <= :last AND b.message > :done AND b.message <= :last"
    " ORDER BY m.pk"
)


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        op.execute("DROP TRIGGER search_follows_messages")
    op.drop_table("search")
    index.create(connection)
    total = connection.scalar(sa.text("SELECT count(*) FROM steadychat_messages"))
    done, count, next_report = 0, 0, 0.0
    while sizes := connection.execute(SIZES, {"done": done, "n": BATCH_MESSAGES}).all():
        if time.monotonic() >= next_report:
            report(count, total)
            next_report = time.monotonic() + REPORT_SECONDS
        so_far = itertools.accumulate(size for _, size in sizes)
        fitting = max(1, sum(characters <= BATCH_CHARACTERS for characters in so_far))
        last = sizes[fitting - 1].pk
        rows = connection.execute(TEXTS, {"done": done, "last": last}).all()
        for (owner, conversation), run in itertools.groupby(rows, lambda row: row[:2]):
            index.add(connection, owner, conversation, ((row.pk, row.content) for row in run))
        done, count = last, count + fitting
    report(count, total)


def report(count: int, total: int) -> None:
    # A warning, since Python shows nothing less to a program that has not set up logging.
    log.warning("Upgrading the database: %s of %s messages indexed.", f"{count:,}", f"{total:,}")
