"""A reply as it arrives, turned into patches for the page."""

import re

from steadychat.render.dialect import Definitions
from steadychat.render.dialect.masks import clean
from steadychat.render.document import Document
from steadychat.render.embedded import EmbeddedImages
from steadychat.render.pieces import decided
from steadychat.render.tree import Patch, diff, markup

MAX_HELD = 300
"""How many characters may wait for the syntax that they are in to be closed."""

# Closed inline syntax, to be skipped, or the `open` syntax that the text ends in.
_INLINE = re.compile(
    r"""(?=[\\`*~$\[!<]) (?:
        \\begin\{(?P<name>[a-z*]++)\}.+?\\end\{(?P=name)\} | <(?:su[bp]|kbd)>[^\n]*?</\w++>
      | \\(?!begin|b(?:eg?|egi)?\Z)[^(\[\n] | (?P<ticks>`++)[^\n]+?(?P=ticks)
      | (?P<mark>\*{1,3}+|~~)(?=\S)[^\n]+?(?P=mark) | \$\$.+?\$\$ | \$[^$\n]+\$
      | \\\(.+?\\\) | \\\[.+?\\\] | !?\[[^\]\n]*+\](?:\([^)\n]*+\)|(?=[^(]))
      | (?P<open> (?: (?:`++|(?:\*{1,3}+|~~)(?!\s)|\\\(|!?\[|<(?:su[bp]|kbd)>) [^\n]*+
                    | \$(?![\d\s$])[^\n]{0,60}+ | (?:\$\$|\\\[|\\begin)(?:(?!\n\n).)*+
                    | ~ | (?<!\S)! | \\[begi]{0,4} | <[a-z]{0,3}\ ?/? ) \Z ))""",
    re.X | re.S,
)
# A first row, which is a paragraph until the second has come.
_TABLE_HEAD = re.compile(r"^(?!.*\|).*\n( *\|.*\n?)\Z", re.M)


class Stream:
    """Patches, applied in order to an empty element, that end as `to_html` of the whole text."""

    def __init__(self) -> None:
        self._images = EmbeddedImages()
        self._document = Document(Definitions(), self._images)
        self._chunks: list[str] = []
        self._shown = "\n"
        """The last lines that the document has."""
        self._held = ""
        self._after_return = False

    def feed(self, text: str) -> list[Patch]:
        if not text:
            return []
        cleaned = clean(text.removeprefix("\n") if self._after_return else text)
        cleaned = self._images.feed(cleaned)
        self._after_return = text.endswith("\r")
        self._chunks.append(cleaned)
        recent, start = self._shown + self._held + cleaned, len(self._shown)
        end = max(start, _presentable(recent, start))
        self._shown, self._held = recent[:end][-2 * MAX_HELD :], recent[end:]
        return self._document.extend(recent[start:end]) if end > start else []

    def finish(self) -> list[Patch]:
        self._chunks.append(last := self._images.finish())
        patches = self._document.extend(self._held + last)
        self._held = ""
        text = "".join(self._chunks)
        definitions = Definitions(text)
        if definitions.lines:
            streamed = self._document
            self._document = Document.whole(text, definitions, self._images)
            patches += diff(streamed.nodes(), self._document.nodes(), [])
        return patches

    def html(self) -> str:
        """The markup that the patches so far add up to."""
        return markup(self._document.nodes())


def _presentable(text: str, shown: int) -> int:
    """How much of `text` can be shown without half-written syntax at its end."""
    floor = len(text) - MAX_HELD
    text = text[: max(len(decided(text)), floor)]
    start = max(text.rfind("\n\n"), floor - 2 * MAX_HELD, 0)
    if "|" in text[start:] and (head := _TABLE_HEAD.search(text, start)):
        end = head.start(1)
    else:
        opened = (m.start() for m in _INLINE.finditer(text, max(start, shown)) if m["open"])
        end = len(decided(text[: next(opened, len(text))]))
    return end if end >= floor else len(text)
