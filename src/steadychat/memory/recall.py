"""Passages from the rest of the conversation that bear on the question, and how they are quoted."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from steadychat.memory.context import ModelContext
from steadychat.memory.prompt import Recalled, head
from steadychat.memory.query import query_for
from steadychat.store import OpenConversation, files
from steadychat.store.open_conversation import clean, size_of
from steadychat.store.recall import links, ranking
from steadychat.store.recall.links import Link
from steadychat.store.recall.ranking import Found

HEADING = "Earlier passages that may be relevant, quoted for reference:"
SPEAKERS = {"user": "Me", "assistant": "You"}
MIN_SHARE_OF_BEST = 0.05
MAX_MISFITS = 8
LINK_CHARACTERS = 600


class Quoted(NamedTuple):
    text: str = ""
    links: tuple[Link, ...] = ()


def from_index(conversation: OpenConversation, context: ModelContext) -> Quoted:
    """The best passages that fit, in the conversation's order."""
    recent = context.recent
    sent = {message.placed.pk for message in recent if not message.omitted}
    excerpts = "".join(message.text for message in recent if message.omitted)
    query = query_for(conversation, context)
    found = ranking.ranked(conversation, query, recent[-1].placed.pk, sent)

    @cache
    def source(message_pk: int, file: str | None) -> tuple[str, str | None]:
        name = file and files.get(conversation.connection, file).name
        return ranking.source_text(conversation, message_pk, file), name

    chosen: dict[str, Found] = {}
    left, misfits = context.recall_size - size_of(HEADING), 0
    for passage in found:
        if misfits > MAX_MISFITS or passage.score < found[0].score * MIN_SHARE_OF_BEST:
            break
        whole, name = source(passage.entry.message, passage.entry.file)
        text = whole[passage.entry.start : passage.entry.stop]
        if text in chosen or text.strip() in excerpts:
            continue
        if (size := len(f"\n\n{name or SPEAKERS[passage.role]}: {text}".encode())) > left:
            misfits += 1
        else:
            chosen[text], left = passage, left - size
    quoted, made, before = "", [], None
    for text, passage in sorted(chosen.items(), key=lambda each: each[1].line):
        entry, name = passage.entry, source(passage.entry.message, passage.entry.file)[1]
        follows = before is not None and passage.line == before.line + 1
        if not (follows and before and before.entry.message == entry.message):
            gap = "\n" if follows else "\n\n"
            quoted = f"{quoted.rstrip()}{gap}{name or SPEAKERS[passage.role]}: "
        quoted, before = quoted + text, passage
        made.append(Link(passage.message_id, text.strip()[:LINK_CHARACTERS], name))
    return Quoted(quoted and HEADING + quoted.rstrip(), tuple(made))


def from_team(
    conversation: OpenConversation, context: ModelContext, passages: Iterable[str | Recalled]
) -> Quoted:
    """As many as fit, the best first. A store of the team's may still hold what has been cut."""
    given = [each if isinstance(each, Recalled) else Recalled(each) for each in passages]
    live = links.positions(conversation, [each.message_id for each in given])
    quoted, made, left = "", [], context.recall_size - size_of(HEADING)
    for passage in given:
        if passage.text.strip() and (passage.message_id is None or passage.message_id in live):
            text = f"\n\n{clean(passage.text)}"
            text = text if quoted else head(text, left)
            if text.strip() and (size := len(text.encode())) <= left:
                quoted, left = quoted + text, left - size
                made.append(Link(passage.message_id, text.strip()[:LINK_CHARACTERS]))
    return Quoted(quoted and HEADING + quoted, tuple(made))
