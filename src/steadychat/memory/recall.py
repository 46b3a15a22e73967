"""Passages from the rest of the conversation that bear on the question, and how they are quoted."""

import itertools
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from steadychat.memory.context import ModelContext
from steadychat.memory.prompt import Recalled, head
from steadychat.store import OpenConversation, files
from steadychat.store.open_conversation import clean, size_of
from steadychat.store.recall import headings, links, ranking, terms
from steadychat.store.recall.links import Link
from steadychat.store.recall.ranking import Found

HEADING = "Earlier passages that may be relevant, quoted for reference:"
SPEAKERS = {"user": "Me", "assistant": "You"}
QUESTION_CHARACTERS = 2000
"""Read from each end of a long question."""
EXCHANGE_CHARACTERS = 400
MAX_TERMS, MAX_BORROWED_TERMS = 64, 16
BORROWED_WEIGHT = {0: 1, 1: 0.6, 2: 0.4}
"""What the last exchange weighs as a whole, by the question's number of words. A word weighs 1."""
MIN_SHARE_OF_BEST = 0.05
MAX_MISFITS = 8
LINK_CHARACTERS = 600
LABEL_WEIGHT, TITLE_WEIGHT, MAX_LABELS = 0.6, 0.15, 4
"""Less than a word's, since every passage under a heading has its terms."""

_INSTRUCTION = re.compile(
    r"^\W*(?:(?:please|now|can you|could you),? )*(?:write|rewrite|draft|describe)\b"
    r"(?: (?:me )?(?:the|an?) (?:\w+ )?(?:scene|chapter|passage|paragraph)\b(?! \d))?",
    re.I,
)
"""It says what to do, and nothing of the subject."""


class Quoted(NamedTuple):
    text: str = ""
    links: tuple[Link, ...] = ()


def from_index(conversation: OpenConversation, context: ModelContext) -> Quoted:
    """The best passages that fit, in the conversation's order."""
    recent = context.recent
    sent = {message.placed.pk for message in recent if not message.omitted}
    excerpts = "".join(message.text for message in recent if message.omitted)
    found = ranking.ranked(conversation, _weights(context), recent[-1].placed.pk, sent)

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


def _weights(context: ModelContext) -> dict[str, float]:
    """The question's terms. One that says little, such as "Go on.", borrows from the last turn."""
    question = context.question.messages[-1]["content"] if context.question else ""
    if len(question) > 2 * QUESTION_CHARACTERS:
        question = f"{question[:QUESTION_CHARACTERS]} {question[-QUESTION_CHARACTERS:]}"
    question = _INSTRUCTION.sub("", question)
    own = _weighed(question, MAX_TERMS)
    named = dict.fromkeys(headings.title_words(question), TITLE_WEIGHT)
    named |= dict.fromkeys(headings.labels(question)[:MAX_LABELS], LABEL_WEIGHT)
    exchange = context.recent[-3:-1] if context.question else context.recent[-2:]
    if not (share := BORROWED_WEIGHT.get(round(sum(own.values())))):
        return own | named
    ends = " ".join(message.text[-EXCHANGE_CHARACTERS:] for message in reversed(exchange))
    borrowed = _weighed(ends, MAX_BORROWED_TERMS)
    total = sum(borrowed.values())
    return {term: weight * share / total for term, weight in borrowed.items()} | own | named


def _weighed(text: str, most: int) -> dict[str, float]:
    """A word's terms share its weight. Of too many words, the longer ones say more."""
    words = sorted(dict.fromkeys(terms.words_of(text)), key=len, reverse=True)
    weights: dict[str, float] = {}
    for forms in map(terms.of_word, words):
        for term in forms:
            weights[term] = max(weights.get(term, 0), 1 / len(forms))
    return dict(itertools.islice(weights.items(), most))
