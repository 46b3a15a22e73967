"""Makes an element like a newer copy of itself, touching only what differs.

The nodes that stay keep the reader's selection, focus, open folds and sideways scrolling, and the
anchor. Whatever is inside an element marked `data-own` is the page's own work, and is left alone.
"""

from typing import Any

from steadychat.browser.platform.dom import as_list

TEXT = 3
LOOK_AHEAD = 40


def morph(old: Any, new: Any, kept: int = 0) -> None:
    """`new` leaves out the first `kept` children, which stay as they are."""
    if old.nodeType == TEXT:
        if new.data.startswith(old.data):  # Setting all of it would clear a selection.
            old.appendData(new.substringData(old.length, new.length))
        else:
            old.data = new.data
    elif not old.hasAttribute("data-own"):
        _copy_attributes(old, new)
        _morph_children(old, as_list(old.childNodes)[kept:], as_list(new.childNodes))


def _copy_attributes(old: Any, new: Any) -> None:
    for attribute in as_list(old.attributes):
        if attribute.name != "open" and not new.hasAttribute(attribute.name):
            old.removeAttribute(attribute.name)
    for attribute in as_list(new.attributes):
        if old.getAttribute(attribute.name) != attribute.value:
            old.setAttribute(attribute.name, attribute.value)


def _morph_children(parent: Any, olds: list[Any], news: list[Any]) -> None:
    end = None
    while olds and news and olds[-1].isEqualNode(news[-1]):
        end = olds.pop()
        news.pop()
    olds.reverse()
    news.reverse()
    while olds and news:
        old, new, surplus = olds[-1], news[-1], len(olds) - len(news)
        if old.isEqualNode(new):
            olds.pop()
            news.pop()
            continue
        # A paragraph keeps its node when a correction adds or removes others above it.
        added, removed = _distance(old, news), _distance(new, olds)
        if added == removed == LOOK_AHEAD and _kind(old) == _kind(new):
            morph(olds.pop(), news.pop())
        elif removed < added or (removed == added and surplus > 0):
            olds.pop().remove()
        else:
            old.before(news.pop())
    for old in olds:
        old.remove()
    for new in reversed(news):
        (end.before if end else parent.append)(new)


def _distance(node: Any, waiting: list[Any]) -> int:
    """How many of `waiting`, from its end, come before an element that equals `node`."""
    for distance in range(1, 0 if node.nodeType == TEXT else min(len(waiting), LOOK_AHEAD)):
        if node.isEqualNode(waiting[-1 - distance]):
            return distance
    return LOOK_AHEAD


def _kind(node: Any) -> object:
    return TEXT if node.nodeType == TEXT else (node.nodeName, node.getAttribute("class") or "")
