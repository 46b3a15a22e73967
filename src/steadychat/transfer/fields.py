"""A typed view of JSON that other programs wrote. What is absent or misshapen reads as empty."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import chain
from types import GeneratorType

from steadychat.transfer.spool import SpooledDict, SpooledList

ARRAYS = (list, SpooledList, GeneratorType, chain)
MAX_VALUE_CHARACTERS = 64_000_000
MILLISECONDS_FROM = 1e11  # As seconds this is the year 5138; as milliseconds, 1973.


def parse(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def decoded(value: object) -> object:
    """What a string of JSON stands for. Any other value stays as it is."""
    found = parse(value) if isinstance(value, str) else None
    return value if found is None else found


class BadConversation(Exception):
    """Says why one conversation is skipped. The rest of its file is still read."""


class Fields:
    __slots__ = ("raw",)

    def __init__(self, value: object) -> None:
        is_object = type(value) is dict or isinstance(value, SpooledDict)
        self.raw: Mapping[str, object] = value if is_object else {}  # type: ignore[assignment]

    def __contains__(self, key: str) -> bool:
        return key in self.raw

    def child(self, key: str) -> "Fields":
        return Fields(self.raw.get(key))

    def embedded(self, key: str) -> "Fields":
        """An object that may have been written as a string of JSON."""
        value = self.raw.get(key)
        return Fields(parse(value) if isinstance(value, str) else value)

    def array(self, key: str) -> Iterator[object]:
        value = self.raw.get(key)
        return iter(value if isinstance(value, ARRAYS) else ())

    def children(self, key: str) -> Iterator["Fields"]:
        return map(Fields, self.array(key))

    def by_name(self, key: str, name: Callable[["Fields"], str]) -> Mapping[str, object]:
        """An array of objects, looked up by their names, or by place where one has none."""
        names = (name(item) or f"#{n}" for n, item in enumerate(self.children(key)))
        value = self.raw.get(key)
        if isinstance(value, SpooledList):
            return SpooledDict(value, names)
        return dict(zip(names, self.array(key), strict=True))

    def text(self, *keys: str) -> str:
        """The first of `keys` that holds some text or a number."""
        for key in keys:
            value = self.raw.get(key)
            if value != "" and type(value) in (str, int, float):
                return str(value)
        return ""

    def value(self, *keys: str) -> object:
        """The first of `keys` that is not null, whole and in memory."""
        size = 0

        def loaded(value: object) -> object:
            nonlocal size
            if isinstance(value, SpooledList):
                return list(map(loaded, value))
            if isinstance(value, SpooledDict):
                return {name: loaded(each) for name, each in value.items()}
            if (size := size + len(str(value))) > MAX_VALUE_CHARACTERS:
                raise BadConversation(
                    f"a message has more than {MAX_VALUE_CHARACTERS:,} characters"
                )
            return value

        value = next((self.raw[key] for key in keys if self.raw.get(key) is not None), None)
        return loaded(value) if isinstance(value, SpooledList | SpooledDict) else value

    def integer(self, key: str) -> int:
        """Other tools that a file has been through may have made 1.0 or "1" of 1."""
        digits = self.text(key).removesuffix(".0")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else 0

    def time(self, *keys: str) -> datetime | None:
        """From ISO 8601 (UTC unless it says otherwise), or seconds or milliseconds since 1970."""
        if not (text := self.text(*keys)):
            return None
        try:
            if text.replace(".", "", 1).isdigit():
                number = float(text)
                seconds = number / 1000 if number > MILLISECONDS_FROM else number
                return datetime.fromtimestamp(seconds, UTC) if seconds else None
            time = datetime.fromisoformat(text)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except (ValueError, OverflowError, OSError):
            return None
