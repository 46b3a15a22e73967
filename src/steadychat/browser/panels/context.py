"""The dialog that shows what the model sees. It drives a catch-up one call at a time."""

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import bridge, control, find, listen, t


def start(page: Page) -> None:
    Context()


class Context(Dialog):
    def __init__(self) -> None:
        super().__init__("context")
        self._bar, self._button = find("progress", self.element), control("catch-up")
        self._calls = 0
        self._catching_up = self._calling = False
        listen(self.element, "close", lambda _: self._set(False))
        controls.on({"open-context": lambda _: self.show(), "catch-up": lambda _: self.toggle()})

    def show(self) -> None:
        super().show()
        api.request("GET", api.url("context", session_id=api.SESSION, view="page"), self._answered)

    def toggle(self) -> None:
        self._bar.max = max(self._calls, 1)
        self._set(not self._catching_up)

    def _set(self, catching_up: bool) -> None:
        self._catching_up = catching_up = catching_up and self._calls > 0
        self._button.textContent = t("pause" if catching_up else "catch_up")
        self._button.hidden, self._bar.hidden = not self._calls, not catching_up
        self._bar.value = self._bar.max - self._calls
        if catching_up and not self._calling:
            self._calling = True
            address = api.url("context/advance", view="page")
            api.request("POST", address, self._advanced, {"session_id": api.SESSION})

    def _advanced(self, response: api.Response) -> None:
        self._calling = False
        self._answered(response)

    def _answered(self, response: api.Response) -> None:
        if self.accepts(response):
            self._calls, seen = response.data["calls"], find(".seen", self.element)
            seen.replaceChildren(bridge.parse(response.markup, "context"))
        self._set(self._catching_up and response.ok)
