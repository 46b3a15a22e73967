"""Markdown to a syntax tree. comrak's binding gives only HTML, so the tree is read from that."""

import re
from dataclasses import dataclass
from html import unescape

import comrak

from steadychat.render.dialect import shield

MAX_DEPTH = 40

_EXTENSIONS = comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.tasklist = _EXTENSIONS.strikethrough = _EXTENSIONS.autolink = True
_EXTENSIONS.math_dollars = _EXTENSIONS.math_latex = _EXTENSIONS.cjk_friendly_emphasis = True
_RENDER = comrak.RenderOptions()
_RENDER.escape = _RENDER.hardbreaks = _RENDER.sourcepos = _RENDER.compact_html = True

# comrak escapes every "<" and ">" that is not its own, in attributes too.
_TOKEN = re.compile(r"<(/?)(\w+)([^>]*)>([^<]*)")
_POSITION = re.compile(r'data-sourcepos="(\d+):(\d+)')
_PADDING = re.compile(r"</td>(?:<td[^>]*></td>){8,}+(?=</tr>)")
_NESTING = {"blockquote", "ul", "ol", "em", "strong", "del"}


@dataclass(slots=True)
class Syntax:
    """An element as comrak wrote it. Its text still holds shields."""

    tag: str
    attributes: str
    children: list["Syntax | str"]

    def get(self, name: str) -> str:
        return unescape(self.attributes.partition(f' {name}="')[2].partition('"')[0])

    def last(self) -> "Syntax":
        """Its last child, where that can only be an element."""
        child = self.children[-1]
        assert isinstance(child, Syntax)
        return child

    def text(self) -> str:
        return "".join(c if isinstance(c, str) else c.text() for c in self.children)

    def start(self) -> tuple[int, int]:
        """Its line and column in the source, from 0."""
        match = _POSITION.search(self.attributes)
        return (int(match[1]) - 1, int(match[2]) - 1) if match else (0, 0)


def parse(source: str) -> Syntax:
    html = comrak.render_markdown(shield(source), _EXTENSIONS, None, _RENDER)
    # A browser would read "&#13;" back as a line feed.
    html = _PADDING.sub("</td>", html).replace("\r", "\n")
    stack = [Syntax("", "", [])]
    too_deep = 0
    for closing, tag, attributes, text in _TOKEN.findall(html):
        void = attributes.endswith("/")
        if too_deep or (len(stack) > MAX_DEPTH and tag in _NESTING and not closing):
            too_deep += -1 if closing else not void
        elif closing:
            stack.pop()
        else:
            node = Syntax(tag, attributes, [])
            stack[-1].children.append(node)
            if not void:
                stack.append(node)
        if text:
            stack[-1].children.append(unescape(text))
    return stack[0]
