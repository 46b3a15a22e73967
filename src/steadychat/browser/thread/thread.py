"""The thread: a pane of bubbles, and the places that it can be sent to."""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import Any

import js

from steadychat.browser.platform.dom import bridge, find, focus, notify, state, t
from steadychat.browser.platform.pane import Pane
from steadychat.browser.thread.bubbles import Bubbles, id_of
from steadychat.browser.thread.sentinels import KEEP, Sentinels
from steadychat.core.events import Signal
from steadychat.core.items import BEYOND, BOTTOM, ELSEWHERE, LATEST, Change, Held, Item, read_page
from steadychat.core.place import Place
from steadychat.core.scroll import Measure, opened_following
from steadychat.core.window import Window


class Thread:
    def __init__(self) -> None:
        self.landed = Signal()
        """A jump, or a return to the latest message, has arrived."""
        self.viewport = viewport = find("[data-chat-viewport]")
        now = Measure(
            viewport.scrollTop, viewport.clientHeight, viewport.scrollHeight, js.devicePixelRatio, 0
        )
        self.window = Window(
            read_page(state["messages"]),
            state["conversation"]["length"],
            state["page_size"],
            state["window_max"],
            not state["opening"] and opened_following(bridge.openedAt, now),
        )
        self.bubbles = Bubbles(viewport)
        self.pane = Pane(self.window, "history", find("main"), viewport, self.bubbles, self)
        self.view, self.scroller = self.pane.view, self.pane.scroller
        self._place = Place("")
        self._on_latest: list[Callable[[bool], object]] = []
        Sentinels(self.pane)
        self.pane.changed.connect(self._changed)
        self.pane.missed.connect(lambda: notify(t("message_gone")))

    def go(self, place: Place, refresh: bool = False) -> None:
        self._place, window = place, self.window
        if place.message_id != self.bubbles.reply_id:
            self.pane.update(window.jump(place.message_id, refresh))
        elif window.at_live_edge:
            self.pane.update(window.jump_to_reply(place.message_id))
        else:
            self.latest(lambda there: self.go(place) if there else None)

    def go_to_question(self, number: int) -> None:
        self._place = Place("")
        self.pane.update(self.window.jump_to_question(number))

    def latest(self, then: Callable[[bool], object] | None = None, refresh: bool = False) -> None:
        """`then` hears whether the latest page could be had."""
        self._on_latest += [then] if then else []
        self.pane.update(self.window.latest(refresh))

    def item_of(self, element: Any) -> Item | None:
        return self.window.find(id_of(element))

    # What its pane asks

    def landing(self, item_id: str) -> float:
        place = self._place if self._place.message_id == item_id else Place(item_id)
        top = bridge.placeTop(self.bubbles.row(item_id), place.part, place.offset)
        return self.scroller.offset_at(top) - place.y

    def held(self) -> Held:
        if state["embedded"]:  # It shows one page, so only a reader looking back holds any more.
            self.view.settle()
            return Held(None if self.window.following else self.pane.near(0))
        return Held(self.pane.near(KEEP), self._selected())

    def _selected(self) -> tuple[int, int] | None:
        selection = js.getSelection()
        if selection.isCollapsed:
            return None
        positions = [item.position for item in self.window.items] + [BEYOND]
        pairs = zip(positions, self.bubbles.all())
        selected = [at for at, bubble in pairs if selection.containsNode(bubble, True)]
        return (selected[0], selected[-1]) if selected else None

    def _changed(self, change: Change) -> None:
        window = self.window
        # Away from the live edge, there is no following for a wheel to begin or end.
        self.scroller.listen_to_wheel(window.at_live_edge)
        if change.view:
            self._place = Place("")
            if change.view != BOTTOM:
                bubble = self.bubbles.row(change.view)
                focus(find("[data-editor]", bubble) or bubble)
            self.landed.send()
        if change.dropped:
            gc.collect()  # Or MicroPython would keep the recycled DOM alive for a long while.
        if not (window.in_flight and window.in_flight.kind == LATEST):
            listeners, self._on_latest = self._on_latest, []
            for then in listeners:
                then(ELSEWHERE not in window.failures)
