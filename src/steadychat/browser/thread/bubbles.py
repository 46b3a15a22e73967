"""The thread's elements: a bubble for each item of the window, and the running reply after them."""

from typing import Any

import js

from steadychat.browser.platform.dom import bridge, document, find, find_all, focus, keep_focus
from steadychat.browser.platform.morph import morph
from steadychat.core.events import Signal
from steadychat.core.items import Item


def id_of(element: Any) -> str:
    """The id of the message that the element is in."""
    bubble = element.closest("article")
    return str(bubble.getAttribute("data-message-id") or bubble.getAttribute("data-streaming"))


def stored_bubble_of(node: Any) -> Any:
    """For an element or a text node. Falsy outside a bubble, and in the running reply."""
    return (node if node.nodeType == 1 else node.parentElement).closest("[data-message-id]")


class Bubbles:
    def __init__(self, viewport: Any) -> None:
        self.entered = Signal()
        """Sends a stored message's bubble as it joins the page, while the view is held."""
        self.left = Signal()
        self.list, self._holder = find("[data-message-list]"), find("#reply")
        self.lists = [self.list, self._holder]
        self._viewport = viewport
        self.reply = self._holder.firstElementChild
        """The running reply's bubble. Away from the live edge it is kept, out of the page."""
        self.reply_id = id_of(self.reply) if self.reply else None
        self.reopened: str | None = None
        """A message that is being continued: on leaving the list it becomes the running reply."""

    def all(self) -> list[Any]:
        return find_all(":scope > article", self.list) + find_all(":scope > *", self._holder)

    def row(self, item_id: str) -> Any:
        return document.getElementById("m" + item_id)

    def current(self, row: Any) -> Any:
        return self.row(id_of(row))

    def insert(self, item: Item, where: str, markup: Any) -> None:
        bubble = bridge.parse(markup, item.id)
        if item.id == self.reply_id:
            stored, bubble, self.reply, self.reply_id = bubble, self.reply, None, None
            morph(bubble, stored)
            _move(bubble, self.list, where)
        else:
            self.list.insertAdjacentElement(where, bubble)
        self.entered.send(bubble)

    def remove(self, item: Item) -> None:
        bubble = self.row(item.id)
        self.left.send(bubble)
        if item.id == self.reopened:
            self.drop_reply()
            self.reply, self.reply_id, self.reopened = bubble, item.id, None
            _move(bubble, self._holder, "beforeend")
            bubble.setAttribute("data-streaming", item.id)
            bubble.removeAttribute("data-message-id")
        else:
            bubble.remove()

    def set_reply(self, reply_id: str, markup: Any, kept: int) -> None:
        bubble = bridge.parse(markup, "bubble")
        if reply_id == self.reply_id:
            morph(self.reply, bubble, kept)
        elif not kept:  # Otherwise its stored message has come first, by a page of history.
            self.drop_reply()
            self.reply, self.reply_id = bubble, reply_id

    def show_reply(self, shown: bool) -> None:
        if self.reply and shown != self.reply.isConnected:
            keep_focus(self._holder, self._viewport)
            self._holder.replaceChildren(*[self.reply] if shown else [])

    def drop_reply(self) -> None:
        self.show_reply(False)
        self.reply, self.reply_id = None, None


def _move(element: Any, parent: Any, where: str) -> None:
    """Moving a node clears a selection in it, its scroll positions and the focus: put them back."""
    selection, focused = js.getSelection(), document.activeElement
    ends = selection.anchorNode, selection.anchorOffset, selection.focusNode, selection.focusOffset
    selected = not selection.isCollapsed and selection.containsNode(element, True)
    scrolled = [(wide, wide.scrollLeft) for wide in find_all("pre, .wide", element)]
    parent.insertAdjacentElement(where, element)
    for wide, left in scrolled:
        if left:
            wide.scrollLeft = left
    if element.contains(focused):
        focus(focused)
    if selected:
        bridge.attempt(selection, "setBaseAndExtent", *ends)
