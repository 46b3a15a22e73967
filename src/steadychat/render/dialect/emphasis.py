"""Tells emphasis from the stars and underscores of code, once the parser has paired them."""

import re

from steadychat.render.dialect.masks import unmask

# Each pattern is matched against "b\0inside\0after", where b is the one character before the
# opening mark and \0, which no message holds, stands for a mark.
_EITHER = r"""
    .\0 [),;\]}，、；] [^\0]                          # COUNT(*) or COUNT(*), a.*; b.*
  | [^\0]?\0 [^\0]+ [(\[{] \0
  | [A-Za-z0-9]\0 [A-Za-z0-9] [^\0\s,/]*+ [\s,/]      # f**k s**t, x**n + y**n
  | .\0 = \s [^\0]++ \0 =                             # a **= 2; b**=3
  | .\0 \w++ \ ?[;,=)\[] [^\0]* \b(?:char|int|void|float|double|\w+_t) \0  # T *p, int* q
  | [-\w./]\0 [-./:@]++ \0                            # 4111-****-****-1234
"""
_SINGLE = r"""
  | [A-Za-z0-9.\])}^=+\\]\0                           # ^.*foo.*$, [a-z]*x[0-9]*, self._a or b_
  | [!-'\-/:-=?@]\0 (?!\.\.) [!-\#%-'+-/:-@^] | >\0<  # "*" or "*", -_- and -_-
  | /\0 [^\0]++ \0/ | .\0/\0                          # /*note*/, */*
  | .\0 (?: \.[a-z]\w*+[\s,;.] | /[^\0]*\s[^\0]*/\0 ) # *.txt or a*, /* a */ and /* b */
  | .\0 (?: [\^_]++\0 | \|[^\0]++\0\| )               # (*^_^*), |a|*|b|*|c|
  | .\0 [^\0\s]++ \0 \.[a-z]{1,4}\b                   # *draft*.txt
"""
_STAR = r"""
  | .\0 \w++ (?: ; | \ = | \) ) [^\0]* \w\0 \ \w++ \ ?[;=)]                    # T *p; U* q;
  | .\0 _\w++\.\w                                                              # *_test.go or a*
"""
_UNDERSCORE = r"""
  | .\0 [a-z]++ (?: _\w | [A-Z(] ) | .\0 [^\0]* \b[a-z]++_\w++ \0              # _a_b_, _a or b_c_
  | .\0 \w++ ,\ \w \0                                                          # _x, y_
  | .\0 (?:id|private|internal|var|name|foo)\b [^\0]                           # _id or key_
  | .\0 [^\0]* \s (?:class|type|id|from|lambda|var|bar) \0                     # _key or class_
"""
# Any other single word between double underscores is bold.
_SPECIAL_NAMES = """
    abs all annotations attribute author await bases bool builtins bytes cause class closure code
    complex construct contains context copy debug declspec deepcopy defaults del delattr delete
    delitem dict dir dirname doc dunder enter aenter eq exit aexit file filename fixtures float
    format fspath func future ge get getattr getattribute getitem getstate globals gt hash import
    index init instancecheck int inline invert iter aiter le len loader lt main metaclass missing
    mocks module mro name ne neg new next anext package path pos proto pycache qualname reduce repr
    reversed root round self set setattr setitem setstate signature sizeof slots snapshots spec str
    subclasses subclasshook table tablename tests traceback typename version volatile weakref
    wrapped call [ri]?(?:add|sub|mul|matmul|truediv|floordiv|div|mod|pow|and|or|xor|[lr]shift)
"""
_UNDERSCORES = rf"""
  | .\0 (?: {"|".join(_SPECIAL_NAMES.split())} ) \b (?:\0|_)
  | .\0 (?: [A-Z]++ | [A-Za-z0-9]++_\w++ ) \0 | \.\0\w | .\0 \w++ \0 (?: [(\[/] | \.\w | \ ?= )
"""
_CODE = {
    "*": re.compile(_EITHER + _SINGLE + _STAR, re.X | re.S | re.A),
    "_": re.compile(_EITHER + _SINGLE + _UNDERSCORE, re.X | re.S | re.A),
    "**": re.compile(_EITHER, re.X | re.A | re.S),
    "__": re.compile(_EITHER + _UNDERSCORES, re.X | re.S | re.A),
}
# For speed: emphasis that is plainly so, as most is.
_PLAIN_SPAN = rb"""\* (?<![!-~]\*) (?: \* [\w\x80-\xed] [^;,=)\[*]*+ \*\*
                                    | [A-Za-z\x80-\xed] [\w\ \x80-\xed]*+ \* (?!\.\w) )"""
_PLAIN = re.compile(_PLAIN_SPAN, re.X)
_PLAIN_TEXT = re.compile(rb"[^*]*+ (?: (?: %s | \*(?<!\S\*)\s ) [^*]*+ )*+" % _PLAIN_SPAN, re.X)
_NEAR = 24


def plain_length(source: bytes) -> int:
    """How much of the start of `source` has no mark that needs a closer look."""
    plain, underscore = _PLAIN_TEXT.match(source), source.find(b"_")
    return min(plain.end() if plain else 0, len(source) if underscore < 0 else underscore)


def literal_mark(source: bytes, start: int, end: int, width: int) -> str:
    """The mark, `width` long, at both ends of this span, if it is to be shown. Else nothing."""
    if _PLAIN.match(source, start):
        return ""
    mark = source[start : start + width].decode()
    before, inside, after = (
        unmask(source[a:b].decode(errors="ignore"))
        for a, b in ((max(start - _NEAR, 0), start), (start, end), (end, end + _NEAR))
    )
    sign = mark[0]
    around = f"{before.rstrip(sign)[-1:] or ' '}\0{inside.strip(sign)}\0{after.lstrip(sign)}"
    return mark if _CODE[mark].match(around) else ""
