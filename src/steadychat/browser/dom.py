"""Small handles on the page. JavaScript's null is falsy in both runtimes, but None in only one."""

import json

import js
from pyscript.ffi import create_proxy, to_js

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

bridge = js.steadychat
document = js.document
state = json.loads(bridge.state)
with open("steadychat/strings.json") as file:
    _STRINGS: "dict[str, str]" = json.load(file)
_NO_SCROLL = to_js({"preventScroll": True})


def t(name: str, *values: object) -> str:
    return _STRINGS[name].format(*values)


def find(selector: str, within: "Any" = document) -> "Any":
    return within.querySelector(selector)


def find_all(selector: str, within: "Any" = document) -> "list[Any]":
    found = within.querySelectorAll(selector)
    return [found.item(index) for index in range(found.length)]


def control(action: str, within: "Any" = document) -> "Any":
    return find(f'[data-action="{action}"]', within)


def from_template(name: str) -> "Any":
    return find("#" + name).content.firstElementChild.cloneNode(True)


def focus(element: "Any") -> None:
    element.focus(_NO_SCROLL)


def keep_focus(going: "Any", instead: "Any") -> None:
    """Call before removing or hiding something, or the focus would fall back to the page's top."""
    if going.contains(document.activeElement):
        focus(instead)


def listen(
    target: "Any", kind: str, handler: "Callable[[Any], object]", passive: bool = True
) -> None:
    """For the life of the page: a proxy is never freed, so never listen on a bubble."""
    bridge.listen(target, kind, create_proxy(handler), passive)


def touch_keyboard() -> bool:
    return bool(js.matchMedia("(pointer: coarse)").matches)


def notify(text: str) -> None:
    notice = find("#notice")
    notice.firstElementChild.textContent = text
    notice.hidden = False


def show_title(session_id: str, title: str) -> None:
    title = title or t("untitled")
    for element in find_all(f'[data-session="{session_id}"] > [data-title]'):
        if element.textContent != title:
            element.textContent = title
            if element.matches("h1"):
                document.title = title + " · " + state["title"]


class Timer:
    """Starting it again moves its one deadline."""

    def __init__(self, callback: "Callable[[], object]") -> None:
        self._callback = create_proxy(callback)
        self._handle = 0

    def start(self, milliseconds: int) -> None:
        self.cancel()
        self._handle = js.setTimeout(self._callback, milliseconds)

    def cancel(self) -> None:
        js.clearTimeout(self._handle)
