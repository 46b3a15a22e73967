"""A search query: the phrases to ask the index for, and where they match in a text."""

import itertools
import re
from typing import NamedTuple

from steadychat.store.folding import Span, unfold
from steadychat.store.search import words

MAX_QUERY_CHARACTERS = 500
MAX_MATCHES = 1000
MIN_PREFIX = 3

QUOTES = '"“”„«»「」『』＂'
_PART = re.compile(f"[{QUOTES}](?P<quoted>[^{QUOTES}]*)[{QUOTES}]|[^\\s{QUOTES}]+")
_LETTER = f"[^{words.SEPARATOR}{words.UNSPACED}{words.EMOJI}]"
_UNSPACED = re.compile(f"[{words.UNSPACED}]")


class Phrase(NamedTuple):
    """Words that must follow one another, in any one of these spellings."""

    spellings: list[list[str]]
    is_prefix: bool = False
    """Whether the last word may go on, as it does while someone types."""


class Matches(NamedTuple):
    spans: list[Span]
    best: Span | None
    """The one to show first."""


class Query:
    """A message must hold every part: a phrase in quotes, or else what stands between spaces.

    Other punctuation only separates words, so no query is malformed.
    """

    def __init__(self, text: str) -> None:
        found = [(part, phrase) for part in _PART.finditer(text) if (phrase := _phrase(part[0]))]
        self.parts = [phrase for _, phrase in found]
        self.exact: Phrase | None = None
        """With no quotes, the whole query as a phrase. Messages that hold it come first."""
        if found and found[-1][0].end() == len(text) and found[-1][0]["quoted"] is None:
            last = self.parts[-1].spellings[-1][-1]
            if len(last) >= MIN_PREFIX and not any(map(str.isdigit, last)):
                self.parts[-1] = self.parts[-1]._replace(is_prefix=True)
        if all(part["quoted"] is None for part, _ in found) and self.parts != [_phrase(text)]:
            self.exact = _phrase(text)

    def __bool__(self) -> bool:
        return bool(self.parts)

    def matches(self, text: str) -> Matches:
        """Those of the exact phrase or, failing that, of any part. `MAX_MATCHES` at most."""
        searchable = words.searchable(text)
        for phrases in ([self.exact] if self.exact else [], self.parts):
            patterns = list(dict.fromkeys(map(_pattern, phrases)))
            if firsts := [m.span() for p in patterns if (m := re.search(p, searchable))]:
                # The part that is the last to appear is most likely the rare one.
                start, end = max(firsts)
                every = (m.span() for m in re.finditer("|".join(patterns), searchable))
                others = (span for span in every if span[1] <= start or span[0] >= end)
                spans = sorted([(start, end), *itertools.islice(others, MAX_MATCHES - 1)])
                unfolded = unfold(text, spans)
                return Matches(unfolded, unfolded[spans.index((start, end))])
        return Matches([], None)


def _phrase(text: str) -> Phrase | None:
    searchable = words.searchable(text)
    apart, together = words.split(searchable), words.split(words.joined(searchable))
    return Phrase([apart] if apart == together else [apart, together]) if apart else None


def _pattern(phrase: Phrase) -> str:
    """A regular expression that finds in `searchable` text what the index finds by its words."""
    return "|".join(_spelling_pattern(each, phrase.is_prefix) for each in phrase.spellings)


def _spelling_pattern(spelling: list[str], is_prefix: bool) -> str:
    pattern = ""
    for before, word in itertools.pairwise(["", *spelling]):
        if word == words.BREAK:
            continue
        if _UNSPACED.match(before) and _UNSPACED.match(word):
            pattern += f"[{words.EMPHASIS}]*+"
        elif before:
            may_touch = words.ONE_CHARACTER_WORD.search(before + word)
            pattern += f"[{words.SEPARATOR}]{'*' if may_touch else '+'}+"
        pattern += word[0]  # A word holds nothing that needs escaping.
        if not before and not words.ONE_CHARACTER_WORD.match(word):
            pattern += f"(?<!{_LETTER}.)"  # Looking behind afterwards lets it scan for the letter.
        for previous, letter in itertools.pairwise(word):
            joinable = not (previous.isdigit() or letter.isdigit())
            pattern += f"[{words.JOINER}]?{letter}" if joinable else letter
    ends_anywhere = is_prefix or words.ONE_CHARACTER_WORD.match(spelling[-1])
    return pattern if ends_anywhere else f"{pattern}(?!{_LETTER})"
