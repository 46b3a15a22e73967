"""Finds the fenced code blocks of Markdown, for all that must treat code apart from prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE_LINE = re.compile(
    r"""^(?P<prefix> (?: [ \t>] | (?:[-+*]|\d{1,9}[.)])(?=[ \t]) )*+ )
        (?P<mark> `{3,}+(?!.*`) | ~{3,}+ ) [ \t]*+ (?P<language> \S*+ ) .*""",
    re.M | re.X,
)
_MARK = re.compile("```|~~~")
_HOLDS_FENCES = {"markdown", "md", "mdx", "text", "txt", "plaintext", ""}
_UNQUOTED_LINE = re.compile(r"\n(?![ \t]*+(?:>|\Z))")
_UNINDENTED_LINE = re.compile(r"\n(?=[^\s`~])")


class Fence(NamedTuple):
    start: int
    end: int
    """The block is `text[start:end]`, its fence lines included."""
    closer: str
    """The lines that would close it. Empty if it has ended."""
    inner: list[int]
    """Where the marks are of the fences that it holds as text."""


def fences(text: str) -> Iterator[Fence]:
    """Each fenced block, in order. A Markdown file that is fenced around fences is one block."""
    if "```" not in text and "~~~" not in text:
        return
    position = 0
    while opener := _next_fence_line(text, position):
        fence = _fence(text, opener)
        position = fence.end
        yield fence


def missing_closer(text: str) -> str:
    """The lines that would close the code block that `text` ends in. Empty if it ends in none."""
    return "".join(fence.closer for fence in fences(text))


def _fence(text: str, opener: re.Match[str]) -> Fence:
    prefix, mark, language = opener["prefix"], opener["mark"], opener["language"].lower()
    # A block in a quote or a list item also ends with it.
    in_item = prefix.strip() or len(prefix.expandtabs(4)) > 3
    outside = _UNQUOTED_LINE if ">" in prefix else _UNINDENTED_LINE if in_item else None
    inner: list[int] = []
    depth, position = 1, opener.end()
    while True:
        line = _next_fence_line(text, position)
        if outside and (left := outside.search(text, position, line.end() if line else len(text))):
            return Fence(opener.start(), left.start(), "", inner)
        if not line:
            closer = re.sub(r"[^>\t]", " ", prefix) + mark
            return Fence(opener.start(), len(text), "\n".join([closer] * depth), inner)
        position = line.end()
        if not line["mark"].startswith(mark) or not _lines_up(line["prefix"], prefix):
            continue
        if line["language"]:
            depth += language in _HOLDS_FENCES and line["mark"] == mark
        elif depth == 1 and language in ("markdown", "md") and _introduced(text, line):
            depth += 1
        elif not (depth := depth - 1):
            return Fence(opener.start(), position, "", inner)
        inner.append(line.start("mark"))


def _next_fence_line(text: str, position: int) -> re.Match[str] | None:
    """Looking for the mark first is several times faster than trying every line."""
    while mark := _MARK.search(text, position):
        if line := _FENCE_LINE.match(text, text.rfind("\n", 0, mark.start()) + 1):
            return line
        position = text.find("\n", mark.end()) + 1 or len(text)
    return None


def _lines_up(prefix: str, opening: str) -> bool:
    same_quote = prefix.count(">") == opening.count(">") and not prefix.strip(" \t>")
    return same_quote and len(prefix.expandtabs(4)) < len(opening.expandtabs(4)) + 4


def _introduced(text: str, line: re.Match[str]) -> bool:
    """Whether a bare fence reads as an opener: a gap or a colon before it, and no gap after."""
    after = text[line.end() + 1 : line.end() + 2]
    return text.endswith(("\n\n", ":\n"), 0, line.start()) and after not in ("", "\n")
