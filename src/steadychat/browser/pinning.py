"""The tools that a selection in the thread offers: Pin, Quote and Correct."""

from __future__ import annotations

from typing import Any

import js

from steadychat.browser.page import Page
from steadychat.browser.platform import api, controls
from steadychat.browser.platform.dom import Timer, control, document, find, focus, listen, notify, t
from steadychat.browser.thread.bubbles import stored_bubble_of
from steadychat.browser.thread.reading import place_of
from steadychat.core import beside

SETTLE_MS = 150


def start(page: Page) -> None:
    SelectionTools(page)


class SelectionTools:
    def __init__(self, page: Page) -> None:
        self._page, self._element = page, find("#selection-tools")
        self._text = ""
        self._range: Any = None
        """With `_text`, the selection as it last settled. A tap may clear it before its click."""
        self._settling = Timer(self._settled)
        listen(document, "selectionchange", self._changed)
        listen(document, "keydown", self._pressed, passive=False)
        listen(self._element, "mousedown", lambda event: event.preventDefault(), passive=False)
        page.thread.scroller.rested.connect(self._follow)
        controls.on({"selection": lambda _: None, "pin": self._pin, "quote": self._quote})
        self._changed(None)

    def _changed(self, _: object) -> None:
        if self._range or not js.getSelection().isCollapsed:
            self._settling.start(SETTLE_MS)

    def _follow(self) -> None:
        if self._range:
            self._settled()

    def _settled(self) -> None:
        selection, viewport = js.getSelection(), self._page.thread.viewport
        chosen = None if selection.isCollapsed else selection.getRangeAt(0).cloneRange()
        inside = chosen and viewport.contains(chosen.startContainer)
        self._text = selection.toString().strip() if inside else ""
        self._range = chosen if self._text else None
        self._element.hidden = not self._range
        if self._range:
            first, end = stored_bubble_of(self._range.startContainer), self._range.endContainer
            # A triple click ends its selection at the start of what follows.
            in_one = bool(first and (first.contains(end) or not self._range.endOffset))
            for action in ("pin", "correct-selection"):
                control(action, self._element).hidden = not in_one
            self._place(self._range.getBoundingClientRect(), viewport.getBoundingClientRect())

    def _place(self, box: Any, room: Any) -> None:
        element = self._element
        gap = beside.TOUCH_GAP if js.matchMedia("(pointer: coarse)").matches else beside.GAP
        left = beside.left_of(box.left + box.width / 2, element.offsetWidth, room.left, room.right)
        top = beside.top_of(box.top, box.bottom, element.offsetHeight, room.top, room.bottom, gap)
        element.style.setProperty("left", f"{round(left)}px")
        element.style.setProperty("top", f"{round(top)}px")
        element.hidden = box.bottom < room.top or box.top > room.bottom

    def _pressed(self, event: Any) -> None:
        """Tab leads from the selection to its tools, and Escape puts them away."""
        if not self._range or self._element.hidden:
            return
        if event.key == "Escape":
            self._done()
        elif event.key == "Tab" and not event.shiftKey and self._is_reading(event.target):
            event.preventDefault()
            focus(find("button:not([hidden])", self._element))

    def _is_reading(self, focused: Any) -> bool:
        return bool(focused.matches("body") or self._page.thread.viewport.contains(focused))

    def _pin(self, _: object) -> None:
        chosen, text = self._range, self._text
        bubble = chosen and stored_bubble_of(chosen.startContainer)
        if bubble:
            place = place_of(self._page.thread, bubble, chosen.startContainer, chosen.startOffset)
            self._done()
            api.post("pins", self._pinned, message_id=place.message_id, text=text, at=place.at())

    def _pinned(self, response: api.Response) -> None:
        notify(t("pinned") if response.ok else response.problem)

    def _quote(self, _: object) -> None:
        text = self._text
        self._done()
        self._page.outbox.quote(text)

    def _done(self) -> None:
        if self._element.contains(document.activeElement):
            focus(self._page.thread.viewport)
        js.getSelection().removeAllRanges()
        self._settled()
