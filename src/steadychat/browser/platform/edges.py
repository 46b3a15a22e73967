"""The rows at a pane's ends, and its notice, which say "Loading…" or offer a retry."""

from typing import Any

from steadychat.browser.platform.dom import find, from_template, keep_focus
from steadychat.core.items import ELSEWHERE, NEWER, OLDER
from steadychat.core.window import Window


class Edges:
    def __init__(self, root: Any, viewport: Any) -> None:
        self._viewport = viewport
        self._elements = {
            edge: find(f'[data-edge="{edge}"]', root) for edge in (OLDER, NEWER, ELSEWHERE)
        }
        self._shown: dict[str, str] = {}

    def show(self, window: Window) -> None:
        for edge, element in self._elements.items():
            state = window.edge_state(edge)
            if state != self._shown.get(edge):
                self._shown[edge] = state
                self._show(element, state)

    def _show(self, element: Any, state: str) -> None:
        failure = find(".failure", element)
        if failure or state in ("failed", "end"):
            keep_focus(element, self._viewport)
        element.setAttribute("data-state", state)
        if failure:
            failure.remove()
        if state == "failed":
            element.append(from_template("failure"))
