"""The dialog that lists the passages that a reply was given. Each is a link to its place."""

from typing import Any

from steadychat.browser.page import Page
from steadychat.browser.panels.dialog import Dialog
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import bridge, find
from steadychat.browser.thread.bubbles import id_of


def start(page: Page) -> None:
    Recalled()


class Recalled(Dialog):
    def __init__(self) -> None:
        super().__init__("recalled")
        self._list = find(".seen", self.element)
        self._reply_id = ""
        controls.on({"open-recalled": self._open})

    def _open(self, button: Any) -> None:
        self._reply_id = reply_id = id_of(button)

        def answered(response: api.Response) -> None:
            if reply_id == self._reply_id and self.accepts(response):
                self._list.replaceChildren(bridge.parse(response.markup, "passages"))

        self._list.replaceChildren()
        self.show()
        api.get("recalled", answered, message_id=reply_id, view="page")
