"""The composer: the draft's text, Send and Stop, the model, starters, and the offer to undo."""

from typing import Any

import js

from steadychat.browser.composer.outbox import Outbox
from steadychat.browser.composer.picking import Picking
from steadychat.browser.platform import controls, storage
from steadychat.browser.platform.dom import (
    Timer,
    bridge,
    control,
    find,
    focus,
    keep_focus,
    listen,
    write,
)
from steadychat.browser.thread.thread import Thread
from steadychat.core.sending import UPLOADING

DOUBLE_CLICK_MS = 500
MODEL = "model"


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
        self.field.oninput = None  # The bridge kept the text in the history entry until now.
        if js.history.state:
            bridge.attempt(js.history, "replaceState", None, "")
        outbox.changed.connect(self._show)
        controls.on(
            {
                "send": self._submit,
                "starter": self._start_with,
                "stop": self._stopped,
                "undo": lambda _: outbox.restore(outbox.sending.undo or ""),
                "dismiss-undo": self._dismiss_undo,
            }
        )
        if find("[data-model]"):
            self._offer_models(find("[data-model]"))
        if find("[data-attach]"):
            Picking(thread, outbox)
        else:  # Uploads have been turned off since this draft was written.
            self._draft.files = []
        self._show()

    def _offer_models(self, picker: Any) -> None:
        def chosen(_: object) -> None:
            self._outbox.model = picker.value
            storage.write(MODEL, "", picker.value)

        listen(picker, "change", chosen)
        if picker.selectedIndex:  # Chosen before Python ran.
            chosen(None)
        else:
            picker.value = storage.read(MODEL, "")
            picker.selectedIndex = max(picker.selectedIndex, 0)  # That model may be gone.
            self._outbox.model = picker.value

    def _start_with(self, starter: Any) -> None:
        self._outbox.send(starter.value)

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
            starters = find(".starters")
            if starters:
                if not sending.is_empty:
                    keep_focus(starters, self.field)
                starters.hidden = not sending.is_empty
            find("#send-error").classList.toggle("quiet", sending.problem == UPLOADING)
            find("#undo").toggleAttribute("hidden", not sending.undo)
            write(find("#send-error"), problem)

        shown = text, running, problem, sending.undo, sending.is_empty
        if self._shown != shown:
            self._shown = shown
            self._thread.view.hold(show)
