"""The former names of `search.query`, until their last users have switched."""

from steadychat.store.search.query import MAX_QUERY_CHARACTERS, Query

__all__ = ["MAX_QUERY_CHARACTERS", "Query"]
