"""Finding a spot in a message again: in its Markdown, or in its HTML after a correction."""

from typing import Any

from steadychat.browser.platform.dom import as_list, document, focus
from steadychat.core.anchor import Anchor
from steadychat.core.corrections import SOUGHT_LENGTHS, locate

SHOW_TEXT = 4


def offset_of(bubble: Any, anchor: Anchor) -> int:
    return len(_before(bubble, anchor.node, min(anchor.index, anchor.node.length)).textContent)


def follow(anchor: Anchor, bubble: Any, words: str, at: int) -> None:
    """Moves the anchor to its words, which a change earlier in their paragraph has shifted."""
    text = bubble.textContent
    at = locate(words, text, offset_of(bubble, anchor) if anchor.node.isConnected else at)
    if text[at:].startswith(words[: SOUGHT_LENGTHS[-1]]):
        nodes = document.createTreeWalker(bubble, SHOW_TEXT)
        while (node := nodes.nextNode()) and at >= len(node.data):
            at -= len(node.data)
        if node:  # JavaScript counts a character beyond U+FFFF as two.
            anchor.node = node
            anchor.index = at + sum(ord(each) > 0xFFFF for each in node.data[:at])


def _before(bubble: Any, node: Any, index: int) -> Any:
    """A copy of all in the bubble that comes before a spot."""
    span = document.createRange()
    span.setStart(bubble, 0)
    span.setEnd(node, index)
    return span.cloneContents()


def words_at(bubble: Any, node: Any, index: int) -> tuple[str, float]:
    """The words that begin at a spot, and what share of the message's text lies before it."""
    words = node.substringData(index, 80) if node.nodeName == "#text" else ""
    return words, _length(_before(bubble, node, index)) / max(_length(bubble), 1)


def _length(parent: Any) -> int:
    return sum(len(part.textContent) for part in as_list(parent.children) if part.matches(".prose"))


def put_caret(field: Any, text: str, at: int, selected: str) -> None:
    """With its line second from the top. No browser says where a textarea's lines are.

    The words that were `selected` are selected again, unless they have Markdown among them.
    """
    field.value, field.style.height = "", "0"
    line = field.scrollHeight
    field.value = text[:at]
    caret, top = field.textLength, field.scrollHeight - 2 * line
    field.value = selected if text[at:].startswith(selected) else ""
    end = caret + field.textLength
    field.value, field.style.height = text, ""
    field.setSelectionRange(caret, end)
    focus(field)
    field.scrollTop = top
