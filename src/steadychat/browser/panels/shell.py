"""What surrounds the thread: the title, notices, and as much of the list as every page needs."""

from __future__ import annotations

from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.platform import controls, phone, storage
from steadychat.browser.platform.dom import (
    bridge,
    document,
    find,
    focus,
    is_plain_click,
    listen,
    state,
    t,
    write,
)
from steadychat.core.anchor import WHOLE
from steadychat.core.protocol import ListFrame, StateFrame

NAVIGATION_SECONDS = 10


def start(page: Page) -> None:
    def dismiss(button: Any) -> None:
        focus(page.thread.viewport)
        button.parentElement.hidden = True

    zone = js.Intl.DateTimeFormat().resolvedOptions().timeZone
    elsewhere = zone != state["zone"]  # The page's days and times were written for another zone.
    if elsewhere:
        storage.set_cookie("zone", zone)
        controls.act("refresh-bubbles", None)
    page.channel.on("state", _show_title)
    controls.on({"dismiss": dismiss, "close": lambda button: button.closest("dialog").close()})
    if not state["embedded"]:
        controls.on({"open-keys": lambda _: find("#keys").showModal()})
        Sidebar(page, stale=elsewhere)


def _show_title(frame: StateFrame, _: object) -> None:
    title, heading = frame["title"] or t("untitled"), find("h1")
    document.title = title + " · " + state["site_title"]
    write(heading, title)


class Sidebar:
    """It notices that the list is out of date; `panels.conversations` then fetches it."""

    def __init__(self, page: Page, stale: bool) -> None:
        self._address, self._panel = page.travel.address, find("#sidebar")
        self._version = state["list_version"]
        self._stale = stale
        controls.on({"sidebar": self._toggle})
        listen(find("#conversations"), "click", self._chosen, passive=False)
        listen(find("input", self._panel), "input", lambda _: controls.act("filter-list", None))
        page.channel.on("list", self._changed)
        phone.sheet_toggled.connect(lambda _: self._refresh())

    def _toggle(self, _: object) -> None:
        if js.getComputedStyle(self._panel).getPropertyValue("--docks"):
            closed = document.body.classList.toggle("sidebar-closed")
            storage.set_cookie("sidebar", "closed" if closed else "open")
            self._refresh()
        else:
            self._panel.togglePopover()

    def _changed(self, frame: ListFrame, _: object) -> None:
        self._stale = self._stale or frame["version"] > self._version
        self._version = max(self._version, frame["version"])
        self._refresh()

    def _refresh(self) -> None:
        if self._stale and self._panel.checkVisibility():
            self._stale = False
            controls.act("refresh-list", None)

    def _chosen(self, event: Any) -> None:
        """A link leads to where the reader left that conversation, with its row where it is now."""
        link = event.target.closest("a")
        if not link:
            return
        session_id = link.parentElement.getAttribute("data-session")
        link.search = storage.read(storage.PLACE, session_id)
        y = round(bridge.top(link, WHOLE))
        storage.set_cookie("list", f"{session_id}:{y}", NAVIGATION_SECONDS)
        if self._address and is_plain_click(event):
            event.preventDefault()
            self._address.open(link.href)
