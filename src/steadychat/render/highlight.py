"""Colours code a line at a time, so that a growing block costs only its last line."""

import re
from functools import cache, lru_cache
from itertools import groupby, repeat
from operator import itemgetter

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from steadychat.render.tree import Element, Node, merged

MAX_LINE = 400
"""Longer lines stay plain: some lexers take quadratic time or worse."""

# A match cannot be interrupted, so a message may not choose among all of Pygments' lexers.
LANGUAGES = re.findall(
    r"\S+",
    """bash batch c clojure cmake console cpp csharp css dart diff docker elixir erlang go graphql
    haskell html ini java javascript json jsx julia kotlin lua make matlab nginx nix objective-c
    ocaml perl php postgresql powershell protobuf pycon python r ruby rust scala scss sql swift
    terraform tex toml tsx typescript xml yaml zig""",
)
_CLASSES = {
    token.Keyword: "k",
    token.Operator.Word: "k",
    token.Comment.Preproc: "k",
    token.String: "s",
    token.Comment.PreprocFile: "s",
    token.Comment: "c",
    token.Number: "n",
    token.Keyword.Constant: "n",
    token.Name.Constant: "n",
    token.Name.Function: "f",
    token.Name.Class: "f",
    token.Name.Decorator: "f",
    token.Name.Tag: "f",
    token.Generic.Inserted: "gi",
    token.Generic.Deleted: "gd",
}
_MULTILINE = {'"""': '"""', "'''": "'''", "`": "`", "/*": "*/", "<!--": "-->"}

Run = tuple[str, str]
"""A class, empty for no colour, and its text."""


def highlight(code: str, language: str, awaited: str = "") -> tuple[list[Node], str]:
    """The nodes of `code`. `awaited` closes a string or comment that is open before, and after."""
    name = _names().get(language.lower())
    if not name:
        return [code] if code else [], ""
    nodes: list[Node] = []
    *lines, last = code.split("\n")
    for line, ending in (*zip(lines, repeat("\n")), (last, "")):
        if len(line) <= MAX_LINE:
            added, awaited = _line(line, ending, name, awaited)
        else:
            added, awaited = [line + ending], ""
        if nodes and added and (both := _as_one(nodes[-1], added[0])):
            nodes[-1:] = both, *added[1:]
        else:
            nodes += added
    return nodes, awaited


def _as_one(first: Node, second: Node) -> Node | None:
    """The two as one node, if they have the same colour."""
    if isinstance(first, str):
        return first + second if isinstance(second, str) else None
    if isinstance(first, Element) and isinstance(second, Element) and first[:2] == second[:2]:
        return first._replace(children=merged([*first.children, *second.children]))
    return None


@lru_cache(maxsize=16_384)
def _line(line: str, ending: str, name: str, awaited: str) -> tuple[list[Node], str]:
    runs, awaited = _runs(line, name, awaited)
    runs = _joined([*runs, (_inside(awaited), ending)])
    nodes: list[Node] = [
        Element("span", f' class="{kind}"', [text]) if kind else text for kind, text in runs
    ]
    return nodes, awaited


def _runs(line: str, name: str, awaited: str) -> tuple[list[Run], str]:
    runs = []
    if awaited:
        inside, closed, line = line.partition(awaited)
        runs.append((_inside(awaited), inside + closed))
        if not closed:
            return runs, awaited
    # Pygments does not tell its state. Close what may be open, and see if the next line was in it.
    for opener, closer in _MULTILINE.items():
        if opener in line:
            lexed = _lex(f"{line}\nx{closer}", name)
            kind, text = lexed[-1]
            if kind == _inside(closer) and text.endswith(f"\nx{closer}"):
                return [*runs, *lexed[:-1], (kind, text[: -len(closer) - 2])], closer
    return runs + _lex(line, name), ""


def _lex(text: str, name: str) -> list[Run]:
    runs, left = [], len(text)
    for _, kind, value in _lexer(name).get_tokens_unprocessed(text + "\n"):
        runs.append((_class(kind), value[: max(left, 0)]))
        left -= len(value)
    # Some lexers drop text that they cannot place, and the code matters more than its colour.
    return _joined(runs) if "".join(value for _, value in runs) == text else [("", text)]


def _joined(runs: list[Run]) -> list[Run]:
    groups = groupby(filter(itemgetter(1), runs), itemgetter(0))
    return [(kind, "".join(map(itemgetter(1), group))) for kind, group in groups]


def _inside(awaited: str) -> str:
    return "c" if awaited in ("*/", "-->") else awaited and "s"


@cache
def _class(kind: token._TokenType) -> str:
    return next((_CLASSES[k] for k in reversed(kind.split()) if k in _CLASSES), "")


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name, startinline=True)  # PHP without its opening tag.


@cache
def _names() -> dict[str, str]:
    known = (aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    names = {alias: a[0] for a in known if set(a) & set(LANGUAGES) for alias in a}
    return names | {"yml": "yaml", "jsonc": "json", "vue": "html", "svg": "xml"}
