"""A running reply as its readers see it: pieces of text in, patches to their DOM out."""

from collections.abc import Sequence

from steadychat.model import Message
from steadychat.render import Stream
from steadychat.server.markup import Markup
from steadychat.store import drafts
from steadychat.store.drafts import Piece

Frame = dict[str, object]


class Draft:
    def __init__(self, draft_id: str, markup: Markup) -> None:
        self.id = draft_id
        self.pieces: list[Piece] = []
        self._markup = markup
        self._status = ""
        self._has_fold = False
        self._streams = {"answer": Stream(), "reasoning": Stream()}

    def whole(self) -> Frame:
        answer, reasoning = (stream.html() for stream in self._streams.values())
        self._has_fold = bool(reasoning)
        html = self._markup.draft(self.id, answer, reasoning, self._status)
        return {"type": "draft", "id": self.id, "markup": {"draft": html}}

    def grow(self, pieces: Sequence[Piece]) -> Frame:
        self.pieces += pieces
        status = pieces[-1][1] if pieces[-1][0] == "status" else ""
        changed, self._status = status != self._status, status
        if any(kind == "was_reasoning" for kind, _ in pieces):
            self._streams = {name: Stream() for name in self._streams}
            self._feed(drafts.assemble(self.pieces))
            return self.whole()
        frame = self._feed(drafts.assemble(pieces))
        return {**frame, "status": status} if changed else frame

    def finish(self, message: Message) -> list[Frame]:
        """The last patches, if appending can make the stored message of what has been shown."""
        shown = drafts.assemble(self.pieces)
        pairs = list(zip(shown, (message.content, message.reasoning), strict=True))
        if not all(stored.startswith(text) for text, stored in pairs):
            return []
        rest = self._feed([stored[len(text) :] for text, stored in pairs])
        last = {name: stream.finish() for name, stream in self._streams.items()}
        finished: Frame = {"type": "patch", "markup": last, "finished": True}
        return [rest, finished] if self._has_fold or not last["reasoning"] else []

    def _feed(self, texts: Sequence[str]) -> Frame:
        pairs = zip(self._streams.items(), texts, strict=True)
        patches = {name: stream.feed(text) for (name, stream), text in pairs if text}
        if patches.get("reasoning") and not self._has_fold:  # There is nothing to patch it into.
            return self.whole()
        return {"type": "patch", "markup": patches}
