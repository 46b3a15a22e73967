"""Folding: writing in one way all the spellings that a reader takes for the same."""

import re
import unicodedata
from collections.abc import Callable, Iterable

Span = tuple[int, int]
_PIECE = 256

# Marks that writers may leave out. Others, such as the vowel signs of Hindi, spell the word.
_OPTIONAL = re.compile(
    "["
    "\u0300-\u036f"  # Latin, Greek and Cyrillic accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"  # Arabic vowels, and the tatweel
    "\u093c\u09bc\u0a3c\u0abc\u0b3c"  # the nukta
    "\u20e3\ufe00-\ufe0f\U0001f3fb-\U0001f3ff"  # an emoji's keycap, style and skin tone
    "\u00ad\u061c\u200d-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"  # invisible controls
    "]"
)
_SAME = {
    "o": "ø",
    "l": "ł",
    "d": "đð",
    "i": "ı",
    "h": "ħ",
    "ae": "æ",
    "oe": "œ",
    "ک": "كڪ",
    "ی": "يىې",
    "ه": "ةہھە",
    "ا": "ٱ",
    "\u0902": "\u0901",  # Hindi's two signs for a nasal vowel
    "'": "‘’ʼʻ׳״",
    "-": "‐־\u200c",  # Persian joins the parts of a word with U+200C, a space, or nothing.
}
_REPLACEMENTS = {ord(variant): same for same, variants in _SAME.items() for variant in variants}
_OWN_LETTERS = "йї"  # Unicode takes them for a letter with an accent; their readers do not.
_COMPOSING = re.compile("[\u1160-\u11ff\uff9e\uff9f]")  # Letters that merge into the one before.


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    MAX_ENTRIES = 65_536

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code: int) -> str:
        if len(self) >= self.MAX_ENTRIES:
            self.clear()
        changed = self[code] = self._change(chr(code))
        return changed


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    pieces, at = [], 0
    while at < len(text):  # In pieces, since normalising a run of marks takes quadratic time.
        end = _with_marks(text, at + _PIECE)
        pieces.append(unicodedata.normalize("NFKC", text[at:end]))
        at = end
    return "".join(pieces).translate(_FOLDED)


def unfold(text: str, spans: Iterable[Span]) -> list[Span]:
    """Maps ascending spans of `fold(text)` back to the text, whose length may differ."""
    if text.isascii():
        return list(spans)
    at = folded = 0

    def advance(target: int) -> None:
        nonlocal at, folded
        step = min(_PIECE, max(1, target - folded))  # Most text keeps its length.
        while step and at < len(text):
            end = _with_marks(text, at + step)
            if folded + (length := len(fold(text[at:end]))) > target:
                step //= 2
            else:
                at, folded = end, folded + length
                step = min(_PIECE, max(1, target - folded) if length else 2 * step)

    unfolded = []
    for start, end in spans:
        advance(start)
        first = at
        advance(end)
        unfolded.append((first, at if folded >= end else _with_marks(text, at + 1)))
    return unfolded


def _fold_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if character.lower() in _OWN_LETTERS:
        return character.lower()
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFD", character.casefold()))
    return unicodedata.normalize("NFC", bare.translate(_REPLACEMENTS))


_FOLDED = CharacterMap(_fold_character)


def _with_marks(text: str, end: int) -> int:
    """`end`, moved past whatever belongs to the character before it."""
    limit = min(end + 30, len(text))  # Unicode's own bound on a run of marks.
    while end < limit and (
        unicodedata.category(text[end])[0] == "M" or _COMPOSING.match(text[end])
    ):
        end += 1
    return min(end, len(text))
