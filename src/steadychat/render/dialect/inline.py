"""The rules for prose. It is read once from left to right, and each rule starts at its own sign."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from steadychat.render.dialect.definitions import LINK_DEFINITION
from steadychat.render.dialect.formulas import formula_at
from steadychat.render.dialect.masks import FORMULA_END, FORMULA_START, SHIELD, mask

CODE_SPAN = re.compile(r"(?P<ticks>`++)(?P<code>(?:[^`\n]++|(?!(?P=ticks)(?!`))`++)++)(?P=ticks)")

# An address ends at CJK punctuation, since no space follows it there.
_ENDS_ADDRESS = r"""\s<>"`|*()\[\]«»،؛؟\u2013-\u2026\u3000-\u303f\u30fb\ufe30-\ufe6f\uff00-\uff65"""
_PATH = rf"[^{_ENDS_ADDRESS}]"
ADDRESS = re.compile(
    rf"""(?:https?://|(?<![a-zA-Z0-9./@-])www\.)
         (?: [a-zA-Z0-9][a-zA-Z0-9\xc0-\u052f._:@%-]*+ | \w[\w.:-]*+ | \[[\da-f:]++\][:\d]*+ )
         (?: [/?\#] (?: {_PATH} | \*(?=[a-zA-Z0-9/]) | \({_PATH}*+\) | \[\w*+\](?==) )*+ )?""",
    re.X,
)

OWN_PATH = r"/(?![/\\])|\.\.?/"
LINKABLE = re.compile(rf"https?://|mailto:|{OWN_PATH}", re.I)
_TARGET = re.compile(rf"\]\(\s*+<?(?:{LINKABLE.pattern}|data:image/)", re.I)

# Text up to the next sign. For speed, it takes in the plainest code, addresses and emphasis.
_ORDINARY = re.compile(
    r"""(?: [^`\\~$<\]:*]++ | \](?![:(]) | \](?=\(https://) | :(?!//) | `[^`|\n]++`(?!`)
          | ://[a-zA-Z0-9./?=&\#-]*+(?=[\s)])
          | (?<![^\s\u4e00-\u9fff]) (?!\*(?:\d|[宽寬]\*))
            (?: \*\*\w[\w\ ]*+(?<=\w)\*\* | \*\w[\w\ ]*+(?<=\w)\* )
            (?=[^\W\d]|[\s.,，。])
          | (?<!\S)\*++ | \*++(?!\S) )*+""",
    re.X,
)
_RUN = re.compile(r"(.)\1*+")
_BAR = re.compile(r"(?<!\\)\|")
_REST_OF_PATH = re.compile(r"(?:\\[*$]?(?!\*)|[\\\w.-])++")
_ESCAPES = re.compile(r"(?:\\[_*\\])++")
# Nothing needs these escapes: \" and \/, a\.b, a lone \\, a shell's line ending, and a shrug's arm.
_LITERAL_BACKSLASH = re.compile(
    r"""\\["'/,;?@^{}] | (?<![\d\\])\\\. | (?<![^\s("'])\\\\(?![\\*_]) | (?<=\S\ )\\(?=\n)
      | (?<=¯)\\_ | \\_(?=\([^()\n]{1,9}\)_/)""",
    re.X,
)
_NON_SPACE = re.compile(r"\S{0,60}+")
_PATH_EVIDENCE = re.compile(r"(?<![a-zA-Z])[A-Za-z]:\\|\\[^\W_]|[\w%~]\\\.[a-zA-Z]|(?<!\w)\.\.?\\")
_DRIVE = re.compile(r"\b[A-Z]:(?:\\[\w ().-]++)++(?<=[\w)])\Z")
_CJK = re.compile("[\u2e80-\ud7ff\uff00-\uffef]")
_OPERAND = re.compile(r"[A-Za-z0-9α-ωΑ-Ω²³%()\]]")
# The stars of 3米*4米, 长*宽, src/**/*.py, COUNT(*) and 138****1234.
_LITERAL_STARS = re.compile(
    r"""(?<=\d[\u4e00-\u9fff])\*(?=\d) | (?<=[长宽長寬])\*(?=[宽寬高])
      | (?<=/)(?:\*\*?(?=/)|\*(?=\.\w)) | (?<=\()\*(?=\)) | (?<=\d)\*{4,}+(?=\d)""",
    re.X,
)
_TAG = re.compile(r"<(?:br ?/?|/?(?:sub|sup|kbd))>(?P<last>(?=[ \t]*+(?:\n|\Z)))?", re.I)
_AUTOLINK = re.compile(r"<(?:(?:https?://|mailto:)[^\s<>]++|[\w.+-]{1,64}@[\w.-]++)>")
_BRACKETED_TARGET = re.compile(r"(?:(?<=\]\()|(?<=\]: ))<(?:\.{0,2}/|data:|https?://)[^<>\n]*+>")


class Edit(NamedTuple):
    """From the sign up to `end`, the parser gets `text`."""

    end: int
    text: str
    reach: int = 0
    """If a formula starts here, open or closed, where it ends."""


def edits(text: str) -> Iterator[tuple[int, Edit]]:
    position = 0
    while (skipped := _ORDINARY.match(text, position)) and (start := skipped.end()) < len(text):
        edit = _RULES[text[start]](text, start)
        position = edit.end
        yield start, edit


def prepare_prose(text: str) -> str:
    parts: list[str] = []
    done = 0
    for start, edit in edits(text):
        parts += text[done:start], edit.text
        done = edit.end
    return "".join(parts) + text[done:]


def trimmed(address: str) -> str:
    """An address without the punctuation of the sentence around it."""
    return address.rstrip(".,:;!?'_~")


def _code_span(text: str, start: int) -> Edit:
    """A bar in code splits no table cell."""
    code = _matched(CODE_SPAN, text, start) or _matched(_RUN, text, start)
    return Edit(start + len(code), _BAR.sub(mask("|"), code) if "|" in code else code)


def _dollar(text: str, start: int) -> Edit:
    return _formula(text, start, _matched(_RUN, text, start))


def _backslash(text: str, start: int) -> Edit:
    """A backslash in a path stays. Elsewhere it opens a formula, or escapes."""
    if text.startswith("\\</kbd>", start):
        return Edit(start + 1, mask("\\"))
    pair = text[start : start + 2]
    edit = _formula(text, start, pair)
    if edit.text != pair:
        return edit
    before = _word_before(text, start)
    if edit.reach and not _PATH_EVIDENCE.search(before + "\\"):
        return edit
    word = before + _matched(_NON_SPACE, text, start)
    # Where every backslash is doubled, the writer has escaped them.
    is_path = _PATH_EVIDENCE.search(word.replace("\\\\", "/"))
    if not is_path and not _DRIVE.search(text, max(start - 100, 0), start):
        if literal := _matched(_LITERAL_BACKSLASH, text, start):
            return Edit(start + len(literal), mask(literal))
        escapes = _matched(_ESCAPES, text, start) or pair
        return Edit(start + len(escapes), escapes)
    path = _matched(_REST_OF_PATH, text, start)
    name = path.rstrip("_") if word.startswith("_") else path  # Emphasis may close after it.
    return Edit(start + len(name), mask(name))


def _formula(text: str, start: int, otherwise: str) -> Edit:
    formula = formula_at(text, start)
    if not formula or not formula.is_maths:
        return Edit(start + len(otherwise), otherwise, formula.end if formula else 0)
    first, *lines = text[start : formula.end].split("\n")
    masked = mask(first)
    if lines:  # Each keeps the markers of the quotes that the formula is in, and is never blank.
        quotes = text.count(">", text.rfind("\n", 0, start) + 1, start)
        margin = re.compile(rf"(?:[ \t]*+>){{0,{quotes}}}[ \t]*+")
        for line in lines:
            kept = _matched(margin, line, 0)
            masked += f"\n{kept}{SHIELD}{mask(line[len(kept) :])}"
    return Edit(formula.end, FORMULA_START + masked + FORMULA_END, formula.end)


def _stars(text: str, start: int) -> Edit:
    """Between operands they are arithmetic: 2*3, w*h, x**2. In a**b**c they are not."""
    run = _matched(_RUN, text, start)
    end = start + len(run)
    if _LITERAL_STARS.match(text, start):
        return Edit(end, mask(run))
    left, right = text[start - 1], text[end]
    is_operator = run == "*" or (run == "**" and right.isdigit())
    if is_operator and left != "(" and right != ")" and all(map(_OPERAND.match, (left, right))):
        closes = _word_before(text, start).lstrip("(\"'“").startswith(run)  # As in *n*th.
        if not closes or (left.isdigit() and right.isdigit()):
            return Edit(end, mask(run))
    return Edit(end, _beside_cjk(left, run, right))


def _tildes(text: str, start: int) -> Edit:
    """Only two strike, and not between digits, where they are a range."""
    run = _matched(_RUN, text, start)
    end = start + len(run)
    left, right = text[max(start - 1, 0) : start], text[end : end + 1]
    strikes = run == "~~" and not (left.isdigit() and right.isdigit())
    return Edit(end, _beside_cjk(left, run, right) if strikes else mask(run))


def _beside_cjk(left: str, run: str, right: str) -> str:
    """CommonMark wants a space outside `**“this”**`, and Chinese has none."""
    if left.isalnum() == right.isalnum() or not (left.strip() and right.strip()):
        return run
    return SHIELD + run + SHIELD if _CJK.search(left + right) else run


def _angle(text: str, start: int) -> Edit:
    """HTML is text, but for a few harmless tags, and the Markdown around it still counts."""
    if tag := _TAG.match(text, start):  # Alone on a line, it would start a block of HTML.
        return Edit(tag.end(), tag[0] if tag["last"] is None else tag[0] + SHIELD)
    kept = _matched(_AUTOLINK, text, start) or _matched(_BRACKETED_TARGET, text, start)
    return Edit(start + len(kept), kept) if kept else Edit(start + 1, mask("<"))


def _bracket(text: str, start: int) -> Edit:
    """What would link to an address that we refuse, as `f[x](y)` would, is text."""
    if text.startswith("](", start):
        return Edit(start + 1, "]" if _TARGET.match(text, start) else "]" + SHIELD)
    defines = LINK_DEFINITION.match(text, text.rfind("\n", 0, start) + 1)
    return Edit(start + 2, "]:" if defines else "]" + mask(":"))


def _address(text: str, start: int) -> Edit:
    """Nothing in an address is emphasis or maths."""
    scheme = text.rfind("http", max(start - 5, 0), start)
    address = trimmed(_matched(ADDRESS, text, scheme)) if scheme >= 0 else ""
    rest = address[start - scheme :] or "://"
    return Edit(start + len(rest), re.sub(r"(?<!\\)[*_~]", lambda sign: mask(sign[0]), rest))


def _matched(pattern: re.Pattern[str], text: str, start: int) -> str:
    found = pattern.match(text, start)
    return found[0] if found else ""


def _word_before(text: str, end: int) -> str:
    return _matched(_NON_SPACE, text[max(end - 60, 0) : end][::-1], 0)[::-1]


_RULES: dict[str, Callable[[str, int], Edit]] = {
    "`": _code_span,
    "$": _dollar,
    "\\": _backslash,
    "*": _stars,
    "~": _tildes,
    "<": _angle,
    "]": _bracket,
    ":": _address,
}
