"""Draws the widgets in the page with the extension's `WIDGETS`, and lets go of those that leave."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from steadychat.browser.extension import elements
from steadychat.browser.extension.quarantine import call_hook
from steadychat.browser.page import Page
from steadychat.browser.platform import api
from steadychat.browser.platform.dom import find, find_all, notify
from steadychat.browser.thread.bubbles import id_of


def start(page: Page, functions: dict[str, Callable[[Widget], object]], css: str) -> None:
    elements.adopt_styles(str(css))
    Widgets(page, functions)


class Widget:
    """What a widget's function is handed."""

    def __init__(self, element: Any, page: Page, listener: Any) -> None:
        self.element = element
        self.name: str = element.getAttribute("data-widget")
        self.props = json.loads(find("pre", element).textContent)
        self.state = json.loads(element.getAttribute("data-saved"))
        self.handlers = elements.Handlers(listener)
        self._page = page
        self._place = {
            "message_id": id_of(element),
            "part": int(element.getAttribute("data-number")),
        }
        self._saving = self._save_again = False

    def make(self, tag: str, *children: object, **attributes: Any) -> Any:
        """An element. `on_click=function` and the like listen to it."""
        plain = {name: value for name, value in attributes.items() if not name.startswith("on_")}
        element = elements.create(tag, children, plain)
        for name, handler in attributes.items():
            if name.startswith("on_"):
                self.on(element, name[3:], handler)
        return element

    def show(self, *children: object) -> None:
        self.element.replaceChildren(*elements.nodes(children))

    def on(self, element: Any, kind: str, handler: Callable[[Any], object]) -> None:
        """The handler is forgotten once the element has left the widget."""
        self.handlers.add(element, kind, handler)

    def send(self, text: str) -> bool:
        """As the reader's next question. False if it cannot go now, as while a reply runs."""
        return self._page.outbox.say(str(text))

    def save(self) -> None:
        """One request at a time, so that an earlier state never lands after a later one."""

        def answered(response: api.Response) -> None:
            again, self._saving, self._save_again = self._save_again, False, False
            if again:
                self.save()
            elif not response.ok:
                notify(response.problem)

        if self._saving:
            self._save_again = True
        else:
            api.post("widgets", answered, state=self.state, **self._place)
            self._saving = True


class Widgets:
    def __init__(self, page: Page, functions: dict[str, Callable[[Widget], object]]) -> None:
        self._page, self._functions = page, functions
        self._drawn: dict[str, Widget] = {}
        self._count = 0
        self._listener = elements.shared_listener(self._dispatch)
        page.thread.pane.changed.connect(lambda _: self._look())
        page.channel.on("reply", lambda *_: self._look())
        self._look()

    def _look(self) -> None:
        thread = self._page.thread
        reply = thread.bubbles.reply  # Away from the live edge it is out of the page, but kept.
        for key, widget in list(self._drawn.items()):
            if not (widget.element.isConnected or (reply and reply.contains(widget.element))):
                del self._drawn[key]
        for element in find_all("[data-widget]:not([data-own])", thread.viewport):
            if element.getAttribute("data-widget") in self._functions:
                self._draw(element)

    def _draw(self, element: Any) -> None:
        widget, fallback = Widget(element, self._page, self._listener), element.firstElementChild
        self._count += 1
        self._drawn[str(self._count)] = widget
        element.setAttribute("data-own", self._count)

        def draw() -> object:
            element.replaceChildren()
            return self._functions[widget.name](widget)

        self._call(widget, draw, failed=lambda: element.replaceChildren(fallback))

    def _dispatch(self, event: Any) -> None:
        root = event.currentTarget.closest("[data-widget]")
        widget = root and self._drawn.get(root.getAttribute("data-own"))
        handler = widget and widget.handlers.find(event)
        if widget and handler:
            self._call(widget, lambda: handler(event))

    def _call(
        self, widget: Widget, work: Callable[[], object], failed: Callable[[], object] | None = None
    ) -> None:
        def ended(succeeded: bool) -> None:
            if failed and not succeeded:
                failed()
            widget.handlers.keep_only_within(widget.element)
            self._page.thread.view.settle()

        call_hook(widget.name, work, ended)
