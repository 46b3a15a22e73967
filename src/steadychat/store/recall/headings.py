"""The terms that a passage has from the headings above it.

They differ from the terms of the same words in a text. Otherwise a chapter called "The Key" would
crowd out the one sentence elsewhere that says where the key is.
"""

import itertools
import re

from steadychat.store.recall import terms

MAX_TITLE_WORDS = 6

_HEADING = re.compile(r"^(#{1,6})[ \t]+(.{1,200})", re.M)
_CHINESE_LABEL = re.compile(r"第\s?([\d一二三四五六七八九十百]+)\s?(\w)")
_SPELLINGS = [
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty",
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    "一 二 三 四 五 六 七 八 九 十",
]
_NUMBERS = {word: str(n) for each in _SPELLINGS for n, word in enumerate(each.split(), 1)}


def over(text: str, spans: list[tuple[int, int]]) -> list[str]:
    """For each passage, the terms of the headings that it stands under, each after a space."""
    found = list(_HEADING.finditer(text))[::-1] if "#" in text else []
    above: dict[int, str] = {}
    held = []
    for start, stop in spans:
        while found and found[-1].start() < (start + stop) // 2:
            marks, title = found.pop().groups()
            above = {level: own for level, own in above.items() if level < len(marks)}
            above[len(marks)] = "".join(f" {t}" for t in labels(title) + title_words(title))
        held.append("".join(above.values()))
    return held


def labels(text: str) -> list[str]:
    """A term for each word with a number, such as "chapter 2" or "Chapter Two"."""
    pairs = [*itertools.pairwise(terms.words_of(text))]
    pairs += [(word, number) for number, word in _CHINESE_LABEL.findall(text)]
    return [
        terms.hashed(f"#{forms[-1]} {number}")
        for word, following in pairs
        if (number := _NUMBERS.get(following, following)).isdigit()
        and (forms := terms.of_word(word))
    ]


def title_words(text: str) -> list[str]:
    words = sorted(dict.fromkeys(terms.words_of(text)), key=len, reverse=True)
    stems = [forms[0] for forms in map(terms.of_word, words) if forms]
    return [terms.hashed(f"#{stem}") for stem in stems[:MAX_TITLE_WORDS]]
