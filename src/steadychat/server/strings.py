"""Every word of the interface, in each language. {} marks a value.

A *string* has a name, which templates and the page's Python pass to `t`. A *message* is a sentence
that the server raises, yields or stores in English, such as an error's cause. It is translated
only when it is shown, by matching it against the English messages that a translation lists.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from string import Formatter

from steadychat.server.web import WEB

STRINGS: dict[str, str] = {
    name: text
    for path in sorted((WEB / "strings").glob("*.toml"))
    for name, text in tomllib.loads(path.read_text("utf-8")).items()
}
TRANSLATIONS = {path.stem: path for path in sorted((WEB / "translations").glob("*.toml"))}
FORMER_NAMES = {
    "context_no_gap": "context_whole",
    "context_summary": "share_summary",
    "context_verbatim": "share_recent",
    "export_json": "format_json",
    "export_markdown": "format_markdown",
}
"""A program may replace a string by the name that it was released with."""
RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}

MAX_SENTENCES = 6
MAX_NESTING = 2


class Wording:
    """The strings and messages of one language. What it lacks stays English."""

    def __init__(self, language: str, replaced: Mapping[str, str]) -> None:
        given = {**translation(_primary(language)), **replaced}
        self._messages = {key: text for key, text in given.items() if key not in STRINGS}
        # `serve` gives some strings as messages, so that they are translated too.
        given |= {name: self._messages.get(text, text) for name, text in replaced.items()}
        self.strings = {name: given.get(name, text) for name, text in STRINGS.items()}
        self.code = self.strings["language"] = replaced.get("language", language)
        self.direction = "rtl" if _primary(self.code) in RIGHT_TO_LEFT else "ltr"
        with_values = [key for key in self._messages if "{}" in key]
        self._patterns = [key.split("{}") for key in sorted(with_values, key=len, reverse=True)]

    def t(self, name: str, *values: object) -> str:
        return self.strings[name].format(*values)

    def say(self, text: str, nesting: int = MAX_NESTING) -> str:
        """Translates each message in `text`. The rest, such as a model's own words, stays."""
        if not (self._messages and text and nesting):
            return text
        pieces = re.split(r"(?<=[.:…])( )", text, maxsplit=MAX_SENTENCES)
        said, start = [], 0
        while start < len(pieces):
            for end in range(len(pieces), start, -2):  # The longest run of sentences that is known.
                run = "".join(pieces[start:end])
                if known := self._message(run, nesting):
                    break
            said.append(known or run)
            start = end + 1
        return " ".join(said)

    def _message(self, text: str, nesting: int) -> str | None:
        if text in self._messages and "{}" not in text:
            return self._messages[text].format()
        for pattern in self._patterns:
            if values := _values(pattern, text):
                said = [self.say(value, nesting - 1) for value in values]
                return self._messages["{}".join(pattern)].format(*said)
        if text.endswith((":", ".")) and (clause := self._messages.get(text[:-1])):
            return clause + text[-1]
        return None


class Wordings(dict[str, Wording]):
    """The languages that one `Chat` speaks, its default first."""

    def __init__(self, language: str | None, replaced: Mapping[str, str]) -> None:
        replaced = {FORMER_NAMES.get(key, key): text for key, text in replaced.items()}
        _check(replaced)
        languages = ["en", *TRANSLATIONS]
        if language is not None:
            language = language.replace("_", "-")
            if not (_primary(language) in languages or replaced):
                known = ", ".join(languages)
                raise ValueError(f"`language` is one of {known}; {language!r} needs `strings`.")
        if language or "language" in replaced:
            languages = [language or "en"]
        wordings = [Wording(each, replaced) for each in languages]
        super().__init__({wording.code: wording for wording in wordings})
        self.default = wordings[0].code

    def choose(self, accepted: str) -> str:
        """The best for an Accept-Language header."""
        wishes = re.findall(r"([a-z]+)[\w-]*\s*(?:;\s*q=(\d(?:\.\d*)?))?", accepted[:500].lower())
        weighed = [(name, float(weight or 1)) for name, weight in wishes if name in self]
        name, weight = max(weighed, key=lambda wish: wish[1], default=("", 0))
        return name if weight else self.default


@cache
def translation(language: str) -> dict[str, str]:
    """Strings by name, and messages by their English."""
    path = TRANSLATIONS.get(language)
    return tomllib.loads(path.read_text("utf-8")) if path else {}


def fits(key: str, text: str) -> bool:
    """Whether `text` asks only for values that the string or message `key` has."""
    try:
        text.format(*["0"] * STRINGS.get(key, key).count("{}"))
    except (IndexError, KeyError, ValueError, AttributeError, TypeError):
        return False
    return all(not name or name.isdigit() for _, name, _, _ in Formatter().parse(text))


def _check(replaced: Mapping[str, str]) -> None:
    known = set(STRINGS).union(*map(translation, TRANSLATIONS))
    if unknown := sorted(set(replaced) - known):
        raise ValueError(f"No such interface string: {', '.join(unknown)}.")
    for key, text in replaced.items():
        if not fits(key, text):
            raise ValueError(f"The braces in string {key!r} do not fit its values.")


def _primary(language: str) -> str:
    return language.partition("-")[0].lower()


def _values(pattern: list[str], text: str) -> list[str] | None:
    """What stands in `text` between the pattern's words. Unlike a regex, it never backtracks."""
    first, *middle, last = pattern
    if not (text.startswith(first) and text.removeprefix(first).endswith(last)):
        return None
    rest, values = text.removeprefix(first).removesuffix(last), []
    for words in middle:
        value, found, rest = rest.partition(words)
        if not found:
            return None
        values.append(value)
    return [*values, rest]
