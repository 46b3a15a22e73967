"""TeX to MathML that has no ids, links or inline styles."""

import re
from functools import lru_cache

import nh3
from math_core import LatexError, LatexToMathML

from steadychat.render.tree import Element, Node, Opaque

MAX_NESTING = 50

_CONVERTER = LatexToMathML(fancy_error=False, max_expansions=20, allow_unreliable_rendering=True)
_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = """accent accentunder class columnspan depth display displaystyle form height largeop
    linethickness lspace mathcolor mathvariant maxsize minsize movablelimits notation rspace
    scriptlevel stretchy symmetric voffset width"""
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())})
_STYLE = re.compile(r' style="([^"<>]*)"(?=[^<>]*>)')
_CLASSES = {
    "text-align:left": "left",
    "text-align:right": "right",
    "padding-left:0": "flush-left",
    "padding-right:0": "flush-right",
    "border-left:": "rule-left",
    "border-right:": "rule-right",
    "border-top:": "rule-top",
    "border-bottom:": "rule-bottom",
    "font-weight:bold": "bold",
    "font-style:italic": "italic",
}


@lru_cache(maxsize=2_048)
def formula(tex: str, display: bool) -> Node:
    """The formula, or its source if that is not TeX that math-core knows."""
    try:
        mathml = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError:
        fence = "$$" if display else "$"
        return Element("code", "", [fence + tex + fence])
    return Opaque(_CLEANER.clean(_STYLE.sub(_without_style, mathml)))


def _without_style(match: re.Match[str]) -> str:
    style = match[1].replace(" ", "")
    if colour := re.match(r"color:(#\w+)", style):
        return f' mathcolor="{colour[1]}"'
    classes = " ".join(name for rule, name in _CLASSES.items() if rule in style)
    return classes and f' class="{classes}"'
