"""Keeps the thread in step with the live channel. A reply's text never passes through Python."""

from typing import Any

from steadychat.browser.platform.channel import Channel
from steadychat.browser.platform.dom import announce, bridge, find, state, t
from steadychat.browser.thread.indicators import Indicators
from steadychat.browser.thread.thread import Thread
from steadychat.core.items import Item
from steadychat.core.protocol import MessageFrame, PatchFrame, ReplyFrame, StateFrame

ANNOUNCEMENTS = {"complete": "reply_finished", "stopped": "reply_stopped", "failed": "reply_failed"}


class Live:
    def __init__(self, thread: Thread, channel: Channel) -> None:
        self._thread, self._window, self._bubbles = thread, thread.window, thread.bubbles
        self._running = state["conversation"]["reply"]
        self._indicators = Indicators(thread)
        channel.on("state", self._state)
        channel.on("message", self._message)
        channel.on("reply", self._reply)
        channel.on("patch", self._patch)
        channel.reconnected.connect(thread.pane.retry)
        thread.pane.changing.connect(self._place_reply)

    def _state(self, frame: StateFrame, _: object) -> None:
        pane, self._running = self._thread.pane, frame["reply"]
        self._thread.viewport.toggleAttribute("data-replying", bool(self._running))
        revision, length, kept = frame["revision"], frame["length"], frame["kept"]
        if self._running and revision > self._window.revision:
            self._bubbles.reopened = self._running
            pane.update(self._window.reopened(self._running))
            self._bubbles.reopened = None
        pane.update(self._window.server_state(revision, length, kept, pane.near(0)))

    def _message(self, frame: MessageFrame, markup: Any) -> None:
        item, thread = Item(*frame["item"]), self._thread
        watched = item.id == self._bubbles.reply_id
        change = self._window.arrived(item, frame["revision"], thread.held(), watched)
        thread.pane.update(change, markup)
        if item.id == self._running:
            announce(t(ANNOUNCEMENTS[frame["status"]]))

    def _reply(self, frame: ReplyFrame, markup: Any) -> None:
        def show() -> None:
            self._bubbles.set_reply(frame["id"], markup, frame["kept"])
            self._place_reply()

        self._thread.view.hold(show)
        self._indicators.reply_grew()
        waiting = self._bubbles.reply and find('[data-state="needs_approval"]', self._bubbles.reply)
        announce(t("approval_waiting") if waiting else "")

    def _patch(self, frame: PatchFrame, markup: Any) -> None:
        reply = self._bubbles.reply
        if reply:
            bridge.patch(reply, markup)
            if "status" in frame:
                find(":scope > footer", reply).textContent = frame["status"]
            self._thread.view.settle(streamed=True)
            self._indicators.reply_grew()

    def _place_reply(self) -> None:
        # An ended reply stays until its message is here, or the text would vanish for a moment.
        if self._bubbles.reply_id != self._running and self._window.up_to_date:
            self._bubbles.drop_reply()
        # A page of history can bring the stored reply before the channel has told of its end.
        stored = self._window.find(self._bubbles.reply_id or "")
        self._bubbles.show_reply(self._window.at_live_edge and not stored)
