"""Starts the page, or says that it could not."""

import sys

import js
from pyscript.ffi import create_proxy


async def boot() -> None:
    bridge, extension = js.steadychat, None

    def start() -> None:
        from steadychat.browser import app

        app.start(extension)

    try:
        from steadychat.browser.platform.dom import state

        if state["extension"]:  # By name, so that its Python is sent only to a page that has one.
            __import__("steadychat.browser.extension.hooks")
            extension = sys.modules["steadychat.browser.extension.hooks"]
            await extension.load()
    except Exception as error:
        bridge.stopWaiting(repr(error))
    else:
        # In MicroPython an exception from JavaScript skips `except`, so the bridge catches both.
        bridge.soon(create_proxy(start), bridge.stopWaiting)
