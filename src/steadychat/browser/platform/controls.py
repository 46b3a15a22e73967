"""Turns clicks, forms and keys into named actions, including those that came before Python."""

from collections.abc import Callable
from typing import Any

from steadychat.browser.platform.dom import bridge, document, is_plain_click, listen
from steadychat.core import keys

PASS = "pass"
"""An action returns this to let the browser handle the event as well."""

_actions: dict[str, Callable[[Any], object]] = {keys.IGNORE: lambda _: None}
_early_text = ""
_FOCUS = (
    ("[data-editor]", keys.EDITOR),
    ("dialog, input, textarea, select, [contenteditable], :popover-open", keys.OTHER),
    ("aside, nav", keys.PANEL),
    ("button, summary", keys.BUTTON),
)


def on(actions: dict[str, Callable[[Any], object]]) -> None:
    """Each action is given the element that was pressed. A later one of a name takes its place."""
    _actions.update(actions)


def act(name: str, element: Any) -> object:
    return _actions[name](element) if name in _actions else PASS


def early_text() -> str:
    """While an event that waited for Python is replayed: the composer's text at its time."""
    return _early_text


def start() -> None:
    global _early_text
    handlers = {"click": _clicked, "submit": _submitted, "keydown": _pressed}
    for kind, handler in handlers.items():
        listen(document, kind, handler, passive=False)
    bridge.stopWaiting(False)
    while bridge.early.length:
        event, _early_text = bridge.early.shift()
        handlers[event.type](event)
    _early_text = ""


def _handle(event: Any, name: str | None, element: Any) -> None:
    if name and act(name, element) != PASS:
        event.preventDefault()


def _clicked(event: Any) -> None:
    if event.target.closest("article details:not([open]) > summary"):
        act("unfold", event.target)
    target = event.target.closest("[data-action], [data-turn-id], article")
    if not target:
        return
    name = target.getAttribute("data-action")
    if name and event.detail > 1 and not target.hasAttribute("data-repeats"):
        event.preventDefault()  # The second click of a double click, perhaps on another button.
    elif name:
        _handle(event, name, target)
    elif target.matches("article"):
        act("point-at-message", target)
    elif is_plain_click(event):
        _handle(event, "turn", target)


def _submitted(event: Any) -> None:
    event.preventDefault()
    act(event.target.getAttribute("data-form") or "", event.target)


def _pressed(event: Any) -> None:
    target = event.target
    _handle(event, keys.action(bridge.press(event), _focus(target)), target)


def _focus(target: Any) -> str:
    if target.matches("[data-composer]"):
        return keys.COMPOSER if target.textLength else keys.EMPTY_COMPOSER
    for selector, focus in _FOCUS:
        if target.closest(selector):
            return focus
    return keys.MESSAGE if target.matches("article") else keys.THREAD
