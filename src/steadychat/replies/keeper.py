"""The former name of `replies.heartbeat`, until its last user has switched."""

from steadychat.replies.heartbeat import INTERRUPTED, MISSED_BEATS
from steadychat.replies.heartbeat import beat_until as keep

__all__ = ["INTERRUPTED", "MISSED_BEATS", "keep"]
