"""Loads a team's page extension, and calls its hooks."""

import sys
from collections.abc import Awaitable, Callable
from typing import Any

import js

from steadychat.browser.extension import Bubble
from steadychat.browser.extension.quarantine import quarantine, raised, report
from steadychat.browser.page import Page
from steadychat.browser.platform import controls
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
        actions = getattr(__import__("page_extension"), "ACTIONS", [])
        if not all(isinstance(a, tuple) and len(a) == 2 and callable(a[1]) for a in actions):
            raise TypeError("ACTIONS is a list of (label, function)")
        return True

    if await js.Promise.new(lambda resolve, _: quarantine.call("import", read, resolve)):
        module = sys.modules["page_extension"]


def start(page: Page) -> None:
    if module:
        Hooks(page)
    else:  # Its `before_send` may be a privacy filter, so nothing goes out without it.
        page.outbox.before_send = lambda text, send: page.outbox.refuse(t("extension_missing"))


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

        quarantine.call("before_send", rewrite, lambda content: send(content) if content else None)

    def _hook(self, name: str, bubble: Any) -> None:
        if getattr(module, name, None):
            self._call(name, getattr(module, name), bubble)

    def _call(self, name: str, hook: Callable[[Bubble], Any], element: Any) -> None:
        async def finish(coroutine: Awaitable[object]) -> None:
            try:
                await coroutine
            except Exception as error:
                raised(name, error)

        def returned(result: Any) -> None:
            self._view.settle()
            if type(result).__name__ == "coroutine":
                __import__("asyncio").create_task(finish(result))
            elif type(result).__name__ == "generator" and state["runtime"] == "micropython":
                # One exception from JavaScript would end its event loop, with no word to anyone.
                report(name, "an async hook needs the pyodide runtime")

        quarantine.call(name, lambda: hook(Bubble(element)), returned)
