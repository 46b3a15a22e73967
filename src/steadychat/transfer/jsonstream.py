"""JSON and JSON Lines of any size, read in bounded memory.

The standard decoder takes every value that fits in a sliding window. A larger one is opened and
its members are spooled to disk. (ijson is no substitute: it fails on or garbles the lone
surrogates that exports hold where JavaScript cut an emoji in two.)
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO

from steadychat.model import ChatError, TooLarge
from steadychat.transfer.spool import SpooledDict, SpooledList

WINDOW = 1 << 20
MAX_DEPTH = 64
MAX_ENTRIES = 5_000_000
MAX_STRING_CHARACTERS = 32_000_000  # Far above a message's limit: pictures travel as base64.

SPACE = re.compile(r"[ \t\r\n\ufeff]*")  # Files joined end to end each bring a byte order mark.
# As much of a string as the window holds, never ending inside an escape or a surrogate pair.
STRING_PIECE = re.compile(
    r'(?:[^"\\]++|\\["\\/bfnrt]|\\u(?![dD][89abAB]..(?:\\[^"]{0,4})?\Z)[0-9a-fA-F]{4})*+'
)
decode = json.JSONDecoder(strict=False).raw_decode


def _entries() -> Iterator[int]:
    yield from range(MAX_ENTRIES + 1)  # One more turn, in which to find the end.
    raise TooLarge(f"a list has more than {MAX_ENTRIES:,} entries")


class JsonStream:
    def __init__(self, file: IO[bytes], scratch: IO[bytes]) -> None:
        self._file, self._scratch = file, scratch
        head = file.read(4)
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("surrogatepass")
        self._text, self._at, self._line, self._column, self._dropped = "", 0, 1, 1, 0
        self._bytes_read = 0
        self._take(head)

    @property
    def bytes_parsed(self) -> float:
        """An estimate, since characters differ in length."""
        return self._bytes_read * (self._dropped + self._at) / (self._dropped + len(self._text))

    def values(self) -> Iterator[object]:
        """Each top-level value. An array comes as an iterator, to use up before the next value."""
        for _ in _entries():
            if not (start := self._peek()):
                return
            yield (self._value() for _ in self._members("]")) if start == "[" else self._value()

    def _value(self, depth: int = 0) -> object:
        start = self._peek()
        try:
            value, self._at = decode(self._text, self._at)
        except ValueError:
            # Too long for the window, or broken: going in finds the end, or the very fault.
            return self._open(start, depth)
        return value

    def _open(self, start: str, depth: int) -> object:
        if depth > MAX_DEPTH:  # Each level has cost one failed pass over the window.
            raise RecursionError
        if start == '"':
            return self._string()
        values: SpooledList[object] = SpooledList(self._scratch)
        if start == "[":
            for _ in self._members("]"):
                values.append(self._value(depth + 1))
            return values
        if start == "{":
            names = []
            for _ in self._members("}"):
                names.append(self._string())
                self._expect(":")
                values.append(self._value(depth + 1))
            return SpooledDict(values, names)
        raise self._fault("a value")

    def _members(self, closer: str) -> Iterator[None]:
        """Stops at the start of each member of the array or object that begins here."""
        self._at += 1
        for number in _entries():
            if self._peek() == closer:
                break
            if number:
                self._expect(",")
            yield
        self._at += 1

    def _string(self) -> str:
        self._expect('"')
        pieces, length = [], 0
        while piece := self._skip(STRING_PIECE):
            pieces.append(decode(f'"{piece}"')[0])
            length += len(pieces[-1])
            if length > MAX_STRING_CHARACTERS:
                raise TooLarge(f"a string is longer than {MAX_STRING_CHARACTERS:,} characters")
        self._expect('"')
        return "".join(pieces)

    def _expect(self, character: str) -> None:
        if self._peek() != character:
            raise self._fault(f"'{character}'")
        self._at += 1

    def _peek(self) -> str:
        while self._skip(SPACE) and self._at == len(self._text):
            pass
        self._fill()
        return self._text[self._at : self._at + 1]

    def _skip(self, pattern: re.Pattern[str]) -> str:
        self._fill()
        match = pattern.match(self._text, self._at)
        assert match  # Both patterns match the empty string.
        self._at = match.end()
        return match[0]

    def _fill(self) -> None:
        while len(self._text) - self._at < WINDOW and not self._ended:
            self._take(self._file.read(WINDOW))

    def _take(self, data: bytes) -> None:
        self._ended = not data
        self._bytes_read += len(data)
        self._line, self._column = self._place()
        self._dropped += self._at
        try:
            self._text = self._text[self._at :] + self._decoder.decode(data)
        except UnicodeDecodeError as error:
            raise ChatError("it is neither a zip nor JSON text in UTF-8") from error
        self._at = 0

    def _place(self) -> tuple[int, int]:
        lines = self._text.count("\n", 0, self._at)
        column = (
            self._at - self._text.rfind("\n", 0, self._at) if lines else self._column + self._at
        )
        return self._line + lines, column

    def _fault(self, expected: str) -> ChatError:
        line, column = self._place()
        found = self._text[self._at : self._at + 20]
        cause = f"expected {expected}, found {found!r}" if found else "the file is cut short"
        return ChatError(f"invalid JSON at line {line}, column {column}: {cause}")
