"""Building a widget's elements, and hearing their events, without a proxy for each."""

from collections.abc import Callable
from typing import Any

import js
from pyscript.ffi import create_proxy

from steadychat.browser.platform.dom import document, find_all

SVG = "http://www.w3.org/2000/svg"
SVG_TAGS = ("svg", "g", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text")


def create(tag: str, children: object, attributes: dict[str, Any]) -> Any:
    element = document.createElementNS(SVG, tag) if tag in SVG_TAGS else document.createElement(tag)
    element.append(*nodes(children))
    for name, value in attributes.items():
        if name == "style":  # The Content-Security-Policy allows a style only as a property.
            pairs = [f"{k}:{v}" for k, v in value.items()] if isinstance(value, dict) else [value]
            element.style.cssText = ";".join(pairs)
        elif name == "value" and tag in ("select", "textarea"):
            element.value = str(value)
        elif value is not None and value is not False:
            spelled = name.rstrip("_").replace("_", "-")
            element.setAttribute(spelled, "" if value is True else str(value))
    return element


def nodes(children: Any) -> list[Any]:
    """Flattens lists, leaves out None, and keeps text as text."""
    if isinstance(children, (list, tuple)):
        return [node for child in children for node in nodes(child)]
    if children is None or children is False:
        return []
    return [str(children) if isinstance(children, (str, int, float)) else children]


def adopt_styles(css: str) -> None:
    sheet = js.CSSStyleSheet.new()
    sheet.replaceSync(css)
    document.adoptedStyleSheets.push(sheet)


class Handlers:
    """One widget's. Its elements all have the same listener, which finds theirs by a number."""

    def __init__(self, listener: Any) -> None:
        self._listener = listener
        self._by_number: dict[str, dict[str, Callable[[Any], object]]] = {}
        self._count = 0

    def add(self, element: Any, kind: str, handler: Callable[[Any], object]) -> None:
        if not element.hasAttribute("data-handlers"):
            self._count += 1
            element.setAttribute("data-handlers", self._count)
        self._by_number.setdefault(element.getAttribute("data-handlers"), {})[kind] = handler
        element.addEventListener(kind, self._listener)

    def find(self, event: Any) -> Callable[[Any], object] | None:
        number = event.currentTarget.getAttribute("data-handlers")
        return self._by_number.get(number, {}).get(event.type)

    def keep_only_within(self, root: Any) -> None:
        if self._by_number:
            elements = [root] + find_all("[data-handlers]", root)
            numbers = [element.getAttribute("data-handlers") for element in elements]
            known = self._by_number
            self._by_number = {n: known[n] for n in numbers if n and n in known}


def shared_listener(handle: Callable[[Any], object]) -> Any:
    """A JavaScript object, so that passing it again and again makes no new proxy."""
    listener = js.Object.new()
    listener.handleEvent = create_proxy(handle)
    return listener
