"""Shows stored messages afresh when they have changed, whoever changed them.

The state frame counts the conversation's amendments. When that number grows, we ask for the
window's bubbles that have changed since the number that we last saw.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from steadychat.browser.platform import api
from steadychat.browser.platform.dom import Timer, bridge, find, find_all, state
from steadychat.browser.platform.morph import morph
from steadychat.browser.revising.spots import follow, offset_of
from steadychat.browser.thread.thread import Thread
from steadychat.core.anchor import WHOLE
from steadychat.core.corrections import SOUGHT_LENGTHS
from steadychat.core.items import Request

RETRY_MS = 3000
ALL = -1
WIDGET = "[data-widget]"


class Refresher:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._shown = self._latest = state["conversation"]["amended"]
        self._waiting: list[Callable[[], object]] = []
        self._asking = False
        self._overtaken: Request | None = None
        self._retry = Timer(self._ask)
        thread.pane.changed.connect(lambda _: self._ask())

    def on_amended(self, number: int) -> None:
        if number > self._latest:
            self._latest = number
            self.refresh()

    def refresh_all(self) -> None:
        self._shown = ALL
        self.refresh()

    def refresh(self, then: Callable[[], object] = lambda: None) -> None:
        # A page that is on its way may have been read before the change, so it lands first.
        self._overtaken = self._thread.window.in_flight
        self._waiting.append(then)
        self._ask()

    def _ask(self) -> None:
        window = self._thread.window
        blocked = self._overtaken and self._overtaken is window.in_flight
        if blocked or self._asking or not self._waiting or not window.items:
            return
        waiting, since, latest = self._waiting, self._shown, self._latest
        self._waiting, self._shown, self._asking = [], latest, True

        def answered(response: api.Response) -> None:
            self._asking = False
            if response.ok:
                self._show(response.data["ids"], response.markup)
                _show_questions(response.data["questions"], response.markup)
                for then in waiting:
                    then()
                self._ask()
            else:
                self._waiting += waiting
                self._shown = min(since, self._shown)
                if not 400 <= response.status < 500:
                    self._retry.start(RETRY_MS)

        ends = {"first": window.items[0].id, "last": window.items[-1].id}
        for end in ("first", "last"):
            if listed := find(f"[data-turn-nav] li:{end}-of-type > [data-turn-id]"):
                ends[end + "_question"] = listed.dataset.turnId
        api.get("history/changed", answered, since=since, **ends)

    def _show(self, ids: list[str], markup: Any) -> None:
        thread = self._thread

        def show() -> None:
            for message_id in ids:
                if thread.window.find(message_id):
                    self._replace(thread.bubbles.row(message_id), bridge.parse(markup, message_id))

        thread.view.hold(show)
        thread.pane.update()  # Which draws new widgets.

    def _replace(self, bubble: Any, fresh: Any) -> None:
        bubbles, anchor = self._thread.bubbles, self._thread.view.anchor
        bubbles.left.send(bubble)
        _carry_over(bubble, fresh)
        for drawn, widget in zip(find_all(WIDGET, bubble), find_all(WIDGET, fresh)):
            if drawn.dataset.number != widget.dataset.number:  # It saves its state by that number.
                drawn.replaceWith(widget.cloneNode(True))
        if anchor and anchor.index != WHOLE and bubble.contains(anchor.node):
            at = offset_of(bubble, anchor)
            words = bubble.textContent[at : at + SOUGHT_LENGTHS[0]]
            morph(bubble, fresh)
            follow(anchor, bubble, words, at)
        else:
            morph(bubble, fresh)
        bubbles.entered.send(bubble)


def _show_questions(ids: list[str], markup: Any) -> None:
    """In the navigator."""
    for question_id in ids:
        if preview := find(f'[data-turn-id="{question_id}"] > span'):
            morph(preview, find("span", bridge.parse(markup, "question " + question_id)))


def _carry_over(bubble: Any, fresh: Any) -> None:
    """Copies what the page has added, so that `morph` leaves it: editors, and a search's marks."""
    for editor in find_all(":scope > .editor", bubble):
        fresh.prepend(editor.cloneNode(True))
    for part in find_all("[data-part]:has(mark)", bubble):
        successor = find(f'[data-part="{part.dataset.part}"]', fresh)
        if successor and successor.textContent == part.textContent:
            successor.replaceWith(part.cloneNode(True))
