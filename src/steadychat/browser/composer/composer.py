"""The composer: the draft's text, Send and Stop, and the offer to undo a cut."""

from typing import Any

from steadychat.browser.composer.outbox import Outbox
from steadychat.browser.platform import controls
from steadychat.browser.platform.dom import (
    Timer,
    bridge,
    control,
    find,
    focus,
    keep_focus,
    listen,
)
from steadychat.browser.thread.thread import Thread

DOUBLE_CLICK_MS = 500


def fit(field: Any, text: str) -> None:
    """The style sheet sizes a textarea by an unseen copy of enough text to fill it."""
    field.parentElement.setAttribute("data-text", text[:4000])


class Composer:
    def __init__(self, thread: Thread, outbox: Outbox) -> None:
        self.field = find("[data-composer]")
        self._thread, self._outbox, self._draft = thread, outbox, outbox.draft
        self._send, self._stop = control("send"), control("stop")
        self._text = bridge.value(self.field)
        self._shown: object = None
        self._clicked = Timer(lambda: self._enable(self._send, self._stop))
        listen(self.field, "input", self._typed)
        outbox.changed.connect(self._show)
        controls.on(
            {
                "send": self._submit,
                "stop": self._stopped,
                "undo": lambda _: outbox.restore(outbox.sending.undo or ""),
                "dismiss-undo": self._dismiss_undo,
            }
        )
        self._show()

    def _typed(self, _: object) -> None:
        self._text = bridge.value(self.field)
        self._draft.typed(self._text)
        self._outbox.update()

    def _submit(self, pressed: Any) -> None:
        if pressed.matches("button"):
            self._guard(self._stop)
        self._outbox.send(controls.early_text() or self._text)

    def _stopped(self, _: object) -> None:
        self._guard(self._send)
        self._outbox.stop()

    def _guard(self, successor: Any) -> None:
        """Send and Stop take each other's place, and a double tap must not press them both."""
        successor.disabled = True
        self._clicked.start(DOUBLE_CLICK_MS)

    def _enable(self, *buttons: Any) -> None:
        for button in buttons:
            button.disabled = False

    def _dismiss_undo(self, _: object) -> None:
        focus(self._thread.viewport)
        self._outbox.sending.dismiss_undo()
        self._outbox.update()

    def _show(self) -> None:
        sending, text = self._outbox.sending, self._draft.text
        running = sending.reply is not None
        problem = "" if sending.problem_at in self._draft.edits else self._outbox.problem

        def show() -> None:
            if text != self._text:
                self._text = self.field.value = text
            fit(self.field, text)
            keep_focus(self._send if running else self._stop, self.field)
            self._send.hidden, self._stop.hidden = running, not running
            find("#undo").toggleAttribute("hidden", not sending.undo)
            if find("#send-error").textContent != problem:
                find("#send-error").textContent = problem

        if self._shown != (text, running, problem, sending.undo):
            self._shown = text, running, problem, sending.undo
            self._thread.view.hold(show)
