"""Runs a team's page extension, and keeps its faults away from the page's own work."""

import sys

import js
from pyscript.ffi import create_proxy

from steadychat.browser.dom import bridge, document, find, notify, state, t
from steadychat.browser.thread import Listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from typing import Any

    from steadychat.browser.thread import Thread
    from steadychat.core.items import Item

    BeforeSend = Callable[[str, Callable[[str], object]], object]
    Then = Callable[[Any], object]

__all__ = ["Bubble", "notify"]  # What an extension may import.


class Bubble:
    """What a hook is handed."""

    def __init__(self, element: "Any") -> None:
        self.element = element
        self.id: str = element.getAttribute("data-message-id")
        self.role: str = element.getAttribute("data-role")

    @property
    def text(self) -> str:
        return str(find(":scope > .prose", self.element).innerText)

    def note(self, text: str) -> None:
        """Shows plain text under the message, in place of the last note. "" removes it."""
        footer = find(":scope > footer", self.element)
        note = find(".note", footer) or document.createElement("p")
        note.className, note.dir, note.textContent = "note", "auto", str(text)
        if text == "":
            note.remove()
        else:
            footer.prepend(note)


class Quarantine:
    """Runs the team's code a call at a time, each in a microtask, so still before the paint.

    In MicroPython, an exception from JavaScript skips every `except` and leaks the frames that it
    passes. So none of the page's work is under a call, and a hook that has let one through is not
    run again: a few dozen would use up the interpreter's stack.
    """

    def __init__(self) -> None:
        self._queue: list[tuple[str, Callable[[], Any], Then | None]] = []
        self._barred: dict[str, str] = {}
        self._running: str | None = None
        self._proxies = create_proxy(self._run), create_proxy(self._escaped)

    def call(self, name: str, work: "Callable[[], Any]", then: "Then | None" = None) -> None:
        """`then` gets the result, or None once a failure has been reported."""
        self._queue.append((name, work, then))
        if len(self._queue) == 1:
            bridge.soon(*self._proxies)

    def _run(self) -> None:
        name, work, _ = self._queue[0]
        self._running, result = name, None
        if name in self._barred:
            _report(name, self._barred[name])
        else:
            try:
                result = work()
            except BaseException as error:
                _raised(name, error)
        self._finish(result)

    def _escaped(self, error: "Any") -> None:
        if self._running is None:  # It came from a `then`, which is the page's own work.
            js.reportError(error)
        else:
            self._barred[self._running] = js.String(error)
            self._run()

    def _finish(self, result: object) -> None:
        self._running, then = None, self._queue.pop(0)[2]
        if self._queue:
            bridge.soon(*self._proxies)
        if then:
            then(result)


def _report(name: str, cause: str) -> None:
    text = t("extension_failed", f"{name}: {cause}")
    js.console.error(text)
    notify(text)


def _raised(name: str, error: BaseException) -> None:
    _report(name, f"{type(error).__name__}: {error}".strip().split("\n")[0])
    if state["runtime"] == "micropython":
        sys.print_exception(error)  # type: ignore[attr-defined]
    else:
        __import__("traceback").print_exception(error, file=sys.stdout)


async def load() -> "Any":
    """The extension's module, or None once its failure has been reported."""
    if state["wheels"]:
        installer, *wheels = [js.URL.new(w, js.location.href).href for w in state["wheels"]]
        try:
            await __import__("pyodide_js").loadPackage(installer)
            # The server has resolved the dependencies, so micropip need ask no index.
            await __import__("micropip").install(wheels, deps=False)
        except Exception as error:
            _raised("packages", error)
            return None

    def read() -> bool:
        actions = getattr(__import__("page_extension"), "ACTIONS", [])
        if not all(isinstance(a, tuple) and len(a) == 2 and callable(a[1]) for a in actions):
            raise TypeError("ACTIONS is a list of (label, function)")
        return True

    loaded = await js.Promise.new(lambda resolve, _: Quarantine().call("import", read, resolve))
    return sys.modules["page_extension"] if loaded else None


class Extension(Listener):
    def __init__(self, module: "Any", thread: "Thread") -> None:
        self._module, self._thread = module, thread
        self._actions = [(str(label), hook) for label, hook in getattr(module, "ACTIONS", ())]
        self._quarantine = Quarantine()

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
        self._call("bubble_entered", getattr(self._module, "bubble_entered", None), bubble)

    def left(self, item: "Item", bubble: "Any") -> None:
        self._call("bubble_left", getattr(self._module, "bubble_left", None), bubble)

    def act(self, button: "Any") -> None:
        label, hook = self._actions[int(button.getAttribute("data-index"))]
        self._call(label, hook, button.closest("article"))

    def before_send(self, text: str, send: "Callable[[str], object]") -> None:
        """A hook that fails keeps the draft unsent: it may be there to redact."""
        hook = getattr(self._module, "before_send", None)
        if not hook:
            send(text)
            return

        def rewrite() -> "str | None":
            content = hook(text)
            if content is None or isinstance(content, str):
                return content
            raise TypeError(f"it must return a str or None, not {type(content).__name__}")

        self._quarantine.call("before_send", rewrite, lambda content: content and send(content))

    def _call(self, name: str, hook: "Callable[[Bubble], Any] | None", element: "Any") -> None:
        async def finish(coroutine: "Awaitable[object]") -> None:
            try:
                await coroutine
            except Exception as error:
                _raised(name, error)

        def returned(result: "Any") -> None:
            self._thread.scroller.settle()
            if type(result).__name__ == "coroutine":
                __import__("asyncio").create_task(finish(result))
            elif type(result).__name__ == "generator" and state["runtime"] == "micropython":
                # One exception from JavaScript would end its event loop, with no word to anyone.
                _report(name, "an async hook needs the pyodide runtime")

        if hook:
            self._quarantine.call(name, lambda: hook(Bubble(element)), returned)
