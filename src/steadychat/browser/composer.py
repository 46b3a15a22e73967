"""The composer. Text leaves it only once the server has it."""

import js

from steadychat.browser import api, remembered
from steadychat.browser.dom import bridge, control, find, keep_focus, listen, notify, state, t

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from steadychat.browser.channel import Channel
    from steadychat.browser.extension import BeforeSend
    from steadychat.browser.thread import Thread


def fit(field: "Any", text: str) -> None:
    """The style sheet sizes a textarea by an unseen copy of enough text to fill it."""
    field.parentElement.setAttribute("data-text", text[:4000])


class Composer:
    def __init__(self, thread: "Thread", channel: "Channel", before_send: "BeforeSend") -> None:
        self.field = find("[data-composer]")
        self._thread, self._channel, self._before_send = thread, channel, before_send
        self._error = find("#send-error")
        self._running = state["reply"] is not None
        self._sending = False
        self._attempt = "", ""
        listen(self.field, "input", lambda _: self._changed())
        saved = remembered.read(remembered.UNSENT, api.SESSION)
        if saved and saved not in self.text:
            self.recover(saved)
        self._changed()

    @property
    def text(self) -> str:
        return str(bridge.value(self.field))

    def recover(self, text: str) -> None:
        """Puts text that has nowhere else to be in front of whatever is being written."""
        self._set(text + "\n\n" + self.text if self.text else text)

    def show_running(self, running: bool) -> None:
        if running != self._running:
            self._running = running
            keep_focus(control("send" if running else "stop"), self.field)
            control("send").hidden, control("stop").hidden = running, not running
            if self._error.textContent == t("reply_running"):
                self._error.textContent = ""

    def submit(self, text: str) -> None:
        if self._sending or not text.strip():
            return
        if self._running and self._channel.connected:
            self._error.textContent = t("reply_running")
            return

        def finished(sent: bool) -> None:
            if sent:  # The reader may have typed on.
                find("#undo").hidden = True
                self._set(self.text.replace(text, "", 1))

        self._before_send(text, lambda content: self.send(content, finished))

    def send(self, content: str, finished: "Callable[[bool], None]", refresh: bool = False) -> None:
        """Goes to the latest message, then sends."""
        # Sending the same text again reuses its id, in case only the answer was lost.
        if self._attempt[0] != content or refresh:
            self._attempt = content, str(js.Math.random())[2:] + str(js.Math.random())[2:]
        client_id = self._attempt[1]
        self._sending, self._error.textContent = True, ""

        def answered(response: "api.Response") -> None:
            self._sending = False
            if not response.ok:
                self._error.textContent = t("not_sent", response.problem)
            else:
                self._attempt = "", ""
                if not self._channel.connected:
                    self._thread.window.grew(response.data["position"])
                    self._thread.update()
            finished(response.ok)

        def at_latest(there: bool) -> None:
            if there:
                api.post("messages", answered, content=content, client_id=client_id)
            else:
                answered(api.Response(0, "{}", None))

        self._thread.latest(at_latest, refresh)

    def stop(self) -> None:
        api.post("stop", lambda response: None if response.ok else notify(response.problem))

    def _set(self, text: str) -> None:
        self.field.value = text
        self._changed()

    def _changed(self) -> None:
        text = self.text
        self._thread.scroller.hold(lambda: fit(self.field, text))
        remembered.write(remembered.UNSENT, api.SESSION, text)
