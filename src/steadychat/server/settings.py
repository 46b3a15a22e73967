"""How a `Chat` is set up, checked once at the door."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError
from starlette.requests import HTTPConnection

from steadychat.replies.responder import Responder
from steadychat.replies.turns import Recall
from steadychat.server.branding import Link, Starter
from steadychat.server.strings import Wordings
from steadychat.store.feedback import OnFeedback

Identify = Callable[[HTTPConnection], str | Awaitable[str | None] | None]
Runtime = Literal["micropython", "pyodide"]

MAX_PAGE_SIZE = 200
TURN_NAV_PAGE_SIZE = 12
TURN_NAV_MAX = 120
_ORIGIN = re.compile(r"https?://[\w.\-\[\]:]+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    models: Mapping[str, Responder]
    """The responders that the reader chooses from, the default first. Empty if none has a name."""
    uploads: bool
    starters: tuple[Starter, ...]
    recall: bool | Recall
    on_feedback: OnFeedback | None
    logo: Path | str | None
    links: tuple[Link, ...]
    css: tuple[str, ...]
    language: str | None
    identify: Identify | None
    login_url: str | None
    title: str
    system_prompt: str
    summarise: Responder | None
    context_tokens: int | None
    page_size: int
    window_max: int
    runtime: Runtime
    extension: str | PathLike[str] | None
    packages: Sequence[str | PathLike[str]]
    strings: Mapping[str, str]
    theme: Mapping[str, str]
    origins: Sequence[str] | Set[str]
    frame_origins: Sequence[str] | Set[str]
    max_replies: int
    max_connections: int
    wording: Wordings = field(init=False)

    def __post_init__(self) -> None:
        self._check_types()
        object.__setattr__(self, "wording", Wordings(self.language, self.strings))
        if self.login_url is not None:
            if not re.fullmatch(r"(/|https?://[\w\[])\S*", self.login_url):
                raise ValueError("`login_url` starts with / or https://, and has no spaces.")
            if self.identify is None:
                raise ValueError("`login_url` needs `identify`, which says who is signed in.")
        if not 1 <= self.page_size <= MAX_PAGE_SIZE:
            raise ValueError(f"The page size must be from 1 to {MAX_PAGE_SIZE}.")
        if self.window_max < 2 * self.page_size:
            raise ValueError(
                f"The window's maximum must be twice the page size or more: {2 * self.page_size}."
            )
        if min(self.max_replies, self.max_connections) < 1:
            raise ValueError("`max_replies` and `max_connections` must be at least 1.")
        if self.packages and self.runtime != "pyodide":
            raise ValueError("Packages need the pyodide runtime.")
        for name, value in self.theme.items():
            if not re.fullmatch(r"--[\w-]+", name) or re.search(r"[<;{}\r]", value):
                raise ValueError(f"The theme takes CSS variables and plain values, not {name!r}.")
        for origin in [*self.origins, *self.frame_origins]:
            if not _ORIGIN.fullmatch(origin):
                raise ValueError(f"An origin looks like https://example.com, not {origin!r}.")

    def _check_types(self) -> None:
        for setting in (each for each in fields(self) if each.init):
            value = getattr(self, setting.name)
            kind: Any = setting.type
            try:
                _adapter(kind).validate_python(value)
            except ValidationError as error:
                cause = error.errors()[0]["msg"]
                raise ValueError(f"`{setting.name}` cannot be {value!r:.80}. {cause}.") from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(strict=True))
