"""How a text is split into the words that search knows.

An emoji is a word. So is each character of a script that is written without spaces, in which a
longer word is then found as a phrase.
"""

import re
import unicodedata

from steadychat.store.folding import CharacterMap, fold

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED += "\U00020000-\U0003ffff"
EMOJI = "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
# These three describe `searchable` text, in which all that lies between words is ASCII.
SEPARATOR = r"\x00-/:-@\[-`{-\x7f"
EMPHASIS = "*_~`"
JOINER = "'-"
BREAK = "_"
"""A word that no text has, and that a phrase therefore cannot run across by chance."""

ONE_CHARACTER_WORD = re.compile(f"[{UNSPACED}{EMOJI}]")
_EMOJI = re.compile(f"[{EMOJI}]")
_UNSPACED_GAP = re.compile(
    f"(?<=[{UNSPACED}])[{EMPHASIS}]*+[{SEPARATOR}]++(?=[{UNSPACED}])",
)
_NOT_LETTER = f"{SEPARATOR}0-9{UNSPACED}{EMOJI}"
_JOINER_IN_WORD = re.compile(f"[{JOINER}](?<=[^{_NOT_LETTER}].)(?=[^{_NOT_LETTER}])")
_SENTENCE_END = re.compile("[.!?\n]")
_GAP = "\x80"  # Stands for `BREAK` while the underscores of the text are taken out.


def searchable(text: str) -> str:
    """`fold(text)`, with a comma for each punctuation mark or symbol that is not ASCII."""
    return fold(text) if text.isascii() else fold(text).translate(_SEARCHABLE)


def split(text: str) -> list[str]:
    """The words of a `searchable` text. "e-mail" and "don't" are two words each."""
    if text.isascii():
        return text.encode().translate(_SPACED_ASCII).decode().split()
    return _UNSPACED_GAP.sub(_GAP, text).translate(_SPACED).split()


def joined(text: str) -> str:
    """A `searchable` text with "email" for "e-mail" and "dont" for "don't"."""
    return _JOINER_IN_WORD.sub("", text)


def of_message(text: str) -> list[str]:
    """What the index holds: the words, then once more each sentence that `joined` changes."""
    text = searchable(text)
    found = split(text)
    if (together := joined(text)) != text:
        sentences = zip(_SENTENCE_END.split(text), _SENTENCE_END.split(together), strict=True)
        for sentence, changed in sentences:
            if changed != sentence:
                found += [BREAK, *split(changed)]
    return found


def _searchable_character(character: str) -> str:
    in_word = unicodedata.category(character)[0] in "LMN" or _EMOJI.match(character)
    return character if in_word or character.isascii() else ","


def _spaced_character(character: str) -> str:
    if character == _GAP:
        return f" {BREAK} "
    if character.isascii() and not character.isalnum():
        return " "
    return f" {character} " if ONE_CHARACTER_WORD.match(character) else character


_SEARCHABLE, _SPACED = CharacterMap(_searchable_character), CharacterMap(_spaced_character)
_SPACED_ASCII = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
