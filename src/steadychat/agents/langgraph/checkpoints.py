"""Where a graph's state is kept, so that it follows the conversation's edits.

A run has a checkpointer of its own, in memory. While it waits for an approval, its checkpoints lie
in our store. When it ends, they go to the graph's checkpointer, if there is one, in a thread named
for the question; the next question starts from that state, with our messages.
"""

import asyncio
from base64 import b64decode, b64encode
from collections import defaultdict
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver

from steadychat import Turn


class Checkpoints:
    def __init__(self, graph: Any, turn: Turn) -> None:
        self._original = graph
        self._lasting = isinstance(graph.checkpointer, BaseCheckpointSaver)
        self._saver = InMemorySaver(serde=graph.checkpointer.serde if self._lasting else None)
        questions = [message.id for message in turn.history if message.role == "user"]
        self._threads = [f"{turn.session_id}:{question}" for question in questions]
        self._continues = bool(turn.reply)
        self.graph = graph.copy({"checkpointer": self._saver})

    def dump(self) -> list[str]:
        kind, data = self._saver.serde.dumps_typed([list(saved) for saved in self._all()])
        return [kind, b64encode(data).decode()]

    def load(self, dumped: list[str]) -> None:
        kind, data = dumped
        for fields in self._saver.serde.loads_typed((kind, b64decode(data))):
            _put(self._saver, CheckpointTuple(*fields), {})

    async def earlier_state(self) -> dict[str, Any]:
        if not self._lasting:
            return {}
        # A reply that was stopped or failed kept nothing, so the one before it counts.
        for thread in reversed(self._threads if self._continues else self._threads[:-1]):
            config = {"configurable": {"thread_id": thread}}
            # Some checkpointers are sync only, and the async ones take sync calls from a thread.
            if values := (await asyncio.to_thread(self._original.get_state, config)).values:
                return {name: values[name] for name in values.keys() - {"structured_response"}}
        return {}

    async def keep_state(self) -> None:
        if self._lasting:
            for saved in self._all():
                thread = {"thread_id": self._threads[-1]}
                await asyncio.to_thread(_put, self._original.checkpointer, saved, thread)

    def _all(self) -> list[CheckpointTuple]:
        return list(self._saver.list(None))[::-1]


def _put(saver: BaseCheckpointSaver[Any], saved: CheckpointTuple, moved: dict[str, str]) -> None:
    parent = saved.parent_config["configurable"]["checkpoint_id"] if saved.parent_config else None
    place = {**saved.config["configurable"], "checkpoint_id": parent, **moved}
    versions = saved.checkpoint["channel_versions"]
    config = saver.put({"configurable": place}, saved.checkpoint, saved.metadata, versions)
    writes = defaultdict(list)
    for task, channel, value in saved.pending_writes or ():
        writes[task].append((channel, value))
    for task, written in writes.items():
        saver.put_writes(config, written, task)
