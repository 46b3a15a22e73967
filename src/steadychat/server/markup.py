"""The HTML of bubbles and lists, and the lean shape in which the page is sent them.

In that shape, all HTML sits under `markup`. The bridge takes it straight to the DOM, and hands
the page's Python only the rest.
"""

import threading
from collections.abc import Mapping
from typing import Any, TypedDict

import jinja2
from cachetools import LRUCache
from markupsafe import Markup as Safe

from steadychat.model import Message, Slice
from steadychat.render import to_html
from steadychat.server.marks import marked
from steadychat.server.settings import Settings
from steadychat.server.web import WEB
from steadychat.store.history import Question
from steadychat.store.matching import Query

CACHED_CHARACTERS = 64_000_000


class LeanPage(TypedDict):
    items: list[tuple[str, int, str, int]]
    """Each item's id, position, cursor and turn."""
    older_cursor: str | None
    newer_cursor: str | None
    revision: int
    markup: dict[str, str]


class Markup:
    def __init__(self, settings: Settings) -> None:
        self.templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(WEB / "templates"),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        self.templates.globals["t"] = lambda name, *values: settings.wording[name].format(*values)
        self.parts: Any = self.templates.get_template("parts.html").module
        self.templates.globals["parts"] = self.parts
        # A message never changes, and a new renderer means a new process: the id is key enough.
        self._rendered: LRUCache[str, tuple[str, str]] = LRUCache(
            CACHED_CHARACTERS, getsizeof=lambda pair: len(pair[0]) + len(pair[1]) + 200
        )
        self._lock = threading.Lock()

    def rendered(self, message: Message) -> tuple[str, str]:
        """The answer's HTML and the reasoning's."""
        with self._lock:
            pair = self._rendered.get(message.id)
        if pair is None:
            pair = to_html(message.content), message.reasoning and to_html(message.reasoning)
            if len(pair[0]) + len(pair[1]) < CACHED_CHARACTERS // 2:
                with self._lock:
                    self._rendered[message.id] = pair
        return pair

    def bubble(self, message: Message, query: Query | None = None) -> str:
        answer, reasoning = self.rendered(message)
        answer = marked(answer, query) if query else answer
        return str(self.parts.bubble(message, Safe(answer), Safe(reasoning)))

    def draft(self, draft_id: str, answer: str, reasoning: str, status: str = "") -> str:
        return str(self.parts.draft(draft_id, Safe(answer), Safe(reasoning), status))

    def messages(self, page: Slice[Message], marks: Mapping[str, Query] = {}) -> LeanPage:
        items = [(m.id, m.position, m.cursor, m.turn) for m in page.items]
        return _lean(page, items, {m.id: self.bubble(m, marks.get(m.id)) for m in page.items})

    def questions(self, page: Slice[Question]) -> LeanPage:
        items = [(q.id, q.number, q.cursor, q.number) for q in page.items]
        return _lean(page, items, {q.id: str(self.parts.question(q)) for q in page.items})


def _lean(
    page: Slice[Any], items: list[tuple[str, int, str, int]], markup: dict[str, str]
) -> LeanPage:
    return {
        "items": items,
        "older_cursor": page.older_cursor,
        "newer_cursor": page.newer_cursor,
        "revision": page.revision,
        "markup": markup,
    }
