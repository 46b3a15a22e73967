"""TeX to MathML that has no ids, links or inline styles."""

import re
from functools import lru_cache

import nh3
from math_core import LatexError, LatexToMathML

from steadychat.render.tree import Element, Node, Opaque

MAX_STRUCTURE = 600
"""Commands, groups and scripts in a formula. math-core recurses on each; too deep, it crashes."""

_STRUCTURE = re.compile(r"[\\{^_]")
# A macro can double its argument at every step.
_MACRO = re.compile(r"\\(?:[gex]?def|let|[a-z]{3,7}(?:command|environment))(?![a-zA-Z])")
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover b i"""
_ATTRIBUTES = """accent accentunder class columnspan depth display displaystyle form height largeop
    linethickness lspace mathcolor mathvariant maxsize minsize movablelimits notation rspace
    scriptlevel stretchy symmetric voffset width"""
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())})
_NUMBERED = re.compile(r"\\begin\{(?:equation|align|gather|multline)\*?\}")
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
    "width:100%": "full",
    "width:50%": "half",
}


@lru_cache(maxsize=2_048)
def formula(tex: str, display: bool) -> Node:
    """The formula, or its source if that is not TeX that math-core knows."""
    fence = "$$" if display else "$"
    unconverted = Element("code", "", [fence + tex + fence])
    if len(_STRUCTURE.findall(tex)) > MAX_STRUCTURE or _MACRO.search(tex):
        return unconverted
    # math-core, like LaTeX, takes a \tag only inside a numbered environment.
    numbered = r"\tag" in tex and not _NUMBERED.search(tex)
    source = rf"\begin{{equation}}{tex}\end{{equation}}" if numbered else tex
    try:
        mathml = _CONVERTER.convert_with_local_state(source, displaystyle=display)
    except LatexError:
        return unconverted
    return Opaque(_CLEANER.clean(_STYLE.sub(_without_style, mathml)))


def _without_style(match: re.Match[str]) -> str:
    style = match[1].replace(" ", "")
    if colour := re.match(r"color:(#\w+)", style):
        return f' mathcolor="{colour[1]}"'
    classes = " ".join(name for rule, name in _CLASSES.items() if rule in style)
    return classes and f' class="{classes}"'
