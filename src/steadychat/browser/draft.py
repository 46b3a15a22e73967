"""The streaming bubble. Its text goes from the socket to the DOM without passing through here."""

import js

from steadychat.browser.dom import bridge, document, find, find_all, focus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Draft:
    def __init__(self, element: "Any") -> None:
        self.element = element
        self.id: str = element.getAttribute("data-streaming")
        self.finished = False
        """Its DOM is exactly the stored message's, so it can become that message's bubble."""
        self.ended = False
        self.tall = False
        """It has outgrown the viewport."""
        self._answer, self._status = find_all(":scope > *", element)[-2:]
        self._reasoning = find(".reasoning > .prose", element)

    def patch(self, frame: "Any", markup: "Any") -> None:
        bridge.patch(self._answer, markup, "answer")
        if self._reasoning:
            bridge.patch(self._reasoning, markup, "reasoning")
        if "status" in frame:
            self._status.textContent = frame["status"]
        self.finished = "finished" in frame

    def pass_fold(self, successor: "Any") -> None:
        """A copy that replaces it must be as tall above the reader."""
        fold = find(".reasoning", successor)
        if fold and self._reasoning:
            fold.open = self._reasoning.parentElement.open

    def become(self, bubble: "Any") -> None:
        """Takes the place of its stored copy, keeping its own nodes and what the reader did."""
        element, selection = self.element, js.getSelection()
        # Moving a node clears a selection in it, its scroll positions and the focus.
        ends = (
            selection.anchorNode,
            selection.anchorOffset,
            selection.focusNode,
            selection.focusOffset,
        )
        selected = not selection.isCollapsed and selection.containsNode(element, True)
        focused = document.activeElement
        had_focus = element.contains(focused)
        scrolled = [(wide, wide.scrollLeft) for wide in find_all("pre, .wide", element)]
        element.removeAttribute("data-streaming")
        element.removeAttribute("aria-busy")
        for name in ("data-message-id", "data-status", "aria-label"):
            element.setAttribute(name, bubble.getAttribute(name))
        self._status.replaceWith(find(":scope > footer", bubble))
        bubble.replaceWith(element)
        for wide, left in scrolled:
            if left:
                wide.scrollLeft = left
        if had_focus:
            focus(focused)
        if selected:
            bridge.attempt(selection, "setBaseAndExtent", *ends)
