"""Where the Markdown that models write departs from CommonMark.

comrak has no switch for these rules, so an invisible shield is put into the syntax that it must
not see, and taken out of what it returns. Shields add no lines, and are harmless inside code.
"""

import re

SHIELD = "\ufdd0"  # A noncharacter: Unicode reserves these for a program's internal use.
_GAP = " \ufdd1"  # A shield that the parser takes for a space.
MAX_COLUMNS = 64

_UNFIT = re.compile("[\0\ud800-\udfff\ufdd0\ufdd1]")
_LINK_DEFINITION = r"""\[([^\[\]\n^]{1,100})\]:\ +<?https?://\S{1,2000}(?:\ +["'(].{0,300})?\ *$"""
_DEFINITION = re.compile(rf"^ {{0,3}}(?:{_LINK_DEFINITION}|\[(\^(?!\d+\])[\w-]{{1,40}})\]:)", re.M)
_LABEL = re.compile(r"\[([^\[\]]{1,100})\]")
_TAG = re.compile(r"<(?<!\\<)(?=[A-Za-z/!?])(?!https?://|mailto:|[\w.+-]{1,64}@[\w.-]+>)")
_COLON = re.compile(rf"(^ {{0,3}}{_LINK_DEFINITION})|\]:", re.M)
_ADDRESS_IN_CJK = re.compile(r"http(?<![(<]http)s?://[!-~]{1,300}+(?=[，。、；：！？（）「」])")
_PRICE = re.compile(r"\$(?:(?<!\S\$)(?=\d[\d.,]{0,20}+ [a-z]{2,} )|(?<=\d\$)(?=[-–/]\d))")
_TOO_MANY_COLUMNS = re.compile(rf"^[ \t>|]*+(?=(?:[ \t:-]++\|){{{MAX_COLUMNS + 1}}})", re.M)
_FORMULA = re.compile(
    r"""^(\ *+) (?:\$\$(?!\$)|\\\[) (?!.*(?:\$\$|\\\])) .*
        (?P<rest> (?:\n\1 (?!.*(?:\$\$|\\\])) \ *+ (?!```|~~~) \S.*)*+
                  (?:\n\1 \ *+ (?!```|~~~) \S.*)? )""",
    re.M | re.X,
)


def clean(text: str) -> str:
    """Text with one kind of line ending and only characters that survive an HTML parser."""
    return _UNFIT.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def shield(text: str) -> str:
    # Raw HTML is text, and the Markdown around it still counts.
    text = _TAG.sub("<" + SHIELD, text)
    # "[Ann]: Hello" is dialogue. CommonMark would take it for a link definition and hide it.
    if "]:" in text:
        text = _COLON.sub(lambda match: match[1] or f"]{SHIELD}:", text)
    # Chinese has no space to end a bare address with.
    if "://" in text:
        text = _ADDRESS_IN_CJK.sub(rf"\g<0>{_GAP}", text)
    # The first dollar of "$5 or 6$" and "5$-10$" opens no formula.
    text = _PRICE.sub("$" + _GAP, text)
    # Short rows are padded, so a very wide header would multiply the size of a message.
    if text.count("|") > MAX_COLUMNS:
        text = _TOO_MANY_COLUMNS.sub(rf"\g<0>{SHIELD}", text)
    # A line of a formula that starts with "=" or "- " is no heading or list.
    for start, end in reversed(formulas(text)):
        text = text[:start] + re.sub(r"\n *", rf"\g<0>{SHIELD}", text[start:end]) + text[end:]
    return text


def unshield(text: str) -> str:
    return text.replace(SHIELD, "").replace(_GAP, "").replace("\ufdd1", "")


def formulas(text: str) -> list[tuple[int, int]]:
    """The spans of display formulas, open or closed, without their first lines."""
    if "$$" not in text and "\\[" not in text:
        return []
    return [match.span("rest") for match in _FORMULA.finditer(text)]


class Definitions:
    """The link definitions and named footnotes of a message: all that acts at a distance."""

    def __init__(self, text: str = "") -> None:
        matches = _DEFINITION.finditer(text) if "]:" in text else ()
        self.lines: dict[str, str] = {}
        for match in matches:
            self.lines.setdefault(_key(match[1] or match[2]), match[0])

    def __contains__(self, label: str) -> bool:
        return _key(label) in self.lines

    def links_for(self, text: str) -> str:
        """Markdown that defines the links that `text` uses, and shows nothing."""
        if not self.lines:
            return ""
        keys = dict.fromkeys(map(_key, _LABEL.findall(text)))
        return "".join(f"{self.lines[k]}\n\n" for k in keys if k in self.lines and k[:1] != "^")


def _key(label: str) -> str:
    return " ".join(label.casefold().split())
