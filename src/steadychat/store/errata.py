"""How a summary follows a correction, with no model call.

The words that the correction removed are blanked where the summary speaks of the same thing, and
the new wording is put in front. The next ordinary call then works both into its text.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from steadychat.store.recall import terms
from steadychat.store.search.words import UNSPACED

BLANK = "[…]"
NOTE = "Message {} was corrected, and now says: {}\n"
NOTE_CHARACTERS = 200
MAX_NOTES = 3

_SENTENCE = re.compile(r"(?<=[.!?])(?=\s)|(?<=[\n。！？।؟])")
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}!-/:-@\[-`{{-~“”‘’«»—…、。，！？]+")


class Erratum(NamedTuple):
    """All but the note are lists of terms."""

    removed: list[str]
    context: list[str]
    """Of the sentences that were changed."""
    extinct: list[str]
    """Those of `removed` that the conversation no longer has anywhere."""
    note: str


def between(
    old: str, new: str, position: int, extinct_among: Callable[[set[str]], list[str]]
) -> Erratum:
    before, after = ([s.strip() for s in _SENTENCE.split(text)] for text in (old, new))
    kept = set(before) & set(after)
    was, now = (" ".join(s for s in each if s not in kept) for each in (before, after))
    context = _terms(was)
    removed = context - _terms(now)
    wording = now if len(now) <= NOTE_CHARACTERS else now[:NOTE_CHARACTERS] + "…"
    note = NOTE.format(position, wording) if now.strip() else ""
    return Erratum(sorted(removed), sorted(context), extinct_among(removed), note)


def applied(summary: str, errata: Sequence[Erratum]) -> str:
    """`errata` are oldest first, so that a later one also mends the note of an earlier."""
    for age, erratum in zip(range(len(errata), 0, -1), errata, strict=True):
        summary = (erratum.note if age <= MAX_NOTES else "") + _blanked(summary, erratum)
    return summary


def _blanked(summary: str, erratum: Erratum) -> str:
    removed, context, extinct = set(erratum.removed), set(erratum.context), set(erratum.extinct)

    def mended(sentence: str) -> str:
        # A name that was mistyped once must not vanish from the rest of the summary.
        shared = {word for word in terms.words_of(sentence) if context & set(terms.of_word(word))}
        wrong = removed if len(shared) > 1 else extinct
        return _WORD.sub(lambda word: BLANK if _stem(word[0]) in wrong else word[0], sentence)

    return "".join(map(mended, _SENTENCE.split(summary))) if removed else summary


def _stem(word: str) -> str:
    return terms.of_text(word)[1:].partition(" ")[0]


def _terms(text: str) -> set[str]:
    return set(terms.of_text(text).split())
