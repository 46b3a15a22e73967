"""Tells maths from prices, price bands, variables and spreadsheet references."""

import re
from typing import NamedTuple

ENVIRONMENT = (
    r"\\begin\{(?P<name>(?:equation|align(?:ed)?(?:at)?|gather(?:ed)?|multline|split|eqnarray"
    r"|displaymath|d?cases|array|[pbBvV]?matrix)\*?)\}"
)
_OPENER = re.compile(rf"\$\$(?![$),.;:/])|\\\[|{ENVIRONMENT}")
_CLOSERS = {"$$": "$$", "\\[": "\\]"}
_FENCE = r"[ \t>]*+(?:```|~~~)"
_PARAGRAPH_END = re.compile(rf"\n(?:[ \t>]*+\n|{_FENCE})")
_BLOCK_END = re.compile(rf"\n(?:[ \t>]*+\n[ \t>]*+[\n#]|{_FENCE})")
_PARENTHESES = re.compile(r"\\\((?:[^\\`\n]|\\[^()\n])++\\\)")
_DOLLARS = re.compile(r"\$(?P<tex>(?:[^$\\`\n]|\\.)++)\$(?![$@#])")

_TEX = re.compile(r"\\[a-zA-Z]|[\^_=]")
_OPERATION = re.compile(r"[^\W_]['!)\]|]* ?[-+*/<>≤≥≠×·(,] ?[\w(|]|^\|?[a-zA-Z]'*\|?$")
_WORD = re.compile(r"\b(?:[a-zA-Z]{4,}|and|the|for|per|but|or|to|is|of|vs)\b|[\u3000-\ud7ff，；：]")
_COMMAND = re.compile(r"\\(?:text|math|operator|begin|end)[a-z]*\{[^{}]*\}|\\[a-zA-Z]+")
_PUNCTUATION_FIRST = re.compile(r"[)}@#?!,;:/'%]|\.\D|\*.")
_ATTACHED = re.compile(r"\\[a-zA-Z]|\^|_(?:[\d{\\]|[a-z]$)")
_TERM = re.compile(r" -?[A-Za-z\d][A-Za-z\d.]{0,5}[!%']? ")
_AFTER_AMOUNT = re.compile(r"(?<=\d\s)")
_BEFORE_AMOUNT = re.compile(r" \d")
_NAME_FOLLOWS = re.compile(r"(?!(?:th|st|nd|rd|s)\b)[A-Za-z0-9_{]|\(\w")


class Formula(NamedTuple):
    end: int
    is_maths: bool
    """If not, it is still open or has turned out to be prose, and `end` is as far as it reached."""


def formula_at(text: str, start: int) -> Formula | None:
    """What the dollar or backslash at `start` opens, if anything."""
    if opener := _OPENER.match(text, start):
        return _display(text, opener)
    found = _PARENTHESES.match(text, start)
    if not found and (found := _DOLLARS.match(text, start)) and not _is_inline_maths(text, found):
        return None
    return Formula(found.end(), True) if found else None


def _display(text: str, opener: re.Match[str]) -> Formula:
    start, inside = opener.span()
    closer = _CLOSERS.get(opener[0]) or rf"\end{{{opener['name']}}}"
    starts_line = not text[text.rfind("\n", 0, start) + 1 : start].strip(" \t>")
    # Only a formula that is plainly a block of its own goes on past a blank line.
    is_block = starts_line and bool(opener["name"] or text.startswith("\n", inside))
    close = text.find(closer, inside)
    stop = len(text) if close < 0 else close
    if limit := (_BLOCK_END if is_block else _PARAGRAPH_END).search(text, inside, stop):
        return Formula(limit.start(), False)
    if close < 0:
        return Formula(len(text), False)
    tex, end = text[inside:close], close + len(closer)
    if "`" in tex or not tex.strip() or tex.startswith(" | "):
        return Formula(end, False)
    if opener["name"] or _TEX.search(tex):
        return Formula(end, True)
    if starts_line and text[end : end + 1] in ("", "\n"):
        return Formula(end, is_block or not _WORD.search(tex))
    if closer == "\\]":  # Also how a bracket is escaped: \[1\], \[sic\].
        return Formula(end, _is_operation(tex.strip()) and not tex[0].isdigit())
    is_band = text.startswith("$", end) or "\n" in tex or not any(map(str.isalnum, tex))
    return Formula(end, not is_band and not _WORD.search(tex))


def _is_inline_maths(text: str, found: re.Match[str]) -> bool:
    tex, before = found["tex"], text[max(found.start() - 1, 0) : found.start()]
    if _PUNCTUATION_FIRST.match(tex) or '"' in tex or tex.endswith(("(", "/", ":")):
        return False
    # US$5, $PATH:$HOME and $A$1 are text. H$_2$O and 5$\times$3 are not.
    if (before.isascii() and before.isalnum()) or _NAME_FOLLOWS.match(text, found.end()):
        return bool(_ATTACHED.match(tex)) and tex == tex.strip()
    if tex != tex.strip():
        # Beside a number, as in "5 $ x 3 = 15 $" or "$ 5 $ 6", a dollar is a currency.
        if _AFTER_AMOUNT.match(text, found.start()) and "\\" not in tex:
            return False
        is_term = _TERM.fullmatch(tex) and not _BEFORE_AMOUNT.match(text, found.end())
        return _is_operation(tex.strip()) or bool(is_term and not _WORD.search(tex))
    return bool(_TEX.search(tex)) or tex.isalpha() or not _has_prose(tex)


def _is_operation(tex: str) -> bool:
    """Whether text is maths on its own evidence, as that between spaced dollars must be."""
    dangles = not tex or tex[0] in "+=/,;)" or tex[-1] in "-+=/,;:(<>" or tex.endswith(" |")
    unpaired = sum(map(tex.count, "([")) != sum(map(tex.count, ")]"))
    if dangles or unpaired or _WORD.search(_COMMAND.sub("", tex)):
        return False
    return bool(_TEX.search(tex) or _OPERATION.search(tex))


def _has_prose(tex: str) -> bool:
    return bool(_WORD.search(tex)) and (" " in tex or not tex.isascii() or tex[0].isdigit())
