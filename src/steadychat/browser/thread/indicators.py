"""What shows the window's state: the viewport's attributes and the two floating buttons."""

from steadychat.browser.platform.dom import control, find, keep_focus, t
from steadychat.browser.thread.thread import Thread


class Indicators:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._shown: object = None
        self._long_reply: str | None = None
        """The id of a running reply that has outgrown the viewport."""
        thread.pane.changed.connect(lambda _: self._show())
        thread.view.moved.connect(self._show)
        self._show()

    def reply_grew(self) -> None:
        bubbles, height = self._thread.bubbles, self._thread.view.scroll.measure.height
        if self._long_reply != bubbles.reply_id and bubbles.reply:
            self._long_reply = bubbles.reply_id if bubbles.reply.offsetHeight > height else None
            self._show()

    def _show(self) -> None:
        thread, window = self._thread, self._thread.window
        following, live, unseen = window.following, window.at_live_edge, window.follow.unseen
        long_reply = bool(self._long_reply) and self._long_reply == thread.bubbles.reply_id
        if self._shown == (following, live, unseen, long_reply):
            return
        self._shown = following, live, unseen, long_reply
        thread.viewport.setAttribute("data-following", str(following).lower())
        thread.viewport.setAttribute("data-at-live-edge", str(live).lower())
        find("#unseen").textContent = t("unseen", unseen) if unseen else ""
        for name, shown in (("latest", not following), ("reply-start", long_reply and live)):
            if not shown:
                keep_focus(control(name), thread.viewport)
            control(name).hidden = not shown
