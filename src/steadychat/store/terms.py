"""What the search index holds: each message's distinct terms, the same in both databases.

Case and accents are folded away. Scripts written without spaces are indexed as single characters
and as pairs, so that a word of any length is found.
"""

import hashlib
import itertools
import re
import unicodedata
from collections.abc import Iterable

import sqlalchemy as sa

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
UNSPACED += "\U00020000-\U0003ffff"
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
LETTER = rf"[^\W_{UNSPACED}]"
WORD = re.compile(f"{LETTER}+|{UNSPACED_RUN.pattern}")
MAX_TERM = 40
MAX_POSTGRESQL_BYTES = 900_000  # A tsvector holds 1 MB.

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\ufe00-\ufe0f\u00ad]")
_STROKED = re.compile("[øłđı]")
_UNSTROKED = dict(zip("øłđı", "oldi", strict=True))
_ASCII_BREAKS = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256))


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _STROKED.sub(lambda m: _UNSTROKED[m[0]], bare))


def terms_of(word: str) -> list[str]:
    """What a message must have in the index to hold this match of `WORD`."""
    if len(word) > 1 and UNSPACED_RUN.match(word):
        return [a + b for a, b in itertools.pairwise(word)]
    return [word[:MAX_TERM]]


def distinct_terms(text: str) -> set[str]:
    # Splitting on ASCII punctuation first keeps most words of most messages away from the regex.
    found = set(fold(text).encode().translate(_ASCII_BREAKS).decode().split())
    for chunk in [chunk for chunk in found if not chunk.isascii() or len(chunk) > MAX_TERM]:
        found.remove(chunk)
        for word in WORD.findall(chunk):
            found.update(terms_of(word), word if UNSPACED_RUN.match(word) else ())
    return found


# No text yields a term with an underscore, so these let the index itself narrow a search.
def conversation_term(pk: int) -> str:
    return f"_c{pk}"


def owner_term(owner: str) -> str:
    return f"_o{hashlib.sha256(owner.encode()).hexdigest()[:12]}"


def index(connection: sa.Connection, scope: str, texts: Iterable[tuple[int, str]]) -> None:
    rows = [(pk, " ".join([scope, *distinct_terms(text)])) for pk, text in texts]
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            "INSERT INTO steadychat_search (rowid, terms) VALUES (?, ?)", rows
        )
    else:
        connection.exec_driver_sql(
            "INSERT INTO steadychat_search VALUES"
            " (%s, array_to_tsvector(string_to_array(%s, ' ')))",
            [
                (pk, t.encode()[:MAX_POSTGRESQL_BYTES].decode(errors="ignore").strip())
                for pk, t in rows
            ],
        )
