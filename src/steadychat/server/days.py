"""The list of conversations in groups, by how many days ago each was last active."""

from collections.abc import Iterable
from datetime import datetime
from itertools import groupby

from steadychat.model import Conversation

GROUPS = ((0, "today"), (1, "yesterday"), (7, "week"), (30, "month"))


def grouped(
    conversations: Iterable[Conversation], now: datetime
) -> list[tuple[str | int, list[Conversation]]]:
    """By when each was last active: under a string's name, or longer ago under its year."""

    def group(conversation: Conversation) -> str | int:
        day = conversation.updated_at.astimezone(now.tzinfo).date()
        age = (now.date() - day).days
        return next((name for days, name in GROUPS if age <= days), day.year)

    return [(name, list(members)) for name, members in groupby(conversations, group)]
