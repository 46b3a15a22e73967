"""The HTML of bubbles and lists, and the lean shape in which the page is sent them."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from fastapi.responses import JSONResponse
from markupsafe import Markup as Safe

from steadychat.core.protocol import ItemFields, PageData
from steadychat.model import Message, Slice
from steadychat.parts import TextPart
from steadychat.server import days
from steadychat.server.blocks import blocks
from steadychat.server.locale import Locale
from steadychat.server.marks import marked
from steadychat.server.rendered import Rendered
from steadychat.server.settings import Settings
from steadychat.server.templates import Templates
from steadychat.store.conversations import ConversationListing
from steadychat.store.history import Question
from steadychat.store.search.query import Query


class Rows(NamedTuple):
    """A page as `core.protocol` describes it, and each of its rows' HTML by id."""

    data: PageData
    markup: dict[str, str]

    def response(self) -> JSONResponse:
        return JSONResponse({**self.data, "markup": self.markup})

    def html(self) -> Safe:
        return Safe("".join(self.markup.values()))


class Markups:
    """A `Markup` for each locale. They share what does not depend on it."""

    def __init__(self, settings: Settings) -> None:
        self._rendered = Rendered()
        thumbs = settings.on_feedback is not None
        self._templates = cache(lambda language: Templates(settings.wording, language, thumbs))

    def get(self, locale: Locale) -> "Markup":
        return Markup(locale, self._templates(locale.language), self._rendered)


class Markup:
    def __init__(self, locale: Locale, templates: Templates, rendered: Rendered) -> None:
        self.locale = locale
        self.templates = templates.environment
        self.fragments = templates.fragments
        self.rendered = rendered

    def bubble(self, message: Message, query: Query | None = None) -> str:
        def prose(number: int, text: str) -> str:
            html = self.rendered.html(text, message.role)
            searched = query and isinstance(message.parts[number], TextPart)
            return marked(html, query) if query and searched else html

        shown = Safe("".join(blocks(message.parts, prose, self.fragments)))
        if query and "<mark" not in shown:  # It was found by a step, a source or a file.
            shown = Safe(marked(str(shown), query))
        return str(self.fragments.bubble(message, shown, days.when(message, self.locale)))

    def messages(self, page: Slice[Message], marks: Mapping[str, Query] = {}) -> Rows:
        markup = {m.id: self.bubble(m, marks.get(m.id)) for m in page.items}
        return Rows(page_data(page, [fields(message) for message in page.items]), markup)

    def questions(self, page: Slice[Question]) -> Rows:
        markup = {q.id: str(self.fragments.question(q)) for q in page.items}
        return Rows(
            page_data(page, [(q.id, q.number, q.cursor, q.number) for q in page.items]), markup
        )

    def conversations(self, listing: ConversationListing, current: str | None) -> Safe:
        groups = days.grouped(listing.items, datetime.now(self.locale.zone))
        return Safe(self.fragments.conversations(listing, groups, current))


def fields(message: Message) -> ItemFields:
    return message.id, message.position, message.cursor, message.turn


def page_data(page: Slice[Any], items: list[ItemFields]) -> PageData:
    return {
        "items": items,
        "older_cursor": page.older_cursor,
        "newer_cursor": page.newer_cursor,
        "revision": page.revision,
    }
