"""Runs a team's page extension, and keeps its faults away from the page's own work."""

import js
from pyscript.ffi import create_proxy

from steadychat.browser.dom import bridge, document, find, notify, state, t
from steadychat.browser.thread import Listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from steadychat.browser.thread import Thread
    from steadychat.core.items import Item


class Bubble:
    """What a hook is handed."""

    def __init__(self, element: "Any") -> None:
        self.element = element
        self.id: str = element.getAttribute("data-message-id")
        self.role: str = element.getAttribute("data-role")

    @property
    def text(self) -> str:
        return str(find(":scope > .prose", self.element).innerText)


async def load() -> "Any":
    """The extension's module, or None once its failure has been reported."""
    try:
        if state["wheels"]:
            installer, *wheels = [js.URL.new(w, js.location.href).href for w in state["wheels"]]
            await __import__("pyodide_js").loadPackage(installer)
            # The server has resolved the dependencies, so micropip need ask no index.
            await __import__("micropip").install(wheels, deps=False)
        return __import__("page_extension")
    except Exception as error:
        _report("import", error)
        return None


def _report(name: str, error: "Exception | None" = None) -> None:
    cause = f"{name}: {type(error).__name__}: {error}" if error else name
    js.console.error(t("extension_failed", cause))
    notify(t("extension_failed", cause))


class Extension(Listener):
    def __init__(self, module: "Any", thread: "Thread") -> None:
        self._module, self._thread = module, thread
        self._actions = list(getattr(module, "ACTIONS", ()))
        self._queue: list[tuple[Callable[[Bubble], object], Bubble]] = []
        self._run_next = create_proxy(self._run)
        self._failed = create_proxy(lambda error: _report(error.toString()))

    def attach(self) -> None:
        thread = self._thread

        def greet() -> None:
            for item in thread.window.items:
                self.entered(item, thread.row(item.id))

        thread.listeners.append(self)
        thread.scroller.hold(greet)

    def entered(self, item: "Item", bubble: "Any") -> None:
        for index, (label, _) in enumerate(self._actions):
            button = document.createElement("button")
            button.setAttribute("data-action", "extension")
            button.setAttribute("data-index", index)
            button.setAttribute("aria-label", label)
            find(":scope > footer", bubble).append(button)
        self._call(getattr(self._module, "bubble_entered", None), bubble)

    def left(self, item: "Item", bubble: "Any") -> None:
        self._call(getattr(self._module, "bubble_left", None), bubble)

    def act(self, button: "Any") -> None:
        self._call(
            self._actions[int(button.getAttribute("data-index"))][1], button.closest("article")
        )

    def before_send(self, text: str) -> "str | None":
        """None keeps the draft unsent, also when the hook fails: it may be there to redact."""
        hook = getattr(self._module, "before_send", None)
        try:
            content = hook(text) if hook else text
            return content if content is None else "" + content
        except Exception as error:
            _report("before_send", error)
            return None

    def _call(self, hook: "Callable[[Bubble], object] | None", element: "Any") -> None:
        # Each hook gets a microtask: still before the paint, but with none of our frames under it.
        if hook:
            self._queue.append((hook, Bubble(element)))
            bridge.soon(self._run_next, self._failed)

    def _run(self) -> None:
        hook, bubble = self._queue.pop(0)
        try:
            hook(bubble)
        except Exception as error:
            _report(getattr(hook, "__name__", "hook"), error)
        self._thread.scroller.settle()
