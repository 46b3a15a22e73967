"""The actions in a message's footer and in the menu that all messages share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import bridge, control, find, find_all, focus, notify, t
from steadychat.browser.revising.corrector import Corrector
from steadychat.browser.revising.refresher import Refresher
from steadychat.browser.thread.bubbles import id_of

MARGIN = 8


def start(page: Page) -> None:
    refresher = Refresher(page.thread)
    Corrector(page, refresher)
    Actions(page, refresher)


class Actions:
    def __init__(self, page: Page, refresher: Refresher) -> None:
        self._page, self._refresher = page, refresher
        find("main").append(find("#message-popovers").content)
        self._menu, self._comment = find("#message-menu"), find("#comment")
        self._opener: Any = None
        """The button that the menu belongs to."""
        self._opener_y = 0.0
        self._rated = "", ""
        """The message and the rating that the comment belongs to."""
        self._forking = False
        page.thread.view.moved.connect(self._scrolled)
        controls.on(
            {
                "refresh-changed": refresher.on_amended,
                "refresh-bubbles": lambda _: refresher.refresh_all(),
                "more": self._toggle_menu,
                "choose": self._choose,
                "undo-correction": lambda inside: self._change("POST", inside, "/undo"),
                "redo-correction": lambda inside: self._change("POST", inside, "/redo"),
                "leave-out": lambda inside: self._change("PATCH", inside, left_out=True),
                "put-back": lambda inside: self._change("PATCH", inside, left_out=False),
                "rate": self._rate,
                "comment": self._reopen_comment,
                "send-comment": self._send_comment,
                "continue": self._continue,
                "fork": self._fork,
            }
        )

    def _toggle_menu(self, button: Any) -> None:
        if self._menu.matches(":popover-open") and button.isSameNode(self._opener):
            self._menu.hidePopover()
            return
        self._opener, self._opener_y = button, self._page.thread.scroller.y_of(button)
        for item in find_all("button", self._menu):
            item.hidden = item.value not in button.value.split()
        _show_beside(self._menu, button)
        focus(find("button:not([hidden])", self._menu))

    def _scrolled(self) -> None:
        """A scroll from before the menu opened may be reported after, and must not close it."""
        if self._menu.matches(":popover-open"):
            drift = abs(self._page.thread.scroller.y_of(self._opener) - self._opener_y)
            self._menu.togglePopover(drift < MARGIN)

    def _choose(self, item: Any) -> None:
        self._menu.togglePopover(False)
        if self._opener.isConnected:
            focus(self._opener)
            controls.act(item.value, self._opener)

    def _change(self, method: str, inside: Any, path: str = "", **fields: object) -> None:
        fields["session_id"] = api.SESSION
        address = api.url("messages/" + id_of(inside) + path, view="page")
        api.request(method, address, self._then(lambda _: self._refresher.refresh()), fields)

    def _then(self, work: Callable[[Any], object]) -> Callable[[api.Response], object]:
        return lambda response: work(response.data) if response.ok else notify(response.problem)

    def _rate(self, button: Any) -> None:
        """The thumb is stored at once. A comment may follow."""
        message_id = id_of(button)
        rating = None if button.getAttribute("aria-pressed") == "true" else button.value

        def stored(message: Any) -> None:
            self._refresher.refresh()
            self._offer_comment(button, message)

        api.post("feedback", self._then(stored), message_id=message_id, rating=rating)

    def _reopen_comment(self, button: Any) -> None:
        def fetched(page: Any) -> None:
            self._offer_comment(button, page["items"][0])
            focus(find("textarea", self._comment))

        api.get("history", self._then(fetched), around=id_of(button), limit=1)

    def _offer_comment(self, button: Any, message: Any) -> None:
        if not (message["rating"] and button.isConnected):
            self._comment.togglePopover(False)
            return
        if message["id"] != self._rated[0]:  # Otherwise it has what was typed and not sent.
            find("textarea", self._comment).value = message["comment"]
        self._rated = message["id"], message["rating"]
        find("[role=alert]", self._comment).textContent = ""
        _show_beside(self._comment, button)
        on_touch = js.matchMedia("(pointer: coarse)").matches  # There, a keyboard would pop up.
        focus(find("[popovertarget]" if on_touch else "textarea", self._comment))

    def _send_comment(self, form: Any) -> None:
        def answered(response: api.Response) -> None:
            find("[role=alert]", form).textContent = "" if response.ok else response.problem
            form.togglePopover(not response.ok)

        (message_id, rating), comment = self._rated, bridge.value(find("textarea", form))
        api.post("feedback", answered, message_id=message_id, rating=rating, comment=comment)

    def _continue(self, button: Any) -> None:
        wrote = self._then(lambda _: self._page.channel.wrote())
        api.post("continue", wrote, message_id=id_of(button))

    def _fork(self, button: Any) -> None:
        def answered(response: api.Response) -> None:
            self._forking = False
            if response.ok:
                controls.act("dismiss", control("dismiss"))
                js.location.assign("../c/" + response.data["id"])
            else:
                notify(response.problem)

        if not self._forking:
            self._forking = True
            notify(t("forking"))
            api.post("fork", answered, message_id=id_of(button))


def _show_beside(popover: Any, button: Any) -> None:
    """Below the button if there is room, and otherwise above it."""
    popover.togglePopover(True)
    box, width, height = button.getBoundingClientRect(), popover.offsetWidth, popover.offsetHeight
    top = box.bottom if box.bottom + height + MARGIN <= js.innerHeight else box.top - height
    left = min(box.left, js.innerWidth - width - MARGIN)
    popover.style.top, popover.style.left = f"{max(MARGIN, top)}px", f"{max(MARGIN, left)}px"
