"""The keyboard in the thread, which is a feed: arrows move between messages, and Tab passes by."""

from typing import Any

from steadychat.browser.platform import controls
from steadychat.browser.platform.controls import PASS
from steadychat.browser.platform.dom import Timer, document, find_all, focus, index_of
from steadychat.browser.thread.bubbles import id_of
from steadychat.browser.thread.thread import Thread
from steadychat.core import keys
from steadychat.core.place import Place

FOCUSABLE = ':is(a[href], :enabled:not(fieldset, option), summary, [tabindex="0"])'


class Feed:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._unfolded = Timer(self._follow_if_at_bottom)
        controls.on(
            {
                keys.UP: lambda target: self._scroll(target, down=False),
                keys.DOWN: lambda target: self._scroll(target, down=True),
                "previous-message": lambda bubble: self._step(bubble, -1),
                "next-message": lambda bubble: self._step(bubble, 1),
                "enter-message": self._enter,
                "leave-message": self._leave,
                "point-at-message": self._pointed,
                "unfold": self._unfold,
                "tab": lambda target: self._tab(target, 1),
                "tab-back": lambda target: self._tab(target, -1),
            }
        )

    def _scroll(self, target: Any, down: bool) -> str:
        if not self._thread.viewport.contains(target):
            focus(self._thread.viewport)  # The browser scrolls whatever has the focus.
        self._thread.view.push(down)
        return PASS

    def _step(self, bubble: Any, step: int) -> None:
        bubbles = self._thread.bubbles.all()
        index = index_of(bubble, bubbles) + step
        if 0 <= index < len(bubbles):
            self._thread.go(Place(id_of(bubbles[index])))

    def _enter(self, bubble: Any) -> None:
        for first in _shown(FOCUSABLE, bubble)[:1]:
            first.focus()

    def _leave(self, target: Any) -> str | None:
        bubble = target.closest("article")
        if not bubble:
            return PASS
        focus(bubble)
        return None

    def _pointed(self, bubble: Any) -> None:
        """Someone who clicks in the text expects the arrows to go on scrolling by lines."""
        if bubble.isSameNode(document.activeElement):
            focus(self._thread.viewport)

    def _unfold(self, _: object) -> None:
        """Following would take the reader to the end of what they have opened to read."""
        if self._thread.window.following:
            self._thread.view.let_go()
            self._unfolded.start(0)

    def _follow_if_at_bottom(self) -> None:
        self._thread.view.settle()
        self._thread.view.push(down=True)

    def _tab(self, target: Any, step: int) -> str | None:
        """The browser would walk every bubble, and load more for ever. This visits one."""
        viewport = self._thread.viewport
        bubble = target.closest("article") or self._in_view()
        inside = _shown(FOCUSABLE, bubble) if bubble else []
        order = [viewport] + ([bubble] if bubble else [])
        order += keys.tab_stops(inside, index_of(target, inside))
        order += _shown("[data-edge] " + FOCUSABLE, viewport)
        order += _shown(":is([data-chat-viewport] ~ *, .composer) " + FOCUSABLE, document)[:1]
        index = index_of(target, order)
        if index < 0 or not 0 <= index + step < len(order):
            return PASS
        successor = order[index + step]
        focus(successor)
        if successor.matches("[data-chat-viewport] :not(article)"):
            self._thread.scroller.reveal(successor)
        return None

    def _in_view(self) -> Any:
        thread = self._thread
        if thread.window.following:
            return (thread.bubbles.all() or [None])[-1]
        anchor = thread.view.anchor
        return anchor and anchor.row


def _shown(selector: str, within: Any) -> list[Any]:
    return [element for element in find_all(selector, within) if element.checkVisibility()]
