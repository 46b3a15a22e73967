"""Builds the page's parts, and connects them."""

from typing import Any

from steadychat.browser.composer.composer import Composer
from steadychat.browser.composer.outbox import Outbox
from steadychat.browser.features import Features
from steadychat.browser.page import Page
from steadychat.browser.panels import shell
from steadychat.browser.panels.navigator import Navigator
from steadychat.browser.platform import controls, phone, storage
from steadychat.browser.platform.channel import Channel
from steadychat.browser.platform.dom import bridge, document, find, focus, listen, notify, state, t
from steadychat.browser.thread.copying import Copying
from steadychat.browser.thread.feed import Feed
from steadychat.browser.thread.images import show_image
from steadychat.browser.thread.live import Live
from steadychat.browser.thread.thread import Thread
from steadychat.browser.thread.travel import Travel


def start(extension: Any) -> None:
    """`extension` is the module that runs the team's, if they have one."""
    channel, thread = Channel(), Thread()
    Live(thread, channel)
    travel = Travel(thread)
    outbox = Outbox(thread, channel, bridge.value(find("[data-composer]")))
    page = Page(channel, thread, travel, outbox)
    Composer(thread, outbox)
    Feed(thread)
    Copying(travel.reading)
    features = Features(page)
    navigator = None if state["embedded"] else Navigator(page)
    shell.start(page)
    phone.adapt()
    if extension:
        extension.start(page)

    def retry(button: Any) -> None:
        if button.closest("article"):
            controls.act("regenerate", button)
        else:
            (navigator if navigator and button.closest("nav") else thread).pane.retry()

    def amended(frame: Any, _: object) -> None:
        if frame["amended"] > state["conversation"]["amended"]:
            controls.act("refresh-changed", frame["amended"])

    def selected(_: object) -> None:
        if not document.getSelection().isCollapsed:
            controls.act("selection", None)

    if not state["embedded"]:
        listen(document, "selectionchange", selected)
        selected(None)
    controls.on({"retry": retry, "show-image": show_image})
    channel.on("state", amended)
    channel.open()
    if storage.read(storage.CORRECTIONS, state["session_id"]) and not state["embedded"]:
        controls.act("resume-corrections", None)
    if storage.read(storage.IMPORTING, "") and not state["embedded"]:
        features.start("panels.importing")  # An earlier page began an import.
    if travel.address and travel.address.search:
        features.start("panels.matches")
    if state["missed"]:
        notify(t("message_gone"))
    elif state["opening"] and document.activeElement.matches("body"):
        focus(thread.bubbles.row(state["opening"]["message_id"]))
    controls.start()
    thread.viewport.setAttribute("data-ready", state["runtime"])
