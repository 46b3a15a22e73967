"""A team's logo, links, starters and style sheets, from the forms in which `Chat` takes them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

File = str | PathLike[str]
Labelled = Mapping[str, str] | Iterable[str | tuple[str, str] | Mapping[str, str]]

IMAGE_TYPES = {
    ".avif": "image/avif",
    ".gif": "image/gif",
    ".ico": "image/x-icon",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
LABEL_KEYS = ("label", "title", "name")
VALUE_KEYS = ("url", "href", "text", "message", "prompt")
_ADDRESS = re.compile(r"(https?://[\w\[]|/(?![/\\]))\S*")


class Link(NamedTuple):
    label: str
    url: str


class Starter(NamedTuple):
    """An empty conversation shows its `label`. Pressing that asks `text`."""

    label: str
    text: str


def logo(given: object) -> Path | str | None:
    """A file to serve, or an address."""
    if given is None or given == "":
        return None
    if isinstance(given, str):
        if given.lstrip().startswith("<"):
            return "data:image/svg+xml," + quote(given.strip())
        if given.startswith("data:image/") or _is_address(given):
            return given
    path = _file("logo", given)
    if path.suffix.lower() not in IMAGE_TYPES:
        raise ValueError(f"`logo` must be one of {', '.join(IMAGE_TYPES)}, not {path.name!r}.")
    return path


def links(given: object) -> tuple[Link, ...]:
    found = tuple(Link(*pair) for pair in _labelled("links", given))
    for link in found:
        if not (_ADDRESS.fullmatch(link.url) or link.url.startswith(("mailto:", "tel:"))):
            raise ValueError(f"`links` start with /, https:// or mailto:, unlike {link.url!r:.80}.")
    return found


def starters(given: object) -> tuple[Starter, ...]:
    return tuple(Starter(*pair) for pair in _labelled("starters", given))


def sheets(given: object) -> tuple[str, ...]:
    """The text of each, fit to stand in a <style> element."""
    several = given if isinstance(given, list | tuple) else [given]
    texts = (_sheet(each) for each in several if each is not None and each != "")
    # As an HTML parser will read it, or its hash in the Content-Security-Policy would not match.
    return tuple(re.sub(r"\r\n?", "\n", text).replace("</", r"<\/") for text in texts)


def imported(sheet: str) -> list[str]:
    """Where a style sheet's @import rules lead, as sources for a Content-Security-Policy."""
    origins = re.findall(r"""@import\s*(?:url\(\s*)?["']?(https?://[\w.\-\[\]:]+|/)""", sheet)
    return ["'self'" if origin == "/" else origin for origin in origins]


def _sheet(given: object) -> str:
    if isinstance(given, str):
        if "{" in given or given.lstrip().startswith(("@", "/*")):
            return given
        if _is_address(given):
            return f'@import "{quote(given, safe=":/?&=@;,+%#[]")}";'
    try:
        return _file("css", given).read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise ValueError(f"`css` could not be read as UTF-8 text: {error}") from None


def _is_address(given: str) -> bool:
    """One that starts with a slash is the host app's, unless a file has that path."""
    return bool(_ADDRESS.fullmatch(given)) and not (given[0] == "/" and Path(given).is_file())


def _file(setting: str, given: object) -> Path:
    if not isinstance(given, str | PathLike):
        raise ValueError(f"`{setting}` must be a path or a str, not {type(given).__name__}.")
    if not Path(given).is_file():
        raise ValueError(f"`{setting}` names no file: {str(given)!r:.200}.")
    return Path(given).resolve()


def _labelled(setting: str, given: object) -> Iterator[tuple[str, str]]:
    """Text that comes without a label is its own."""
    if isinstance(given, Mapping):
        given = given.items()
    elif isinstance(given, str) or not isinstance(given, Iterable):
        given = [] if given is None else [given]
    for item in given:
        pair = item
        if isinstance(item, str):
            pair = item, item
        elif isinstance(item, Mapping):
            pair = [item[key] for key in (*LABEL_KEYS, *VALUE_KEYS) if key in item]
        match pair:
            case [str(label), str(value)] if label.strip() and value.strip():
                yield label, value
            case _:
                raise ValueError(f"Each of `{setting}` is a label and a str, not {item!r:.80}.")
