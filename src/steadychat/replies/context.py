"""The former name of `memory.context`, until its last user has switched."""

from steadychat.memory.context import Budget

__all__ = ["Budget"]
