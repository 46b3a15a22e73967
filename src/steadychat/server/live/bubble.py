"""A running reply as its readers see it: chunks in, its bubble or patches to it out.

Text that lengthens the last part goes as patches. Any other change sends the bubble again, less
the blocks at its start that the readers already have, and the page touches only what differs.
"""

from collections.abc import Iterable, Sequence
from os.path import commonprefix
from typing import NamedTuple

from markupsafe import Markup as Safe

from steadychat import parts_json
from steadychat.core.protocol import Frame, PatchFrame
from steadychat.events import Caveat, Reasoning, Status, WidgetState
from steadychat.parts import Parts
from steadychat.parts_json import StoredChunk
from steadychat.render import Stream
from steadychat.server.blocks import blocks
from steadychat.server.markup import Markup

NO_PART = -1


class Outgoing(NamedTuple):
    frame: Frame
    markup: object = None


class RunningBubble:
    def __init__(self, reply_id: str, markup: Markup, chunks: Sequence[StoredChunk]) -> None:
        self.id = reply_id
        self.count = 0
        """How many chunks it has taken in."""
        self._markup = markup
        self._parts = Parts()
        self._status = ""
        self._growing, self._stream = NO_PART, Stream()
        """The number of the part that text is being added to."""
        self._sent: list[str] = []
        self._take(chunks)

    def html(self, widget_states: Iterable[WidgetState] = ()) -> str:
        for state in widget_states:
            if state.part < len(self._parts):
                self._parts.apply(state)
        return self._html(self._blocks())

    def whole(self, widget_states: Iterable[WidgetState] = ()) -> Outgoing:
        frame: Frame = {"type": "reply", "id": self.id, "kept": 0}
        return Outgoing(frame, {"bubble": self.html(widget_states)})

    def grow(self, chunks: Sequence[StoredChunk]) -> Outgoing:
        status = self._status
        patches = self._take(chunks)
        if patches is None:
            now = self._blocks()
            kept, self._sent = len(commonprefix([now, self._sent])), now  # noqa: RUF071
            html = self._html(now[kept:])
            return Outgoing({"type": "reply", "id": self.id, "kept": kept}, {"bubble": html})
        frame: PatchFrame = {"type": "patch"}
        if status != self._status:
            frame["status"] = self._status
        return Outgoing(frame, patches)

    def _take(self, chunks: Sequence[StoredChunk]) -> dict[int, object] | None:
        """Returns the patches by part, or None if the bubble has changed in another way."""
        self.count += len(chunks)
        added: list[str] = []
        only_text = True
        for chunk in chunks:
            event = parts_json.decode(chunk)
            if isinstance(event, Status):
                self._status = self._markup.fragments.say(event.text)
                continue
            number = None if isinstance(event, Caveat) else self._parts.apply(event)
            if number is None:
                continue
            self._status = ""
            text = event.text if isinstance(event, Reasoning) else event
            if isinstance(text, str) and number == self._growing:
                added.append(text)
                continue
            only_text = False
            if number == len(self._parts) - 1:  # A new last part, or one that was rewritten.
                self._growing, self._stream = number, Stream()
                added = [getattr(self._parts[number], "text", "")]
        patches = self._stream.feed("".join(added))
        if not only_text:
            return None
        return {self._growing: patches} if patches else {}

    def _blocks(self) -> list[str]:
        def prose(number: int, text: str) -> str:
            growing = number == self._growing
            return self._stream.html() if growing else self._markup.rendered.html(text)

        return list(blocks(self._parts, prose, self._markup.fragments))

    def _html(self, shown: list[str]) -> str:
        return str(
            self._markup.fragments.running_reply(self.id, Safe("".join(shown)), self._status)
        )
