"""Stand-ins that the parser takes for letters.

They are noncharacters, which Unicode reserves for a program's internal use.
"""

import re

SHIELD = "\ufdd0"
"""Stands for nothing."""
FORMULA_START, FORMULA_END = "\ufdd1", "\ufdd2"
IMAGE_KEY = "\ufdd3"

_PUNCTUATION = "\\`*_~[]<>|&#-+=!:.)"
_MASKS = "".join(chr(0xFDD4 + index) for index in range(len(_PUNCTUATION)))
_MASK = str.maketrans(_PUNCTUATION, _MASKS)
_UNMASK = dict(zip(_MASKS, _PUNCTUATION, strict=True))
_MASKED = re.compile(f"[{SHIELD}{FORMULA_START}{FORMULA_END}{_MASKS}]")
_UNFIT = re.compile("[\0\ud800-\udfff\ufdd0-\ufdef]")


def clean(text: str) -> str:
    """Text with one kind of line ending, no stand-in, and only what survives an HTML parser."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() and "\0" not in text else _UNFIT.sub("\ufffd", text)


def mask(text: str) -> str:
    return text.translate(_MASK)


def unmask(text: str) -> str:
    if text.isascii() or not _MASKED.search(text):
        return text
    return _MASKED.sub(lambda found: _UNMASK.get(found[0], ""), text)
