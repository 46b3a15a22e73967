"""A search query: what to ask the index for, and where it matches in a text."""

import re

from steadychat.store import terms

MAX_QUERY_CHARACTERS = 500
MIN_PREFIX = 3
_STRIDE = 256
_NEARBY = 200


class Query:
    """Every space-separated part must occur. Punctuation only separates, so it has no syntax.

    The last word may be unfinished, as it is while someone types.
    """

    def __init__(self, text: str) -> None:
        parts = [words for part in terms.fold(text).split() if (words := terms.WORD.findall(part))]
        last = parts[-1][-1] if parts else ""
        unfinished = len(last) >= MIN_PREFIX and last.isalpha() and not text[-1].isspace()
        self.prefix = last[: terms.MAX_TERM] if unfinished and _spaced(last) else None
        words = [word for part in parts for word in part][: -1 if self.prefix else None]
        self.terms = sorted({term for word in words for term in terms.terms_of(word)})
        self._parts = [_pattern(part, part is parts[-1] and unfinished) for part in parts]
        self._phrase = re.compile(r"[\W_]*".join(self._parts))

    def __bool__(self) -> bool:
        return bool(self._parts)

    def locate(self, text: str) -> tuple[int, int] | None:
        """The best match, if all parts occur."""
        matches = self._firsts(terms.fold(text))
        return (
            _unfold(text, [_best(matches).span()])[0] if len(matches) == len(self._parts) else None
        )

    def highlights(self, text: str, limit: int = 200) -> list[tuple[int, int]]:
        """Matches from the best one's line on: of the phrase, or failing that, of any part."""
        folded = terms.fold(text)
        if not (firsts := self._firsts(folded)):
            return []
        best = _best(firsts)
        pattern = best.re if best.re is self._phrase else re.compile("|".join(self._parts))
        line = max(best.start() - _NEARBY, folded.rfind("\n", 0, best.start()), 0)
        matches = zip(range(limit), pattern.finditer(folded, line), strict=False)
        return _unfold(text, [match.span() for _, match in matches])

    def _firsts(self, folded: str) -> list[re.Match[str]]:
        """Where each part that occurs is first found; all at the phrase, if that occurs."""
        if phrase := self._phrase.search(folded):
            return [phrase] * len(self._parts)
        return [match for part in self._parts if (match := re.search(part, folded))]


def _best(firsts: list[re.Match[str]]) -> re.Match[str]:
    """The part that is the last to appear is most likely the rare one."""
    return max(firsts, key=re.Match.start)


def _spaced(word: str) -> bool:
    return not terms.UNSPACED_RUN.match(word)


def _pattern(words: list[str], unfinished: bool) -> str:
    first, *rest = map(re.escape, words)
    if _spaced(words[0]):  # Looking behind afterwards lets the regex scan for the literal.
        first += f"(?<!{terms.LETTER}{first})"
    end = "" if unfinished or not _spaced(words[-1]) else f"(?!{terms.LETTER})"
    return r"[\W_]*".join([first, *rest]) + end


def _unfold(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Maps ascending spans of the folded text back to the text, whose length may differ."""
    if text.isascii():
        return spans
    at = folded = 0

    def advance(target: int) -> int:
        nonlocal at, folded
        for step in (_STRIDE, 1):
            while (
                at < len(text) and folded + (n := len(terms.fold(text[at : at + step]))) <= target
            ):
                at, folded = min(at + step, len(text)), folded + n
        return at

    return [(advance(start), advance(end)) for start, end in spans]
