"""The reader's jumps. Each is a step that Back undoes."""

from steadychat.browser.platform import controls
from steadychat.browser.platform.dom import find, state
from steadychat.browser.thread.address import Address
from steadychat.browser.thread.reading import Reading
from steadychat.browser.thread.thread import Thread
from steadychat.core.anchor import SLIVER
from steadychat.core.place import Place


class Travel:
    def __init__(self, thread: Thread) -> None:
        self.reading = Reading(thread)
        self._thread = thread
        # The embedded page shows only the latest messages, and leaves its host's history alone.
        self.address = None if state["embedded"] else Address(thread, self.reading)
        controls.on({"latest": lambda _: self.to_latest(), "reply-start": self._to_reply})
        if self.address:
            controls.on(
                {
                    "turn": lambda link: self.to(Place(link.getAttribute("data-turn-id"))),
                    "start": lambda _: self.to_question(0),
                    "first-question": lambda _: self.to_question(1),
                    "previous-question": self._to_previous,
                    "go-to": lambda form: self.to_question(int(find("input", form).valueAsNumber)),
                }
            )

    def to(self, place: Place) -> None:
        self._depart().go(place)

    def to_question(self, number: int) -> None:
        self._depart().go_to_question(number)

    def to_latest(self) -> None:
        self._depart().latest()

    def _to_reply(self, _: object) -> None:
        if self._thread.bubbles.reply_id:
            self.to(Place(self._thread.bubbles.reply_id))

    def _to_previous(self, _: object) -> None:
        """Back to the question being read first, and from there to the one before."""
        bubble = self.reading.bubble()
        if bubble:
            item, scroller = self._thread.item_of(bubble), self._thread.scroller
            at_it = bubble.matches('[data-role="user"]') and scroller.y_of(bubble) > -SLIVER
            self.to_question(max(1, (item.turn if item else self.reading.turn()) - at_it))

    def _depart(self) -> Thread:
        if self.address:
            self.address.leave()
        return self._thread
