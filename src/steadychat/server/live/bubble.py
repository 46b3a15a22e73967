"""A running reply as its readers see it: chunks in, its bubble or patches to it out."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup as Safe

from steadychat.core.protocol import Frame, PatchFrame
from steadychat.render import Stream
from steadychat.server.markup import Markup
from steadychat.store import running_replies
from steadychat.store.running_replies import StoredChunk

ANSWER, REASONING = "1", "0"


class Outgoing(NamedTuple):
    frame: Frame
    markup: object = None


class RunningBubble:
    def __init__(self, reply_id: str, markup: Markup, chunks: Sequence[StoredChunk]) -> None:
        self.id = reply_id
        self.chunks: list[StoredChunk] = []
        self._markup = markup
        self._status = ""
        self._has_fold = False
        self._streams = {ANSWER: Stream(), REASONING: Stream()}
        if chunks:
            self.grow(chunks)

    def html(self) -> str:
        answer, reasoning = (Safe(stream.html()) for stream in self._streams.values())
        self._has_fold = bool(reasoning)
        return str(self._markup.fragments.running_reply(self.id, answer, reasoning, self._status))

    def whole(self) -> Outgoing:
        return Outgoing({"type": "reply", "id": self.id}, {"bubble": self.html()})

    def grow(self, chunks: Sequence[StoredChunk]) -> Outgoing:
        self.chunks += chunks
        frame: PatchFrame = {"type": "patch"}
        status = chunks[-1][1] if chunks[-1][0] == "status" else ""
        if status != self._status:
            frame["status"] = self._status = status
        restarted = any(kind == "was_reasoning" for kind, _ in chunks)
        if restarted:
            self._streams = {name: Stream() for name in self._streams}
        texts = running_replies.assemble(self.chunks if restarted else chunks)
        pairs = zip(self._streams.items(), texts, strict=True)
        patches = {name: stream.feed(text) for (name, stream), text in pairs if text}
        if restarted or (REASONING in patches and not self._has_fold):
            return self.whole()
        return Outgoing(frame, patches)
