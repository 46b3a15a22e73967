"""Days as the reader has them: when a message was written, and the conversations by their age."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, tzinfo
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import babel
from babel.dates import format_date, format_time

from steadychat.model import Conversation, Message
from steadychat.server.locale import Locale

GROUPS = ((0, "today"), (1, "yesterday"), (7, "week"), (30, "month"))


class When(NamedTuple):
    iso: str
    day: str
    """Never "Today", which a page that stays open would make untrue."""
    time: str
    opens_day: bool
    """The message before it was written on another day, or there is none."""


def when(message: Message, locale: Locale) -> When:
    at, previous = _local(message.created_at, locale.zone), message.previous_at
    time = format_time(at.time(), "short", locale=_conventions(locale.language))
    return When(
        at.isoformat(timespec="minutes"),
        _day(at.date(), locale.language),
        # A frame on another site gets no cookie, so the reader's zone may stay unknown.
        f"{time} UTC" if locale.zone_name == "UTC" else time,
        previous is None or _local(previous, locale.zone).date() != at.date(),
    )


def _local(at: datetime, zone: tzinfo | None) -> datetime:
    """An import can bring the year 1 or 9999, which a zone may shift out of the calendar."""
    return at.astimezone(zone if 1 < at.year < 9999 else UTC)


@lru_cache(1024)
def _day(day: date, language: str) -> str:
    return format_date(day, "full", _conventions(language))


@lru_cache(64)
def _conventions(language: str) -> babel.Locale:
    try:
        return babel.Locale.parse(language.replace("-", "_"))
    except (ValueError, babel.UnknownLocaleError):  # A team may name a language of its own.
        return babel.Locale("en")


def grouped(
    conversations: Iterable[Conversation], now: datetime
) -> list[tuple[str | int, list[Conversation]]]:
    """By when each was last active: under a string's name, or longer ago under its year."""

    def group(conversation: Conversation) -> str | int:
        day = _local(conversation.updated_at, now.tzinfo).date()
        age = (now.date() - day).days
        return next((name for days, name in GROUPS if age <= days), day.year)

    return [(name, list(members)) for name, members in groupby(conversations, group)]
