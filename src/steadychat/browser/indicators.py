"""What shows the window's state: the viewport's attributes and the two floating buttons."""

from steadychat.browser.dom import control, find, keep_focus, t

TYPE_CHECKING = False
if TYPE_CHECKING:
    from steadychat.core.window import Window


class Indicators:
    def __init__(self) -> None:
        self._shown: object = None

    def show(self, window: "Window", long_reply: bool) -> None:
        following, live, unseen = window.following, window.at_live_edge, window.follow.unseen
        if self._shown == (following, live, unseen, long_reply):
            return
        self._shown = following, live, unseen, long_reply
        viewport = find("[data-chat-viewport]")
        viewport.setAttribute("data-following", str(following).lower())
        viewport.setAttribute("data-at-live-edge", str(live).lower())
        find("#unseen").textContent = t("unseen", unseen) if unseen else ""
        for name, shown in (("latest", not following), ("reply-start", long_reply and live)):
            if not shown:
                keep_focus(control(name), viewport)
            control(name).hidden = not shown
