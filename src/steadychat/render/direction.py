"""A block runs in the direction of most of its letters."""

import re

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
_NOT_LETTERS = re.compile(r"https?://\S+|[\W\d_]+")


def direction(prose: str) -> str:
    """The value of `dir`. Empty for text with no right-to-left letter, which needs none."""
    if not RIGHT_TO_LEFT.search(prose):
        return ""
    letters = _NOT_LETTERS.sub("", prose)
    return "rtl" if 2 * len(RIGHT_TO_LEFT.findall(letters)) >= len(letters) else "ltr"
