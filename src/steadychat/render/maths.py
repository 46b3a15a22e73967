"""TeX to MathML that has no ids, links or inline styles."""

import re
import unicodedata
from functools import lru_cache
from html import escape

import nh3
from math_core import LatexError, LatexToMathML

from steadychat.render.tree import Element, Node, Opaque

MAX_STRUCTURE = 600
"""Commands, groups and scripts in a formula. math-core recurses on each; too deep, it crashes."""

MAX_OPENERS = 4
"""math-core takes 2^n time on n brackets that nothing closes, as in `[a,b[`, holding the GIL."""

_STRUCTURE = re.compile(r"[\\{^_]")
# A macro can double its argument at every step.
_MACRO = re.compile(r"\\(?:[gex]?def|let|[a-z]{3,7}(?:command|environment))(?![a-zA-Z])")
_ENCLOSED = r"\mathopen{{}%s}"
_MACROS = {
    # math-core lacks \cancelto, and its own versions of the others hold a bare opening bracket.
    "bra": _ENCLOSED % r"\langle" + "{#1}|",
    "ket": _ENCLOSED % "|" + r"{#1}\rangle",
    "braket": _ENCLOSED % r"\langle" + r"{#1}\rangle",
    "pmod": r"\quad" + _ENCLOSED % "(" + r"\mathrm{mod}\;{#1})",
    "pod": r"\quad" + _ENCLOSED % "(" + "{#1})",
    "cancelto": r"\overset{#1}{\cancel{#2}}",
}
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True, macros=_MACROS)
# What is sure to be harmless is skipped. The `token` is what may be an opening bracket.
_BRACKET = re.compile(
    r"""\( [\w\ +\-=,.'^/*!<>|:;]*+ (?<![\^_\ ]) \)
      | \\(?:text[a-z]{0,6}|mbox) \{ [^{}$]*+ \}
      | \\(?:left|middle|right|[bB]igg?[lrm]?) (?![a-zA-Z]) \s*+ (?:\\[a-zA-Z]++|\\?.)
      | \\(?:sqrt|cfrac|x[a-z]{1,20}arrow|\\) \s*+ \[ [^\[\]\\{}(\x80-\U0010ffff]*+ \]
      | \\(?:sqrt|x[a-z]{1,20}arrow) \s*+ \[
      | (?P<token> \\[a-zA-Z]++ | \\. | [(\[] | [^\0-\x7f] )""",
    re.X | re.A,
)
_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover b i"""
_ATTRIBUTES = """accent accentunder class columnspan depth display displaystyle form height largeop
    linethickness lspace mathcolor mathvariant maxsize minsize movablelimits notation rspace
    scriptlevel stretchy symmetric voffset width"""
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())})
_NUMBERED = re.compile(r"\\begin\{(?:equation|align|gather|multline)\*?\}")
_REWRITES = [
    # In TeX a bare "%" hides the rest of its line. Only a whole line is taken for a comment.
    (re.compile(r"\n[ \t]*+%.*"), ""),
    (re.compile(r"(?<!\\)((?:\\\\)*+)\\?%"), r"\1\\%{}"),
    # Environments that math-core knows by another name.
    (re.compile(r"\\begin\{align(?:ed)?at\*?\}\{\d+\}"), r"\\begin{aligned}"),
    (re.compile(r"\\(begin|end)\{(?:split|align(?:ed)?at\*?)\}"), r"\\\1{aligned}"),
    (re.compile(r"\\begin\{eqnarray\*?\}"), r"\\begin{darray}{rcl}"),
    (re.compile(r"\\end\{eqnarray\*?\}"), r"\\end{darray}"),
    (re.compile(r"\\(?:begin|end)\{displaymath\}"), ""),
]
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


def is_display(source: str) -> bool:
    return source.startswith(("$$", "\\[", "\\begin"))


def without_delimiters(source: str) -> str:
    if source.startswith("\\begin"):
        return source
    return source[2:-2] if source.startswith(("$$", "\\")) else source[1:-1]


@lru_cache(maxsize=2_048)
def formula(source: str) -> Node:
    """A formula written with its delimiters: typeset, or as it is if math-core does not know it."""
    unconverted = Element("code", "", [source])
    tex = without_delimiters(source)
    if len(_STRUCTURE.findall(tex)) > MAX_STRUCTURE or _MACRO.search(tex):
        return unconverted
    if "%" in tex or "\\begin" in tex:
        for pattern, replacement in _REWRITES:
            tex = pattern.sub(replacement, tex)
    # math-core, like LaTeX, takes a \tag only inside a numbered environment.
    if r"\tag" in tex and not _NUMBERED.search(tex):
        tex = rf"\begin{{equation}}{tex}\end{{equation}}"
    try:
        mathml = _CONVERTER.convert_with_local_state(_bounded(tex), displaystyle=is_display(source))
    except LatexError:
        return unconverted
    cleaned = _CLEANER.clean(_STYLE.sub(_without_style, mathml))
    return Opaque(f'<math data-tex="{escape(source)}"{cleaned.removeprefix("<math")}')


def _bounded(tex: str) -> str:
    """With many opening brackets, each in a group of its own, where looking for its closer ends."""
    if sum(map(_opens, _BRACKET.findall(tex))) <= MAX_OPENERS:
        return tex
    return _BRACKET.sub(lambda m: _ENCLOSED % m[0] if _opens(m["token"] or "") else m[0], tex)


@lru_cache(maxsize=4_096)
def _opens(token: str) -> bool:
    try:
        mathml = _CONVERTER.convert_with_local_state(token, displaystyle=False)
    except LatexError:
        return False
    sign = re.fullmatch(r"<math><mo([^>]*)>(.)</mo></math>", mathml)
    return sign is not None and ("prefix" in sign[1] or unicodedata.category(sign[2]) == "Ps")


def _without_style(match: re.Match[str]) -> str:
    style = match[1].replace(" ", "")
    if colour := re.match(r"color:(#\w+)", style):
        return f' mathcolor="{colour[1]}"'
    classes = " ".join(name for rule, name in _CLASSES.items() if rule in style)
    return classes and f' class="{classes}"'
