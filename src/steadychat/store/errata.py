"""How a summary follows a correction, with no model call.

A stored summary never changes. When it is read, its sentences that repeat one that was corrected
away are left out, and the new sentences are quoted after it. The next ordinary call takes them in.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from steadychat.store.recall import terms

HEADING = "\n\nCorrected since. These sentences now read:"
QUOTE = "\n> "

_SENTENCE_END = re.compile(
    r"""(?<=[.!?;])(?=\s)|(?<=[.!?]["'”’»)*_])(?=\s)|(?<=[。！？；।؟])|(?=\n)"""
)


class Erratum(NamedTuple):
    """The sentences that a text lost, and those that it gained."""

    removed: list[str]
    added: list[str]
    extinct: list[str]
    """The stems of removed words that the conversation no longer has anywhere."""

    @property
    def lost(self) -> set[str]:
        return stems(" ".join(self.removed)) - stems(" ".join(self.added))

    def then(self, later: "Erratum") -> "Erratum":
        """Both as one. What was undone cancels out."""
        return Erratum(
            _but(self.removed, later.added) + _but(later.removed, self.added),
            _but(self.added, later.removed) + _but(later.added, self.removed),
            self.extinct + later.extinct,
        )


def between(old: str, new: str) -> Erratum:
    before, after = sentences(old), sentences(new)
    return Erratum(_but(before, after), _but(after, before), [])


def applied(summary: str, errata: Collection[Erratum]) -> str:
    """`errata` are one for each message, the latest last."""
    if not any(erratum.removed or erratum.added for erratum in errata):
        return summary
    text, quotes = split(summary)
    pieces = _SENTENCE_END.split(text)
    for erratum in errata:
        pieces, quotes = surviving(pieces, erratum), surviving(quotes, erratum)
    return joined("".join(pieces).strip(), quotes + [s for e in errata for s in e.added])


def surviving(pieces: list[str], erratum: Erratum) -> list[str]:
    """Those that repeat no removed sentence. Sharing a name with one is not repeating it."""
    removed, lost = [stems(sentence) for sentence in erratum.removed], erratum.lost
    extinct, verbatim = lost.intersection(erratum.extinct), set(erratum.removed)

    def repeats(own: set[str], other: set[str]) -> bool:
        if len(shared := own & other) < 2:
            return bool(own) and own == other
        return len(shared) * (3 if shared & lost else 2) >= min(len(own), len(other))

    def is_stale(piece: str) -> bool:
        own = stems(piece)
        return bool(piece.strip() in verbatim or own & extinct) or any(
            repeats(own, other) for other in removed
        )

    return [piece for piece in pieces if not is_stale(piece)]


def split(summary: str) -> tuple[str, list[str]]:
    """Its own text, and the sentences that are quoted after it."""
    text, _, quotes = summary.partition(HEADING.lstrip())
    return text.rstrip(), [quote.strip() for quote in quotes.split(QUOTE) if quote.strip()]


def joined(text: str, quotes: list[str]) -> str:
    return (text + QUOTE.join([HEADING, *quotes])).lstrip() if quotes else text


def sentences(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, _SENTENCE_END.split(text)))))


def stems(text: str) -> set[str]:
    return {forms[0] for forms in map(terms.of_word, terms.words_of(text)) if forms}


def _but(these: list[str], those: Iterable[str]) -> list[str]:
    unwanted = set(those)
    return [sentence for sentence in these if sentence not in unwanted]
