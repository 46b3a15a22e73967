"""Builds the page's parts, and routes clicks, keys and the live channel's frames to them."""

import js

from steadychat.browser import api, keyboard
from steadychat.browser.address import Address
from steadychat.browser.bubble_actions import Copier, show_image
from steadychat.browser.channel import Channel
from steadychat.browser.composer import Composer
from steadychat.browser.context import Context
from steadychat.browser.dom import bridge, document, find, focus, listen, notify, state, t
from steadychat.browser.editing import Editing
from steadychat.browser.extension import Extension
from steadychat.browser.importing import Importing
from steadychat.browser.navigator import Marker, Navigator
from steadychat.browser.search import Search
from steadychat.browser.sidebar import Sidebar, show_title
from steadychat.browser.thread import Thread
from steadychat.core import keys
from steadychat.core.items import NEWER, OLDER, Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ANNOUNCEMENTS = {"complete": "reply_finished", "stopped": "reply_stopped", "failed": "reply_failed"}


class App:
    def __init__(self, module: "Any") -> None:
        self.thread = thread = Thread()
        self.channel = Channel(self._frame, self._reconnected)
        extension, copier = Extension(module, thread), Copier()
        self.composer = composer = Composer(thread, self.channel, extension.before_send)
        self.editing = editing = Editing(thread, composer, extension.before_send)
        self.address = Address(thread)
        self.navigator: Navigator | None = None
        self.marker: Marker | None = None
        thread.listeners.append(editing)
        self._reply: str | None = state["reply"]
        self._draft_then = ""
        """The composer's text at the time of an event that waited for Python."""
        self._actions: dict[str, Callable[[Any], object]] = {
            "send": lambda _: composer.submit(self._draft_then or composer.text),
            "stop": lambda _: composer.stop(),
            "latest": lambda _: self._go(thread.latest),
            "reply-start": lambda _: self._go(thread.jump_to_reply),
            "retry": self._retry,
            "edit": editing.edit,
            "regenerate": editing.regenerate,
            "resend": editing.submit,
            "cancel-edit": editing.cancel,
            "undo": lambda _: editing.undo(),
            "version": editing.switch_version,
            "copy": copier.message,
            "copy-link": copier.link,
            "copy-code": copier.code,
            "show-image": show_image,
            "extension": extension.act,
            "dismiss": self._dismiss,
        }
        if not state["embedded"]:
            self._add_panels()
        if module:
            extension.attach()
        self._listen()

    def _add_panels(self) -> None:
        thread = self.thread
        self.navigator = navigator = Navigator()
        self.marker = Marker(thread, navigator)
        thread.listeners += [self.address, self.marker]
        sidebar, search, context = Sidebar(), Search(), Context()
        importing = Importing(sidebar.load)
        self._actions.update(
            {
                "earlier-turns": lambda _: navigator.load(OLDER),
                "later-turns": lambda _: navigator.load(NEWER),
                "first-question": lambda _: self._go_to_question(1),
                "go-to": lambda form: self._go_to_question(int(find("input", form).valueAsNumber)),
                "sidebar": lambda _: sidebar.toggle(),
                "new": lambda _: sidebar.new(),
                "more-conversations": sidebar.load,
                "manage": sidebar.manage,
                "rename": sidebar.rename,
                "delete": lambda _: sidebar.delete(),
                "open-search": lambda _: search.show(),
                "search": lambda _: search.ask(open_first=True),
                "more-hits": search.ask,
                "open-import": lambda _: importing.show(),
                "open-context": lambda _: context.show(),
                "catch-up": lambda _: context.toggle(),
                "close": lambda button: button.closest("dialog").close(),
            }
        )

    def _listen(self) -> None:
        handlers = {"click": self._clicked, "submit": self._submitted, "keydown": self._pressed}
        for kind, handler in handlers.items():
            listen(document, kind, handler, passive=False)
        listen(js.visualViewport, "resize", self._fit_above_keyboard)
        if state["missed"]:
            notify(t("message_gone"))
        elif state["opens_at"] and document.activeElement.matches("body"):
            focus(self.thread.row(state["opens_at"]))
        bridge.settle(False)
        while bridge.early.length:
            event, self._draft_then = bridge.early.shift()
            handlers[event.type](event)
        self._draft_then = ""
        self.thread.scroller.viewport.setAttribute("data-ready", state["runtime"])

    # The live channel

    def _frame(self, frame: "Any", markup: "Any") -> None:
        kind, thread, navigator = frame["type"], self.thread, self.navigator
        if kind == "patch":
            thread.patch_draft(frame, markup)
            return
        if kind == "draft":
            find("#announcer").textContent = ""
            thread.begin_draft(frame["id"], markup)
        elif kind == "message":
            item = Item(*frame["items"][0])
            thread.arrived(item, frame["revision"], markup)
            if navigator and frame["role"] == "user":
                navigator.arrived(item, frame["revision"], markup)
            if item.id == self._reply:
                find("#announcer").textContent = t(ANNOUNCEMENTS[frame["status"]])
        else:
            self._reply = frame["reply"]
            thread.heard(frame)
            self.editing.heard(frame)
            self.composer.show_running(self._reply is not None)
            show_title(api.SESSION, frame["title"])
            if navigator:
                navigator.heard(frame)
        if self.marker:
            self.marker.moved()

    def _reconnected(self) -> None:
        self.thread.retry()
        if self.navigator:
            self.navigator.retry()

    # Clicks and keys

    def _clicked(self, event: "Any") -> None:
        target = event.target.closest("[data-action], [data-turn-id]")
        if not target:
            return
        if target.hasAttribute("data-action"):
            self._actions[target.getAttribute("data-action")](target)
        elif not (event.ctrlKey or event.metaKey or event.shiftKey):
            event.preventDefault()
            self._go(lambda: self.thread.jump(target.getAttribute("data-turn-id")))

    def _submitted(self, event: "Any") -> None:
        event.preventDefault()
        self._actions[event.target.getAttribute("data-form")](event.target)

    def _pressed(self, event: "Any") -> None:
        meaning, target, scroller = keyboard.meaning(event), event.target, self.thread.scroller
        if meaning in (keys.UP, keys.DOWN):  # The browser scrolls whatever has the focus.
            if not scroller.viewport.contains(target):
                focus(scroller.viewport)
            scroller.push(meaning == keys.DOWN)
            return
        editor = meaning and target.matches("[data-editor]")
        if meaning == keys.SUBMIT:
            self._actions["resend" if editor else "send"](target)
        elif meaning == keys.CANCEL and editor:
            self.editing.cancel(target)
        elif meaning == keys.LAST:
            self._go(self.thread.latest)
        elif not self.navigator or meaning in (None, keys.CANCEL):
            return
        elif meaning == keys.SEARCH:
            self._actions["open-search"](target)
        elif meaning == keys.FIRST:
            self._go_to_question(0)
        else:
            self._step(self.navigator, meaning == keys.NEXT)
        event.preventDefault()

    def _step(self, navigator: Navigator, forward: bool) -> None:
        thread = self.thread
        anchor, number = thread.scroller.anchor, thread.turn_in_view()
        if forward and number >= navigator.window.length and navigator.window.at_live_edge:
            self._go(thread.latest)
        elif forward:
            self._go_to_question(number + 1)
        elif anchor:  # Back to the question being read first, and from there to the one before.
            at_it = anchor.row.matches('[data-role="user"]') and thread.offset_of(anchor.row) > -2
            self._go_to_question(max(1, number - at_it))

    def _go(self, jump: "Callable[[], object]") -> None:
        if self.navigator:
            self.navigator.panel.togglePopover(False)
            self.address.leave()
        jump()

    def _go_to_question(self, number: int) -> None:
        self._go(lambda: self.thread.jump_to_question(number))

    def _retry(self, button: "Any") -> None:
        edge = button.closest("[data-edge]")
        if not edge:
            self.editing.regenerate(button)
        elif self.navigator and self.navigator.panel.contains(edge):
            self.navigator.retry(edge.getAttribute("data-edge"))
        else:
            self.thread.retry(edge.getAttribute("data-edge"))

    def _dismiss(self, button: "Any") -> None:
        focus(self.thread.scroller.viewport)
        button.parentElement.hidden = True

    def _fit_above_keyboard(self, _: object) -> None:
        """iOS lays its keyboard over the page instead of resizing it."""
        visible, style = js.visualViewport, document.body.style
        if visible.scale < 1.01 and visible.height < js.innerHeight - 1:
            style.setProperty("--visible-height", f"{visible.height}px")
            js.scrollTo(0, 0)
        else:
            style.removeProperty("--visible-height")
