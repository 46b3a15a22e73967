"""The former names of `running_replies`, until their last user has switched."""

from steadychat.store.running_replies import StoredChunk as Piece
from steadychat.store.running_replies import assemble, begin, end, heartbeats, running, save, stop
from steadychat.store.running_replies import chunks as pieces

__all__ = ["Piece", "assemble", "begin", "end", "heartbeats", "pieces", "running", "save", "stop"]
