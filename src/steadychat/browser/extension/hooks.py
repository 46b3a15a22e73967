"""Loads a team's page extension, and calls its hooks."""

import sys
from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.extension import Bubble
from steadychat.browser.extension.quarantine import call_hook, quarantine, raised
from steadychat.browser.page import Page
from steadychat.browser.platform import controls, modules
from steadychat.browser.platform.dom import document, find, find_all, state, t

module: Any = None
"""The team's own, once it has loaded."""


async def load() -> None:
    """A failure is reported, and leaves `module` None."""
    global module
    if state["wheels"]:
        installer, *wheels = [js.URL.new(w, js.location.href).href for w in state["wheels"]]
        try:
            await __import__("pyodide_js").loadPackage(installer)
            # The server has resolved the dependencies, so micropip need ask no index.
            await __import__("micropip").install(wheels, deps=False)
        except Exception as error:
            raised("packages", error)
            return

    def read() -> bool:
        theirs = __import__("page_extension")
        actions, widgets = getattr(theirs, "ACTIONS", []), getattr(theirs, "WIDGETS", {})
        if not (isinstance(widgets, dict) and all(callable(w) for w in widgets.values())):
            raise TypeError("WIDGETS is a dict of names and functions")
        if not all(isinstance(a, tuple) and len(a) == 2 and callable(a[1]) for a in actions):
            raise TypeError("ACTIONS is a list of (label, function)")
        return True

    if await js.Promise.new(lambda resolve, _: quarantine.call("import", read, resolve)):
        module = sys.modules["page_extension"]


def start(page: Page) -> None:
    if module:
        Hooks(page)
        if getattr(module, "WIDGETS", None):
            _start_widgets_when_needed(page)
    else:  # Its `before_send` may be a privacy filter, so nothing goes out without it.
        page.outbox.before_send = lambda text, send: page.outbox.refuse(t("extension_missing"))


def _start_widgets_when_needed(page: Page) -> None:
    asked: list[bool] = []

    def start_them(widgets: Any) -> None:
        if widgets:
            widgets.start(page, module.WIDGETS, getattr(module, "CSS", ""))
        else:
            asked.clear()

    def look(*_: object) -> None:
        if not asked and find("[data-widget]", page.thread.viewport):
            asked.append(True)
            modules.load("extension.widgets", start_them)

    page.thread.pane.changed.connect(look)
    page.channel.on("reply", look)
    look()


class Hooks:
    def __init__(self, page: Page) -> None:
        self._view, bubbles = page.thread.view, page.thread.bubbles
        self._actions = [(str(label), hook) for label, hook in getattr(module, "ACTIONS", ())]
        if getattr(module, "before_send", None):
            page.outbox.before_send = self._before_send
        controls.on({"extension": self._act})
        bubbles.entered.connect(self._entered)
        bubbles.left.connect(lambda bubble: self._hook("bubble_left", bubble))

        def greet() -> None:
            for bubble in find_all(":scope > article", bubbles.list):
                self._entered(bubble)

        self._view.hold(greet)

    def _entered(self, bubble: Any) -> None:
        for index, (label, _) in enumerate(self._actions):
            button = document.createElement("button")
            button.setAttribute("data-action", "extension")
            button.setAttribute("data-index", index)
            button.setAttribute("aria-label", label)
            find(":scope > footer", bubble).append(button)
        self._hook("bubble_entered", bubble)

    def _act(self, button: Any) -> None:
        label, hook = self._actions[int(button.getAttribute("data-index"))]
        self._call(label, hook, button.closest("article"))

    def _before_send(self, text: str, send: Callable[[str], None]) -> None:
        """A hook that fails keeps the draft unsent: it may be there to redact."""

        def rewrite() -> str | None:
            content = module.before_send(text)
            if content is None or isinstance(content, str):
                return content
            raise TypeError(f"it must return a str or None, not {type(content).__name__}")

        quarantine.call(
            "before_send",
            rewrite,
            lambda content: send(content) if content or content == text else None,
        )

    def _hook(self, name: str, bubble: Any) -> None:
        if getattr(module, name, None):
            self._call(name, getattr(module, name), bubble)

    def _call(self, name: str, hook: Callable[[Bubble], Any], element: Any) -> None:
        call_hook(name, lambda: hook(Bubble(element)), lambda _: self._view.settle())
