"""Whom a question is about, where the two sides of a conversation have names.

People tell their own news, and seldom say their own name. So "What did Ann buy?" is answered in
Ann's turns, while the word "Ann" is mostly in the other side's "Thanks, Ann!".
"""

import re
from collections import Counter
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.model import Role
from steadychat.store.open_conversation import OpenConversation
from steadychat.store.recall import index, names, terms
from steadychat.store.schema import messages

MAX_NAMES = 6
SAMPLE, MIN_TURNS = 40, 8
MIN_SHARE = 0.3
"""Of a name's uses, as a label or an address. Someone who is only talked about is no speaker."""
ONE_SIDED = 0.8

_CAPITALISED = re.compile(rf"\b{names.NAME}")


class Speaker(NamedTuple):
    name: str
    label: str | None = None
    """The term of their turns, in a transcript that starts each with a name."""
    role: Role | None = None
    """Otherwise the side that they are on, if that is clear."""

    def may_have_said(self, entry: index.Entry, role: Role) -> bool:
        return self.label in entry.terms if self.label else self.role in (role, None)


def named(conversation: OpenConversation, question: str) -> list[Speaker]:
    """Those of the question's capitalised words that are speakers, judged by their first uses."""
    words = dict.fromkeys(terms.words_of(" ".join(_CAPITALISED.findall(question))))
    asked = [word for word in words if terms.of_word(word)][:MAX_NAMES]
    if not asked:
        return []
    connection, pk, speakers = conversation.connection, conversation.row.pk, []
    groups = [terms.of_word(name)[:1] for name in asked]
    uses = index.holding(connection, pk, groups, SAMPLE, sampled=False)
    entries = index.read(connection, set().union(*uses))
    for name, keys in zip(asked, uses, strict=True):
        label, address = f"{pk}{names.label(name)}", f"{pk}{names.address(name)}"
        enough = max(MIN_TURNS, len(keys) * MIN_SHARE)
        addressing = [entries[key].message for key in keys if address in entries[key].terms]
        if sum(label in entries[key].terms for key in keys) >= enough:
            speakers.append(Speaker(name, label=label))
        elif len(addressing) >= enough:
            speakers.append(Speaker(name, role=_listener(conversation, addressing)))
    return speakers


def _listener(conversation: OpenConversation, message_pks: list[int]) -> Role | None:
    """The side that these messages are said to, if nearly all are said to one."""
    query = sa.select(messages.c.role).where(messages.c.pk.in_(message_pks))
    roles = Counter(conversation.connection.scalars(query))
    [(role, count)] = roles.most_common(1)
    if count < ONE_SIDED * roles.total():
        return None
    return "assistant" if role == "user" else "user"
