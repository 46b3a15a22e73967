"""Ranks a conversation's passages for a query.

The index names a few likely passages. They and their neighbours are then scored by BM25, and each
gets a share of its neighbours' scores, since an answer seldom repeats the words that led up to it.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from steadychat.images import without_image_data
from steadychat.model import Role
from steadychat.store import bodies, files, schema
from steadychat.store.open_conversation import OpenConversation, Row
from steadychat.store.recall import index
from steadychat.store.recall.index import MESSAGE_SHIFT, NUMBER_BITS, Entry
from steadychat.store.recall.links import is_live
from steadychat.store.recall.speakers import Speaker
from steadychat.store.schema import messages

MAX_POSTINGS, MAX_TERM_POSTINGS = 6000, 1000
"""How many keys are read from the index: for all terms together, and for one."""
SEEDS, FEW_SEEDS, MAX_MEETINGS = 70, 10, 3
SEED_BATCH, MAX_SEED_BATCHES = 140, 8
K1, B = 1.2, 0.4
SHARES = {-3: 0.1, -2: 0.2, -1: 0.3, 0: 1, 1: 0.5, 2: 0.3, 3: 0.15}
"""What a passage passes on to the one that many places after it."""
REACH = max(SHARES)
SATURATION = 2
"""One term in many neighbours adds less and less, so that they do not outvote one exact passage."""
REPEAT_COST = 0.2
"""A passage counts less for each better one, from a long text, that matches the very same terms."""
OTHER_SPEAKER = 0.55
"""What is left of a passage's score when the question is about someone who did not say it."""

_MESSAGES = sa.select(*messages.c["pk", "id", "conversation", "seq", "position", "role", "cut"])
_BODY = sa.select(*bodies.COLUMNS).where(schema.bodies.c.message == sa.bindparam("pk"))


class Query(NamedTuple):
    words: dict[str, float]
    """The terms of the question's own words, each with its weight."""
    hints: dict[str, float]
    """Other terms that may lead to the answer."""
    about: list[Speaker]
    """The speakers that it names."""


class Found(NamedTuple):
    entry: Entry
    message_id: str
    role: Role
    line: int
    """Its place among those found. Two that are neighbours in the conversation differ by 1."""
    score: float


def ranked(
    conversation: OpenConversation, query: Query, last: int, sent: Collection[int]
) -> list[Found]:
    """The best first, from live messages up to the pk `last`, but for those that are `sent`."""
    if not (query.words or query.hints):
        return []
    worth, likely = _likely(conversation, query)
    wanted = (key for key in likely if (pk := key >> MESSAGE_SHIFT) <= last and pk not in sent)
    seeds, rows = _live(conversation, wanted)
    if not seeds:
        return []
    entries = _with_neighbours(conversation, seeds, rows)
    lines = dict(_in_line(entries, rows))
    worth = {f"{conversation.row.pk}{term}": value for term, value in worth.items()}
    scores = _scores(lines, worth)
    found = []
    for line, entry in lines.items():
        if entry.message <= last and entry.message not in sent:
            row, score = rows[entry.message], scores[line]
            if query.about and not any(s.may_have_said(entry, row.role) for s in query.about):
                score *= OTHER_SPEAKER
            found.append(Found(entry, row.id, row.role, line, score))
    return _best_first(_varied(_best_first(found), worth))


def source_text(conversation: OpenConversation, message_pk: int, file: str | None) -> str:
    """The text that an entry's `start` and `stop` refer to."""
    if file:
        return files.text(conversation.connection, file) or ""
    row = conversation.connection.execute(_BODY, {"pk": message_pk}).one()
    return without_image_data(bodies.searchable(bodies.parts_of(row)))


def _best_first(found: Iterable[Found]) -> list[Found]:
    return sorted(found, key=lambda each: (-each.score, -each.line))


def _varied(best_first: list[Found], asked: Collection[str]) -> Iterator[Found]:
    """Keeps a phrase that a book repeats from crowding out every other match.

    Short messages cost little room, and those that share their terms tend to tell different things.
    """
    seen: Counter[tuple[str, ...]] = Counter()
    for each in best_first:
        matched = tuple(term for term in asked if term in each.entry.terms)
        yield each._replace(score=each.score / (1 + REPEAT_COST * seen[matched]))
        if each.entry.siblings > 1:
            seen[matched] += 1


def _likely(conversation: OpenConversation, query: Query) -> tuple[dict[str, float], list[int]]:
    """What each term is worth, being rare, and the keys of passages by the worth that they hold."""
    connection, pk = conversation.connection, conversation.row.pk
    weights = query.hints | query.words
    most = min(MAX_TERM_POSTINGS, MAX_POSTINGS // len(weights))
    lists = index.holding(connection, pk, [[term] for term in weights], most)
    postings = {term: keys for term, keys in zip(weights, lists, strict=True) if keys}
    tail = conversation.tail()
    total = max(tail.position, tail.cumulative_size // index.PASSAGE_BYTES) if tail else 0
    worth = {}
    for term, keys in postings.items():
        count = len(keys) if len(keys) < most else max(most, math.sqrt(most * total))  # A guess.
        worth[term] = weights[term] * math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
    # Only some passages of a common term were read, and on PostgreSQL those are picked by chance.
    # So common words count only where they all meet: by themselves, or with one of the rarest.
    by_worth = sorted(postings, key=worth.__getitem__, reverse=True)
    rare = [term for term in by_worth if len(postings[term]) < most]
    frequent = [term for term in by_worth if term not in rare]
    common = [term for term in frequent if term in query.words]
    postings = {term: postings[term] for term in rare}
    if common:
        groups = [common, *([term, *common] for term in rare[:MAX_MEETINGS])]
        meetings = [*set().union(*index.holding(connection, pk, groups, SEEDS, sampled=False))]
        postings |= dict.fromkeys(common, meetings)
    if frequent and len(set().union(*postings.values())) < FEW_SEEDS:  # They hardly ever meet.
        [keys] = index.holding(connection, pk, [frequent[:1]], SEEDS, sampled=False)
        postings[frequent[0]] = [*{*postings.get(frequent[0], []), *keys}]
    sums: defaultdict[int, float] = defaultdict(float)
    for term, keys in postings.items():
        value = worth[term]
        for key in keys:
            sums[key] += value
    return worth, sorted(sorted(sums, reverse=True), key=sums.__getitem__, reverse=True)


def _live(conversation: OpenConversation, keys: Iterator[int]) -> tuple[list[int], dict[int, Row]]:
    """The first `SEEDS` of these passages that have not been cut, and their messages by pk."""
    seeds: list[int] = []
    rows: dict[int, Row] = {}
    for _ in range(MAX_SEED_BATCHES):
        if len(seeds) >= SEEDS or not (batch := list(itertools.islice(keys, SEED_BATCH))):
            break
        query = _MESSAGES.where(_among(messages.c.pk, {key >> MESSAGE_SHIFT for key in batch}))
        found = conversation.connection.execute(query)
        rows |= {row.pk: row for row in found if is_live(conversation, row)}
        seeds += [key for key in batch if key >> MESSAGE_SHIFT in rows]
    return seeds[:SEEDS], rows


def _with_neighbours(
    conversation: OpenConversation, seeds: list[int], rows: dict[int, Row]
) -> list[Entry]:
    """All that lies within `REACH` of a seed. It adds the neighbours' messages to `rows`."""
    connection, reach = conversation.connection, range(-REACH, REACH + 1)
    entries = index.read(connection, seeds)
    keys, seqs = set(), set()
    for seed in entries.values():
        for step in reach:
            beyond = _beyond(seed, step)
            if not beyond:
                keys.add(seed.rowid + step)
            elif not seed.file:
                seqs.add(rows[seed.message].seq + beyond)
    query = _MESSAGES.where(conversation.live, _among(messages.c.seq, seqs))
    nearby = {row.pk: row for row in connection.execute(query)}
    rows |= nearby
    entries |= index.read(connection, {*keys, *map(index.first_key, nearby)} - entries.keys())
    edges = {
        first.rowid + number
        for first in (entries.get(index.first_key(pk)) for pk in nearby)
        if first
        for number in (min(1, first.siblings - 1), max(0, first.siblings - 2), first.siblings - 1)
    }
    return [*entries.values(), *index.read(connection, edges - entries.keys()).values()]


def _among(column: sa.ColumnElement[int], numbers: Collection[int]) -> sa.ColumnElement[bool]:
    """They are written into the statement, since psycopg is slow to bind hundreds of values."""
    return column.in_(sa.bindparam(None, list(numbers), expanding=True, literal_execute=True))


def _beyond(entry: Entry, step: int) -> int:
    """How far `step` places from this passage lies outside its text; negative if before it."""
    number = entry.rowid % 2**NUMBER_BITS + step
    return min(number, 0) or max(number - entry.siblings + 1, 0)


def _in_line(entries: Iterable[Entry], rows: Mapping[int, Row]) -> Iterator[tuple[int, Entry]]:
    """Numbers them in the conversation's order, skipping more than `REACH` at each gap."""
    line, before = 0, None
    for entry in sorted(entries):
        follows = before is not None and (
            entry.rowid == before.rowid + 1
            or (
                rows[entry.message].position == rows[before.message].position + 1
                and bool(_beyond(before, 1) and _beyond(entry, -1))
                and not (entry.file or before.file)
            )
        )
        line, before = line + (1 if follows else REACH + 1), entry
        yield line, entry


def _scores(lines: Mapping[int, Entry], worth: Mapping[str, float]) -> list[float]:
    """By line."""
    average = sum(len(entry.terms) for entry in lines.values()) / len(lines)
    passages = [
        (line, entry.terms, K1 * (1 - B + B * len(entry.terms) / average))
        for line, entry in lines.items()
    ]
    shares, scores = list(SHARES.items()), [0.0] * (max(lines) + REACH + 1)
    for term, value in worth.items():
        evidence = [0.0] * len(scores)
        for line, held, length in passages:
            if term in held:
                count = held.count(term)
                own = count * (K1 + 1) / (count + length)
                for step, share in shares:
                    evidence[line + step] += own * share
        for line in lines:
            if amount := evidence[line]:
                scores[line] += value * amount * (SATURATION + 1) / (amount + SATURATION)
    return scores
