"""Jumps to something inside a message, whose place is known only once its bubble is here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from steadychat.browser.platform.dom import document
from steadychat.browser.thread.reading import place_of
from steadychat.browser.thread.thread import Thread
from steadychat.core.anchor import WHOLE
from steadychat.core.place import Place


class Jumps:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._waiting: tuple[str, Callable[[Any], Place]] | None = None
        thread.landed.connect(self._landed)

    def to(self, message_id: str, locate: Callable[[Any], Place]) -> None:
        """`locate` is given the bubble. Nothing is painted between its arrival and the jump."""
        thread = self._thread
        here = thread.window.find(message_id)
        self._waiting = None if here else (message_id, locate)
        thread.go(locate(thread.bubbles.row(message_id)) if here else Place(message_id))

    def place(self, bubble: Any, element: Any, y: float) -> Place:
        """That of an element's first character, `y` below the top; with none, the bubble's top."""
        place = place_of(self._thread, bubble, element or bubble, WHOLE)
        place.y = round(y) if element else 0
        return place

    def _landed(self) -> None:
        waiting, self._waiting = self._waiting, None
        bubble = waiting and self._thread.bubbles.row(waiting[0])
        # A jump gives its bubble the focus. If this one has none, another jump overtook ours.
        if waiting and bubble and bubble.contains(document.activeElement):
            self._thread.go(waiting[1](bubble))
