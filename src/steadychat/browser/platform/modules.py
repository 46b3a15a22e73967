"""Fetches a feature's Python when it is first needed, so that no other page pays for it."""

import sys
from collections.abc import Callable
from typing import Any

from pyscript.ffi import create_proxy

from steadychat.browser.platform.dom import bridge, notify, state, t

_waiting: dict[str, list[Callable[[Any], object]]] = {}


def load(name: str, then: Callable[[Any], object]) -> None:
    """`name` is a module under `browser`. `then` gets it, or None if it could not be fetched."""
    module = "steadychat.browser." + name

    def installed(succeeded: bool) -> None:
        listeners = _waiting.pop(name)
        if not succeeded:
            notify(t("unreachable"))
        else:
            if state["runtime"] == "pyodide":
                __import__("importlib").invalidate_caches()
            __import__(module)
        for listener in listeners:
            listener(sys.modules.get(module))

    if module in sys.modules:
        then(sys.modules[module])
    elif name in _waiting:
        _waiting[name].append(then)
    else:
        _waiting[name] = [then]
        bridge.install(state["python"] + name + ".json", create_proxy(installed))
