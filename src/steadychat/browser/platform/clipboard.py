"""Writing to the clipboard, also on plain http and in a frame, which may not use its API."""

from collections.abc import Callable
from typing import Any

import js
from pyscript.ffi import create_proxy, to_js

from steadychat.browser.platform.dom import bridge, document


def write(
    produce: Callable[[Callable[[str], object]], object], done: Callable[[bool], None]
) -> None:
    """`produce` passes on the text, now or later. `done` hears the result.

    Safari allows a copy only during the click, so the clipboard is first given a promise.
    """
    promise = js.Promise.withResolvers()
    text: list[str] = []
    refused: list[object] = []

    def fall_back() -> None:
        if text and refused:
            done(_write_by_command(text[0]))

    def produced(value: str) -> None:
        text.append(value)
        promise.resolve(js.Blob.new(to_js([value]), to_js({"type": "text/plain"})))
        fall_back()

    def refuse(error: object) -> None:
        refused.append(error)
        fall_back()

    if js.isSecureContext and hasattr(js, "ClipboardItem"):
        item = js.ClipboardItem.new(to_js({"text/plain": promise.promise}))
        writing = js.navigator.clipboard.write(to_js([item]))
        writing.then(create_proxy(lambda *_: done(True)), create_proxy(refuse))
    else:
        refuse("no clipboard")
    produce(produced)


def put(event: Any, text: str) -> None:
    """Answers a `copy` event."""
    event.clipboardData.setData("text/plain", text)
    event.preventDefault()


def _write_by_command(text: str) -> bool:
    listener = bridge.listen(js.window, "copy", create_proxy(lambda event: put(event, text)), False)
    copied = document.execCommand("copy")
    listener.abort()
    return bool(copied)
