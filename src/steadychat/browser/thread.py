"""The thread: the window of bubbles, its sentinels and the streaming bubble after it."""

import gc

import js

from steadychat.browser.dom import (
    bridge,
    find,
    focus,
    keep_focus,
    notify,
    state,
    t,
)
from steadychat.browser.draft import Draft
from steadychat.browser.indicators import Indicators
from steadychat.browser.pane import BEYOND, Pane, read_page
from steadychat.browser.sentinels import KEEP, Sentinels
from steadychat.core.items import BOTTOM, ELSEWHERE, LATEST, Change, Held, Item
from steadychat.core.window import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Listener:
    """Whoever wants to know what happens in the thread."""

    def entered(self, item: Item, bubble: "Any") -> None: ...

    def left(self, item: Item, bubble: "Any") -> None: ...

    def landed(self, view: str) -> None: ...

    def moved(self) -> None: ...

    def rested(self) -> None: ...


def id_of(bubble: "Any") -> str:
    return str(bubble.getAttribute("data-message-id") or bubble.getAttribute("data-streaming"))


class Thread(Pane):
    path = "history"

    def __init__(self) -> None:
        viewport, self._holder = find("[data-chat-viewport]"), find("#draft")
        # The reader may have scrolled up while Python was loading.
        floor = min(bridge.openedAt, viewport.scrollHeight - viewport.clientHeight)
        following = not state["opens_at"] and viewport.scrollTop >= floor - 1
        window = Window(
            read_page(state["messages"]), state["page_size"], state["window_max"], following
        )
        window.length = state["length"]
        self.listeners: list[Listener] = []
        self.draft = Draft(self._holder.firstChild) if self._holder.firstChild else None
        self._at = ""
        self._on_latest: Callable[[bool], None] | None = None
        self._indicators = Indicators()
        super().__init__(
            window, find("main"), viewport, [find("[data-message-list]"), self._holder]
        )
        self._sentinels = Sentinels(self)
        self._indicate()

    # Going places

    def jump(self, message_id: str, at: str = "", refresh: bool = False) -> None:
        """`at` is a place within the bubble, as `core.place` writes it."""
        self._at = at
        if not (self.draft and self.draft.id == message_id):
            self.update(self.window.jump(message_id, refresh))
        elif self.draft.element.isConnected:
            self.window.latest()  # Overtakes whatever is in flight.
            self.update(Change(view=message_id))
        else:
            self.latest(lambda there: self._jump_if_shown(message_id, at))

    def _jump_if_shown(self, message_id: str, at: str) -> None:
        if self.row(message_id):
            self.jump(message_id, at)

    def jump_to_reply(self) -> None:
        if self.draft:
            self.jump(self.draft.id)

    def jump_to_question(self, number: int) -> None:
        self._at = ""
        self.update(self.window.jump_to_question(number))

    def latest(self, then: "Callable[[bool], None] | None" = None, refresh: bool = False) -> None:
        """`then` hears whether the latest page could be had."""
        self._on_latest = then or self._on_latest
        self.update(self.window.latest(refresh))

    def item_of(self, element: "Any") -> "Item | None":
        return self.window.find(id_of(element.closest("article")))

    def turn_in_view(self) -> int:
        anchor, items = self.scroller.anchor, self.window.items
        item = anchor and self.window.find(id_of(anchor.row))
        return item.turn if item else items[-1].turn if items else 0

    # The live channel

    def heard(self, frame: "Any") -> None:
        change = self.window.heard(frame["revision"], frame["length"], frame["kept"], self.near(0))
        if self.draft:
            self.draft.ended = self.draft.id != frame["reply"]
        self.update(change)

    def arrived(self, item: Item, revision: int, markup: "Any") -> None:
        watched = bool(self.draft and self.draft.id == item.id)
        self.update(self.window.arrived(item, revision, self.held(), watched), markup)

    def begin_draft(self, draft_id: str, markup: "Any") -> None:
        def replace() -> None:
            former = self.draft
            self._drop_draft()
            if not self.window.find(draft_id):
                bridge.insert(self._holder, "beforeend", markup, "draft")
                self.draft = Draft(self._holder.firstChild)
                if former and former.id == draft_id:
                    former.pass_fold(self.draft.element)
                self.show()

        self.scroller.hold(replace)

    def patch_draft(self, frame: "Any", markup: "Any") -> None:
        draft = self.draft
        if draft:
            self.scroller.hold(lambda: draft.patch(frame, markup), streamed=True)
            if not draft.tall and draft.element.offsetHeight > self.scroller.height:
                draft.tall = True
                self._indicate()

    def _drop_draft(self) -> None:
        keep_focus(self._holder, self.scroller.viewport)
        self._holder.replaceChildren()
        self.draft = None

    # What a pane asks

    def row(self, item_id: str) -> "Any":
        return find(f'[data-message-id="{item_id}"]', self.list) or find(
            f'[data-streaming="{item_id}"]', self._holder
        )

    def twin(self, row: "Any") -> "Any":
        return self.row(id_of(row))

    def distance(self, item_id: str) -> float:
        return float(bridge.distance(self.scroller.viewport, self.row(item_id), self._at))

    def held(self) -> Held:
        if state["embedded"]:  # It shows one page, so only a reader looking back holds any more.
            self.scroller.settle()
            return Held(None if self.window.following else self.near(0))
        return Held(self.near(KEEP), self._selected())

    def _selected(self) -> "tuple[int, int] | None":
        selection = js.getSelection()
        if selection.isCollapsed:
            return None
        items = self.window.items
        positions = [i.position for i in items if selection.containsNode(self.row(i.id), True)]
        if self.draft and selection.containsNode(self.draft.element, True):
            positions.append(BEYOND)
        return (positions[0], positions[-1]) if positions else None

    def insert(self, item: Item, where: str, markup: "Any") -> None:
        bridge.insert(self.list, where, markup, item.id)
        if self.draft and self.draft.id == item.id:
            if self.draft.finished:
                self.draft.become(self.row(item.id))
            else:
                self.draft.pass_fold(self.row(item.id))
            self._drop_draft()
        bubble = self.row(item.id)
        for listener in self.listeners:
            listener.entered(item, bubble)

    def remove(self, item: Item, row: "Any") -> None:
        for listener in self.listeners:
            listener.left(item, row)
        row.remove()

    def show(self) -> None:
        window, draft = self.window, self.draft
        # An ended reply stays until its message is here, or the text would vanish for a moment.
        if draft and draft.ended and not (window.behind or window.stale):
            self._drop_draft()
        elif draft and window.at_live_edge != draft.element.isConnected:
            keep_focus(self._holder, self.scroller.viewport)
            self._holder.replaceChildren(*[draft.element] if window.at_live_edge else [])
        self._indicate()

    def _indicate(self) -> None:
        self._indicators.show(self.window, bool(self.draft and self.draft.tall))

    def updated(self, change: "Change | None") -> None:
        window = self.window
        if change and (change.added or change.dropped or change.view):
            self._sentinels.look()
        if change and change.view:
            self._at = ""
            if change.view != BOTTOM:
                bubble = self.row(change.view)
                focus(find("[data-editor]", bubble) or bubble)
            self._indicate()
            for listener in self.listeners:
                listener.landed(change.view)
        if change and change.dropped:
            gc.collect()  # Or MicroPython would keep the recycled DOM alive for a long while.
        if self._on_latest and not (window.in_flight and window.in_flight.kind == LATEST):
            then, self._on_latest = self._on_latest, None
            then(ELSEWHERE not in window.failures)

    def minds_wheel(self) -> bool:
        return self.window.at_live_edge  # Elsewhere there is no following to begin or end.

    def missed(self) -> None:
        notify(t("message_gone"))

    def scrolled(self) -> None:
        if self._sentinels.following != self.window.following:
            self._sentinels.look()
        self._indicate()
        for listener in self.listeners:
            listener.moved()

    def resized(self) -> None:
        self._sentinels.look()

    def rested(self) -> None:
        super().rested()
        for listener in self.listeners:
            listener.rested()
