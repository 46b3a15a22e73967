"""A small DOM that takes patches as the page does, and replies to try it with."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from steadychat.render import Stream

APPLY = """(root, patches) => {
  for (const [path, start, count, insert] of patches) {
    const node = path.reduce((parent, index) => parent.childNodes[index], root);
    if (node.nodeType === Node.TEXT_NODE) {
      node.replaceData(start, count, insert);
      continue;
    }
    // One for all: each live range slows every later change until it is collected.
    const range = (globalThis.patchRange ??= document.createRange());
    range.setStart(node, start);
    range.setEnd(node, start + count);
    range.deleteContents();
    if (insert) range.insertNode(range.createContextualFragment(insert));
  }
}"""


@dataclass
class Node:
    tag: str
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)
    data: str = ""

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def all(self, tag):
        return [node for node in self.walk() if node.tag == tag]

    @property
    def text(self):
        return "".join(node.data for node in self.walk())

    def apply(self, patches):
        for path, start, count, insert in patches:
            node = self
            for index in path:
                node = node.children[index]
            if node.tag == "#text":
                units = bytearray(node.data.encode("utf-16-le"))
                assert 2 * (start + count) <= len(units)
                units[2 * start : 2 * (start + count)] = insert.encode("utf-16-le")
                node.data = units.decode("utf-16-le")
            else:
                assert start + count <= len(node.children)
                node.children[start : start + count] = parse(insert).children


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.stack = [Node("root")]

    def handle_starttag(self, tag, attrs):
        node = Node(tag, dict(attrs))
        self.stack[-1].children.append(node)
        if tag not in ("br", "hr", "img"):
            self.stack.append(node)

    def handle_endtag(self, tag):
        assert self.stack.pop().tag == tag

    def handle_data(self, data):
        self.stack[-1].children.append(Node("#text", data=data))


def parse(html):
    parser = _Parser()
    parser.feed(html)
    parser.close()
    (root,) = parser.stack
    return root


def chunks(text, size):
    return [text[i : i + size] for i in range(0, len(text), size)]


def updates(parts):
    """The patches of each feed, and then of the finish."""
    stream = Stream()
    return [*map(stream.feed, parts), stream.finish()]


def _repeat(unit, size):
    return "".join(unit.format(n) for n in range(size // len(unit) + 1))


SHAPES = {
    "prose": lambda n: _repeat(
        "The {} lanterns of the *harbour* went out. " + "So it goes. " * 20 + "\n\n", n
    ),
    "paragraph": lambda n: _repeat("The {} lanterns of the harbour went out one by one. ", n),
    "marked paragraph": lambda n: _repeat("The **{} lanterns** of the `harbour` *went* out. ", n),
    "chinese paragraph": lambda n: _repeat("港口的第{}盏灯**熄灭了**，她没有回头。", n),
    "poem": lambda n: _repeat("The {} lanterns of the *harbour* went out\n", n),
    "code": lambda n: "```python\n" + _repeat("    lantern = step({}, 'x')  # out\n", n) + "```",
    "table": lambda n: "| name | count |\n|:--|--:|\n" + _repeat("| a **lantern** | {} |\n", n),
    "wide table": lambda n: (
        "|n" * 64 + "|\n" + "|-" * 64 + "|\n" + _repeat("| a **lantern** | {0} " * 32 + "|\n", n)
    ),
    "list": lambda n: _repeat("1. The {} lanterns of the *harbour* went out\n", n),
    "nested list": lambda n: "- all\n" + _repeat("  - The {} lanterns of the harbour\n", n),
    "quote": lambda n: _repeat("> The {} lanterns of the harbour went out\n>\n", n),
    "code in a list": lambda n: "1. Run\n   ```js\n" + _repeat("   light({}, 'lantern');\n", n),
}
"""One block, or one kind of block, of about the given number of characters."""

FRAGMENTS = [
    *["word ", "Two words. ", "你好。", "שלום ", "😀", "x", "7", " ", "  ", "    ", "\t"],
    *["\n", "\n", "\n", "\n\n", "\n\n", "\r\n", "\r", "\0", "\ud83d", "\ufeff", "\ufdd0", "&#13;"],
    *["\n- ", "\n  - ", "\n1. ", "\n   ", "\n> ", "> ", "- ", "2) ", "- [x] ", "\n# ", "#"],
    *["\n---\n", "\n===\n", "\n```\n", "\n```py\n", "\n   ```js\n", "~~~", '"""', "/*", "*/"],
    *["\n| a | b |\n|:-|-:|\n", "| 1 | two |\n", "|", "*", "**", "_", "~~", "`", "\\", "&amp;"],
    *["$", "$$", "\n$$\n", "\\(", "\\)", "\n\\[\n", "\\]", "$\\frac{a}{b}$", "$\\text{<b>}$"],
    *["[", "]", "[a]", "](https://a.example)", "![", "[^1]", "[^n]", "\n[^n]: ", "\n[a]: "],
    *["https://b.example", "<https://c.example>", "，", "<br>", "<div>", "<!--", "</p>", "<"],
    *["\n```md\n", "\\begin{cases}", "\\end{cases}", "<sub>", "</sub>", "C:\\", "[1]", "\n10. "],
    *["\n3 * 4", "\n+ 5", "\n- 2", ">=", "](x)", "[1, 2]", "(*)", "__init__"],
    *["![i](data:image/png;base64,", "AAAA", ")", "\na | b\n-|-\n", "www.a.example", "a@b.example"],
]
"""Bits of syntax that, strung together at random, meet in every way."""
