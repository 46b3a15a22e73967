"""The former name of `replies.summariser`, until its last user has switched."""

from steadychat.replies.summariser import Summariser

__all__ = ["Summariser"]
