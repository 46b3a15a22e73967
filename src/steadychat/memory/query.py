"""What recall looks for, given a question."""

import itertools
import re

from steadychat.memory.context import ModelContext
from steadychat.store import OpenConversation
from steadychat.store.recall import headings, speakers, terms
from steadychat.store.recall.ranking import Query

QUESTION_CHARACTERS = 2000
"""Read from each end of a long question."""
EXCHANGE_CHARACTERS = 400
MAX_TERMS, MAX_BORROWED_TERMS = 64, 16
BORROWED_WEIGHT = {0: 1, 1: 0.6, 2: 0.4}
"""What the last exchange weighs as a whole, by the question's number of words. A word weighs 1."""
LABEL_WEIGHT, TITLE_WEIGHT, MAX_LABELS = 0.6, 0.15, 4
"""Less than a word's, since every passage under a heading has its terms."""
NAME_WEIGHT = 0.05
"""Of a speaker's name, which says whose turns to read and little else."""

_INSTRUCTION = re.compile(
    r"^\W*(?:(?:please|now|can you|could you),? )*(?:write|rewrite|draft|describe)\b"
    r"(?: (?:me )?(?:the|an?) (?:\w+ )?(?:scene|chapter|passage|paragraph)\b(?! \d))?",
    re.I,
)
"""It says what to do, and nothing of the subject."""


def query_for(conversation: OpenConversation, context: ModelContext) -> Query:
    question = context.question.messages[-1]["content"] if context.question else ""
    if len(question) > 2 * QUESTION_CHARACTERS:
        question = f"{question[:QUESTION_CHARACTERS]} {question[-QUESTION_CHARACTERS:]}"
    question = _INSTRUCTION.sub("", question)
    words = _weighed(question, MAX_TERMS)
    hints = _borrowed(context, round(sum(words.values())))
    if about := speakers.named(conversation, question):
        names = {term: NAME_WEIGHT for each in about for term in terms.of_word(each.name)}
        words = {term: weight for term, weight in words.items() if term not in names}
        hints |= names
    hints |= dict.fromkeys(headings.title_words(question), TITLE_WEIGHT)
    hints |= dict.fromkeys(headings.labels(question)[:MAX_LABELS], LABEL_WEIGHT)
    return Query(words, hints, about)


def _borrowed(context: ModelContext, own_words: int) -> dict[str, float]:
    """A question that says little, such as "Go on.", borrows from the last exchange."""
    if not (share := BORROWED_WEIGHT.get(own_words)):
        return {}
    exchange = context.recent[-3:-1] if context.question else context.recent[-2:]
    ends = " ".join(message.text[-EXCHANGE_CHARACTERS:] for message in reversed(exchange))
    borrowed = _weighed(ends, MAX_BORROWED_TERMS)
    total = sum(borrowed.values())
    return {term: weight * share / total for term, weight in borrowed.items()}


def _weighed(text: str, most: int) -> dict[str, float]:
    """A word's terms share its weight. Of too many words, the longer ones say more."""
    words = sorted(dict.fromkeys(terms.words_of(text)), key=len, reverse=True)
    weights: dict[str, float] = {}
    for forms in map(terms.of_word, words):
        for term in forms:
            weights[term] = max(weights.get(term, 0), 1 / len(forms))
    return dict(itertools.islice(weights.items(), most))
