"""Turns clicks, forms and keys into named actions, including those that came before Python."""

from steadychat.browser.dom import bridge, document, focus, listen, touch_keyboard
from steadychat.core import keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from steadychat.browser.scroller import Scroller


class Controls:
    def __init__(self, scroller: "Scroller") -> None:
        self.actions: dict[str, Callable[[Any], object]] = {}
        """By name. Each is given the element that was pressed."""
        self.more_actions: Callable[[], dict[str, Callable[[Any], object]]] | None = None
        """Asked once, when a name is first missing."""
        self.early_text = ""
        """While an event that waited for Python is replayed: the composer's text at its time."""
        self._scroller = scroller

    def start(self) -> None:
        handlers = {"click": self._clicked, "submit": self._submitted, "keydown": self._pressed}
        for kind, handler in handlers.items():
            listen(document, kind, handler, passive=False)
        bridge.stopWaiting(False)
        while bridge.early.length:
            event, self.early_text = bridge.early.shift()
            handlers[event.type](event)
        self.early_text = ""

    def _act(self, name: "str | None", event: "Any", element: "Any") -> None:
        if name and name not in self.actions and self.more_actions:
            self.actions.update(self.more_actions())
            self.more_actions = None
        if name in self.actions:
            event.preventDefault()
            self.actions[name](element)

    def _clicked(self, event: "Any") -> None:
        target = event.target.closest("[data-action], [data-turn-id]")
        if target and target.hasAttribute("data-action"):
            self._act(target.getAttribute("data-action"), event, target)
        elif target and not (event.ctrlKey or event.metaKey or event.shiftKey):
            self._act("turn", event, target)

    def _submitted(self, event: "Any") -> None:
        self._act(event.target.getAttribute("data-form"), event, event.target)

    def _pressed(self, event: "Any") -> None:
        if not hasattr(event, "key"):  # Chrome's autofill sends a keydown that is no key event.
            return
        target, viewport = event.target, self._scroller.viewport
        chord = "Mod+" if event.ctrlKey or event.metaKey else ""
        chord += ("Alt+" if event.altKey else "") + ("Shift+" if event.shiftKey else "") + event.key
        composing = event.isComposing or event.keyCode == keys.IME_KEY_CODE
        name = keys.action(chord, _place(target), composing, touch_keyboard())
        if name in (keys.UP, keys.DOWN):  # The browser scrolls whatever has the focus.
            if not viewport.contains(target):
                focus(viewport)
            self._scroller.push(name == keys.DOWN)
        else:
            self._act(name, event, target)


def _place(target: "Any") -> str:
    if target.matches("[data-composer]"):
        return keys.COMPOSER if target.textLength else keys.EMPTY_COMPOSER
    for selector, place in (
        ("[data-editor]", keys.EDITOR),
        ("dialog, input, textarea, select, [contenteditable], :popover-open", keys.OTHER),
        ("aside, nav", keys.PANEL),
        ("button, summary", keys.BUTTON),
    ):
        if target.closest(selector):
            return place
    return keys.THREAD
