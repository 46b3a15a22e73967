"""The tables. A change to any needs a migration in `migrations/versions`."""

from steadychat.store.schema import files, memory, outline, revisions
from steadychat.store.schema.base import EPOCH, MICROSECOND, metadata
from steadychat.store.schema.tree import (
    IS_LIVE_QUESTION,
    IS_SET_ASIDE,
    IS_VISIBLE,
    LIVE,
    OPENS_A_CUT,
    bodies,
    conversations,
    list_versions,
    messages,
    reader_events,
    reply_chunks,
    running_replies,
    summaries,
    version,
    whole_steps,
)

__all__ = [
    "EPOCH",
    "IS_LIVE_QUESTION",
    "IS_SET_ASIDE",
    "IS_VISIBLE",
    "LIVE",
    "MICROSECOND",
    "OPENS_A_CUT",
    "bodies",
    "conversations",
    "files",
    "list_versions",
    "memory",
    "messages",
    "metadata",
    "outline",
    "reader_events",
    "reply_chunks",
    "revisions",
    "running_replies",
    "summaries",
    "version",
    "whole_steps",
]
