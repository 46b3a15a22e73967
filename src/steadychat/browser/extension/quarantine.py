"""Keeps an extension's faults away from the page's own work."""

import sys
from collections.abc import Awaitable, Callable
from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.platform.dom import bridge, notify, state, t


class Quarantine:
    """Runs the team's code a call at a time, each in a microtask, so still before the paint.

    In MicroPython, an exception from JavaScript skips every `except` and leaks the frames that it
    passes. So none of the page's work is under a call, and a hook that has let one through is not
    run again: a few dozen would use up the interpreter's stack.
    """

    def __init__(self) -> None:
        self._queue: list[tuple[str, Callable[[], Any], Callable[[Any], object] | None]] = []
        self._barred: dict[str, str] = {}
        self._running: str | None = None
        self._proxies = create_proxy(self._run), create_proxy(self._escaped)

    def call(
        self, name: str, work: Callable[[], Any], then: Callable[[Any], object] | None = None
    ) -> None:
        """`then` gets the result, or None once a failure has been reported."""
        self._queue.append((name, work, then))
        if len(self._queue) == 1:
            bridge.soon(*self._proxies)

    def _run(self) -> None:
        name, work, _ = self._queue[0]
        self._running, result = name, None
        if name in self._barred:
            report(name, self._barred[name])
        else:
            try:
                result = work()
            except BaseException as error:
                raised(name, error)
        self._finish(result)

    def _escaped(self, error: Any) -> None:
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


def report(name: str, cause: str) -> None:
    text = t("extension_failed", f"{name}: {cause}")
    js.console.error(text)
    notify(text)


def raised(name: str, error: BaseException) -> None:
    report(name, f"{type(error).__name__}: {error}".strip().split("\n")[0])
    if state["runtime"] == "micropython":
        sys.print_exception(error)  # type: ignore[attr-defined]
    else:
        __import__("traceback").print_exception(error, file=sys.stdout)


quarantine = Quarantine()


def call_hook(name: str, work: Callable[[], Any], ended: Callable[[bool], object]) -> None:
    """`ended` hears whether it returned. An async one goes on by itself."""

    async def finish(coroutine: Awaitable[object]) -> None:
        try:
            await coroutine
        except Exception as error:
            raised(name, error)

    def returned(results: list[Any] | None) -> None:
        kind = type(results[0]).__name__ if results else ""
        if results and kind == "coroutine":
            __import__("asyncio").create_task(finish(results[0]))
        elif kind == "generator" and state["runtime"] == "micropython":
            # One exception from JavaScript would end its event loop, with no word to anyone.
            report(name, "an async hook needs the pyodide runtime")
            results = None
        ended(bool(results))

    quarantine.call(name, lambda: [work()], returned)
