"""Small handles on the page. JavaScript's null is falsy in both runtimes, but None in only one."""

import json
from collections.abc import Callable
from typing import Any

import js
from pyscript.ffi import create_proxy, to_js

from steadychat.core.protocol import Boot

bridge = js.steadychat
document = js.document
state: Boot = json.loads(document.getElementById("state").textContent)
with open("steadychat/strings.json") as file:
    _STRINGS: dict[str, str] = json.load(file)
_NO_SCROLL = to_js({"preventScroll": True})
now = js.performance.now.bind(js.performance)


def t(name: str, *values: object) -> str:
    return _STRINGS[name].format(*values)


def find(selector: str, within: Any = document) -> Any:
    return within.querySelector(selector)


def find_all(selector: str, within: Any = document) -> list[Any]:
    return as_list(within.querySelectorAll(selector))


def as_list(nodes: Any) -> list[Any]:
    return [nodes.item(index) for index in range(nodes.length)]


def index_of(node: Any, nodes: list[Any]) -> int:
    """-1 if it is not among them. Two handles on one node need not be equal in Python."""
    for index, other in enumerate(nodes):
        if other.isSameNode(node):
            return index
    return -1


def control(action: str, within: Any = document) -> Any:
    return find(f'[data-action="{action}"]', within)


def from_template(name: str) -> Any:
    return find("#" + name).content.firstElementChild.cloneNode(True)


def focus(element: Any) -> None:
    element.focus(_NO_SCROLL)


def keep_focus(going: Any, instead: Any) -> None:
    """Call before removing or hiding something, or the focus would fall back to the page's top."""
    if going.contains(document.activeElement):
        focus(instead)


def listen(target: Any, kind: str, handler: Callable[[Any], object], passive: bool = True) -> None:
    """For the life of the page: a proxy is never freed, so never listen on a bubble."""
    bridge.listen(target, kind, create_proxy(handler), passive)


def is_plain_click(event: Any) -> bool:
    """With a modifier, a click on a link is the browser's, to open a tab or a window."""
    return not (event.ctrlKey or event.metaKey or event.shiftKey)


def write(element: Any, text: str) -> None:
    if element.textContent != text:  # A screen reader would read the same words again.
        element.textContent = text


def notify(text: str) -> None:
    notice = find("#notice")
    notice.firstElementChild.textContent = text
    notice.hidden = False


def announce(text: str) -> None:
    """To screen readers alone."""
    find("#announcer").textContent = text


class Timer:
    """Starting it again moves its one deadline."""

    def __init__(self, callback: Callable[[], object]) -> None:
        self._callback = create_proxy(callback)
        self._handle = 0

    def start(self, milliseconds: int) -> None:
        self.cancel()
        self._handle = js.setTimeout(self._callback, milliseconds)

    def cancel(self) -> None:
        js.clearTimeout(self._handle)
