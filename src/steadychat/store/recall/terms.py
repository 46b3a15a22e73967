"""The terms that stand for a word, so that its other forms find it.

A word has its stem, and the root of that stem: its first few letters. The script chooses the
stemmer, so all Latin text gets the English one, and it is the root that joins "klucz" to "kluczem"
or "escondió" to "escondida". Where words are not spaced, each character and each pair is a word.

A term is a hash of eight digits, which an index stores and compares faster than text.
"""

import itertools
import operator
import re
import threading
import unicodedata
import zlib
from collections.abc import Callable, Iterator

import Stemmer

from steadychat.store.recall.stop_words import STOP_WORDS
from steadychat.store.search import words

ROOT_LETTERS = 5
MAX_STEMMED_LETTERS = 40
MAX_REMEMBERED = 100_000

_ALGORITHMS = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
}
_STEMMERS = {script: Stemmer.Stemmer(name, 0) for script, name in _ALGORITHMS.items()}
_STEMMER_TURN = threading.Lock()  # A stemmer keeps the word that it is working on.
_FINAL_VOWELS = re.compile("(?<=...)[aeiouyаеиійоуыьюя]+$")
_UNSPACED_RUN = re.compile(f"([{words.UNSPACED}]+)")

# A question asks "did she buy" of a text that says "bought", and no stemmer joins those.
_IRREGULAR = """
    become:became begin:began:begun break:broke:broken bring:brought build:built burn:burnt
    buy:bought catch:caught child:children choose:chose:chosen come:came dig:dug draw:drew:drawn
    drink:drank:drunk drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed feel:felt
    fight:fought find:found flee:fled fly:flew:flown foot:feet forget:forgot:forgotten
    freeze:froze:frozen give:gave:given grow:grew:grown hang:hung hear:heard hide:hid:hidden
    hold:held keep:kept knife:knives know:knew:known lead:led learn:learnt lend:lent lose:lost
    make:made man:men meet:met mouse:mice pay:paid ride:rode:ridden run:ran see:saw:seen seek:sought
    sell:sold send:sent shoot:shot sing:sang:sung sink:sank:sunk sit:sat sleep:slept
    speak:spoke:spoken spend:spent stand:stood steal:stole:stolen strike:struck swear:swore:sworn
    swim:swam take:took:taken teach:taught think:thought throw:threw:thrown tooth:teeth
    wake:woke:woken wear:wore:worn wife:wives win:won woman:women write:wrote:written
"""
_BASE_FORMS = {form: f.split(":")[0] for f in _IRREGULAR.split() for form in f.split(":")}


def words_of(text: str) -> list[str]:
    searchable = words.searchable(text)
    pairs = (pair for run in _UNSPACED_RUN.findall(searchable) for pair in _pairs(run))
    return [*words.split(searchable), *pairs]


def of_word(word: str) -> list[str]:
    """No term for a stop word, and otherwise one or two."""
    return _OF_WORD[word].split()


def of_text(text: str) -> str:
    """The terms of `words_of(text)`, each after a space.

    Every import runs it over all its text, so it folds nothing that it has met before.
    """
    pieces = [text] if text.isascii() else _UNSPACED_RUN.split(text)
    runs = pieces[1::2]
    tokens = itertools.chain(" ".join(pieces[::2]).split(), *runs)
    pairs = itertools.chain(*map(_pairs, runs))
    return "".join([*map(_OF_TOKEN.__getitem__, tokens), *map(_OF_PAIR.__getitem__, pairs)])


def hashed(form: str) -> str:
    return f"{zlib.crc32(form.encode()) % 10**8:08}"


def _pairs(run: str) -> Iterator[str]:
    return map(operator.add, run, run[1:])


def _forms(word: str) -> list[str]:
    if word in STOP_WORDS or word == words.BREAK:
        return []
    if not 2 < len(word) <= MAX_STEMMED_LETTERS or any(map(str.isdigit, word)):
        return [word]
    stem = _BASE_FORMS.get(word, word)
    if stemmer := _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0]):
        with _STEMMER_TURN:
            stem = stemmer.stemWord(stem)
    return list(dict.fromkeys([stem, _FINAL_VOWELS.sub("", stem[:ROOT_LETTERS])]))


class _Remembered(dict[str, str]):
    """A function's answers. A dict's own look-up is faster than `lru_cache`."""

    def __init__(self, work: Callable[[str], str]) -> None:
        self._work = work

    def __missing__(self, key: str) -> str:
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        answer = self._work(key)
        if len(key) <= MAX_STEMMED_LETTERS:
            self[key] = answer
        return answer


def _hashed(word: str) -> str:
    return "".join(f" {hashed(form)}" for form in _forms(word))


_OF_WORD = _Remembered(_hashed)
_OF_TOKEN = _Remembered(lambda token: "".join(map(_OF_WORD.__getitem__, words_of(token))))
_OF_PAIR = _Remembered(lambda pair: _hashed(words.searchable(pair)))
