"""The reader's jumps. Each is a step that Back undoes."""

from steadychat.browser import phone
from steadychat.browser.address import Address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from steadychat.browser.thread import Thread
    from steadychat.core.window import Window


class Travel:
    def __init__(self, thread: "Thread", questions: "Window") -> None:
        self._thread, self._questions = thread, questions
        self._address = Address(thread)
        thread.listeners.append(self._address)

    def to_message(self, message_id: str) -> None:
        self._depart().jump(message_id)

    def to_question(self, number: int) -> None:
        self._depart().jump_to_question(number)

    def to_reply(self) -> None:
        self._depart().jump_to_reply()

    def to_latest(self) -> None:
        self._depart().latest()

    def to_next(self) -> None:
        number = self._thread.turn_in_view()
        if number < self._questions.length:
            self.to_question(number + 1)
        else:
            self.to_latest()

    def to_previous(self) -> None:
        """Back to the question being read first, and from there to the one before."""
        thread, anchor = self._thread, self._thread.scroller.anchor
        if anchor:
            at_it = anchor.row.matches('[data-role="user"]') and thread.offset_of(anchor.row) > -2
            self.to_question(max(1, thread.turn_in_view() - at_it))

    def _depart(self) -> "Thread":
        phone.close_sheets()
        self._address.leave()
        return self._thread
