"""A model of the browser's DOM, its markup, and the patches that turn one state into another."""

from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple, TypeAlias

Patch = tuple[list[int], int, int, str]
"""(path, start, count, insert): a splice of the node that `path` reaches through `childNodes`.

In a text node it counts UTF-16 units and inserts text; in an element, children and HTML.
"""


class Element(NamedTuple):
    tag: str
    attributes: str
    """As markup, each after a space."""
    children: list["Node"]


class Opaque(NamedTuple):
    """One element that is only ever replaced whole."""

    markup: str
    text: str = ""
    """What stands for it in plain text."""


Node: TypeAlias = str | Element | Opaque


def merged(nodes: Iterable[Node]) -> list[Node]:
    """The nodes as an HTML parser would make them: no text is empty or follows text."""
    result: list[Node] = []
    for node in nodes:
        if not isinstance(node, str):
            result.append(node)
        elif result and isinstance(result[-1], str):
            result[-1] += node
        elif node:
            result.append(node)
    return result


def markup(nodes: Iterable[Node]) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
        elif isinstance(node, Element):
            tag, attributes, children = node
            parts.append(f"<{tag}{attributes}>{markup(children)}</{tag}>")
        else:
            parts.append(node.markup)
    return "".join(parts)


def diff(old: list[Node], new: list[Node], path: list[int], first: int = 0) -> Iterator[Patch]:
    """Patches that turn `old`, the children at `path` from index `first` on, into `new`."""
    for index, (was, now) in enumerate(zip(old, new, strict=False), first):
        if was == now:
            continue
        if isinstance(was, str) and isinstance(now, str):
            kept = was if now.startswith(was) else commonprefix([was, now])  # noqa: RUF071
            yield [*path, index], _units(kept), _units(was[len(kept) :]), now[len(kept) :]
        elif isinstance(was, Element) and isinstance(now, Element) and was[:2] == now[:2]:
            yield from diff(was.children, now.children, [*path, index])
        else:
            yield path, index, 1, markup([now])
    if len(old) != len(new):
        shared = min(len(old), len(new))
        yield path, first + shared, len(old) - shared, markup(new[shared:])


def _units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
