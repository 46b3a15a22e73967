"""A conversation as it stands, for a page that is opening, connecting or polling."""

from collections.abc import Sequence
from dataclasses import dataclass

from steadychat.core.protocol import StateFrame
from steadychat.events import WidgetState
from steadychat.parts_json import StoredChunk
from steadychat.replies.runner import Replies
from steadychat.server.live.bubble import RunningBubble
from steadychat.server.markup import Markup
from steadychat.store import OpenConversation, amendments, cuts, history, running_replies


@dataclass(frozen=True, slots=True)
class Snapshot:
    state: StateFrame
    chunks: Sequence[StoredChunk]
    """Of the running reply."""
    widget_states: Sequence[WidgetState]

    def bubble(self, markup: Markup) -> RunningBubble | None:
        reply_id = self.state["reply"]
        return RunningBubble(reply_id, markup, self.chunks) if reply_id else None


def read(
    conversation: OpenConversation, replies: Replies, shown: RunningBubble | None = None
) -> Snapshot:
    """Leaves out the chunks that are already `shown`."""
    row, tail = conversation.row, conversation.tail()
    reply_id = running_replies.running(conversation)
    state: StateFrame = {
        "type": "state",
        "title": row.title,
        "length": row.length,
        "questions": tail.turn if tail else 0,
        "revision": row.revision,
        "kept": row.kept,
        "amended": amendments.latest(conversation),
        "cut": cuts.unanswered(conversation),
        "reply": reply_id,
        "client_ids": history.latest_client_ids(conversation),
    }
    start = shown.count if shown and shown.id == reply_id else 0
    if reply_id is None:
        return Snapshot(state, [], [])
    chunks = replies.chunks(conversation, start)
    return Snapshot(state, chunks, running_replies.widget_states(conversation))
