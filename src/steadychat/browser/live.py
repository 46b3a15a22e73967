"""Hands each frame of the live channel to the parts of the page that it concerns."""

from steadychat.browser import api
from steadychat.browser.dom import find, show_title, state, t
from steadychat.core.items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from steadychat.browser.composer import Composer
    from steadychat.browser.editing import Editing
    from steadychat.browser.navigator import Navigator
    from steadychat.browser.thread import Thread

ANNOUNCEMENTS = {"complete": "reply_finished", "stopped": "reply_stopped", "failed": "reply_failed"}


class Live:
    def __init__(
        self,
        thread: "Thread",
        navigator: "Navigator | None",
        composer: "Composer",
        editing: "Editing",
    ) -> None:
        self._thread, self._navigator = thread, navigator
        self._composer, self._editing = composer, editing
        self._reply: str | None = state["reply"]
        self._handlers = {
            "patch": thread.patch_draft,
            "draft": self._draft,
            "message": self._message,
            "state": self._state,
        }

    def frame(self, frame: "Any", markup: "Any") -> None:
        self._handlers[frame["type"]](frame, markup)

    def reconnected(self) -> None:
        self._thread.retry()
        if self._navigator:
            self._navigator.retry()

    def _draft(self, frame: "Any", markup: "Any") -> None:
        find("#announcer").textContent = ""
        self._thread.begin_draft(frame["id"], markup)

    def _message(self, frame: "Any", markup: "Any") -> None:
        item = Item(*frame["items"][0])
        self._thread.arrived(item, frame["revision"], markup)
        if self._navigator and frame["role"] == "user":
            self._navigator.arrived(item, frame["revision"], markup)
        if item.id == self._reply:
            find("#announcer").textContent = t(ANNOUNCEMENTS[frame["status"]])

    def _state(self, frame: "Any", _: object) -> None:
        self._reply = frame["reply"]
        if self._navigator:
            self._navigator.heard(frame)
        self._thread.heard(frame)
        self._editing.heard(frame)
        self._composer.show_running(self._reply is not None)
        show_title(api.SESSION, frame["title"])
