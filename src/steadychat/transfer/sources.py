"""Reads a chat to its end, checking and spooling it, before the database is asked for anything."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import IO

from steadychat.model import MAX_MESSAGE_CHARACTERS, NewMessage, Outcome, Role
from steadychat.store.merging import Source, Strand
from steadychat.store.open_conversation import clean
from steadychat.transfer.formats import entries
from steadychat.transfer.formats.chat import BadConversation, Chat
from steadychat.transfer.formats.entries import Omitted
from steadychat.transfer.spool import SpooledList

MAX_KEY_CHARACTERS = 200  # PostgreSQL cannot index a long one.
Packed = tuple[Role, str, str, Outcome, str | None, datetime | None]  # Quicker to pickle.


class _Fingerprint:
    """Of a conversation's first message, and of all of them."""

    def __init__(self) -> None:
        self.opening, self.whole = b"", blake2b(digest_size=16)

    def add(self, role: str, content: str) -> None:
        self.whole.update(f"{role}\0{content}\0".encode())
        self.opening = self.opening or self.whole.digest()

    def identity(self, label: str) -> str:
        # Row 7 of one data set is not row 7 of another, so a label counts only with its opening.
        if not label:
            return self.whole.hexdigest()
        return blake2b(self.opening + clean(label).encode(), digest_size=16).hexdigest()


class Sources:
    """The chats of one file, and what was left out of them."""

    def __init__(self) -> None:
        self.omitted: Counter[Omitted] = Counter()
        self._occurrences: Counter[tuple[int, str]] = Counter()

    def prepare(self, chat: Chat, scratch: IO[bytes]) -> Source:
        spool: SpooledList[Packed] = SpooledList(scratch)
        formers: SpooledList[Sequence[str]] = SpooledList(scratch)
        former_places: dict[int, int] = {}
        strands, omitted = {1: Strand(1, 0, "live")}, Counter[Omitted]()
        present, former, time = _Fingerprint(), _Fingerprint(), chat.created_at
        for item in chat.items:
            if isinstance(item, Omitted):
                omitted[item] += 1
            elif isinstance(item, Strand):
                strands[item.first] = item
                present.whole.update(repr(item).encode())
                former.whole.update(repr(item).encode())
            else:
                content, thought = clean(entries.text(item.parts)), entries.reasoning(item.parts)
                if len(content) + len(thought) > MAX_MESSAGE_CHARACTERS:
                    limit = f"{MAX_MESSAGE_CHARACTERS:,} characters"
                    raise BadConversation(f"message {len(spool) + 1:,} is longer than {limit}")
                time = item.created_at or time
                spool.append((item.role, content, thought, item.status, item.reason, time))
                for why in entries.left_out(item.parts):
                    omitted[why] += 1
                present.add(item.role, content)
                texts = [content] if item.former is None else list(map(clean, item.former))
                for text in texts:
                    former.add(item.role, text)
                if texts != [content]:
                    former_places[len(spool)] = len(formers)
                    formers.append(texts)
        self.omitted += omitted
        if not spool and not chat.origin:
            raise BadConversation(_why_empty(omitted))
        keys = self._keys(chat, present, former)
        updated_at = chat.updated_at or time
        # An export in which only the version on screen differs must not pass for an older one.
        present.add(repr(updated_at), repr(chat.origin and chat.origin.revision))
        return Source(
            keys=keys,
            digest=present.whole.hexdigest(),
            title=chat.title,
            created_at=chat.created_at or (spool[0][-1] if spool else None),
            updated_at=updated_at,
            size=len(spool),
            message=lambda number: NewMessage(*spool[number - 1]),
            former=lambda n: formers[former_places[n]] if n in former_places else None,
            strands=list(strands.values()),
            origin=chat.origin,
        )

    def _keys(self, chat: Chat, *fingerprints: _Fingerprint) -> list[str]:
        if 0 < len(chat.key) <= MAX_KEY_CHARACTERS:
            return [clean(chat.key)]
        keys = []
        for reading, fingerprint in enumerate(fingerprints):
            identity = fingerprint.identity(chat.label)
            self._occurrences[reading, identity] += 1
            keys.append(f"content:{identity}:{self._occurrences[reading, identity]}")
        return list(dict.fromkeys(keys))


def _why_empty(omitted: Counter[Omitted]) -> str:
    if omitted[Omitted.UNKNOWN]:
        return "its messages are in a form that steadychat does not know"
    if omitted[Omitted.ROLE]:
        return "its messages have no role that steadychat knows"
    if omitted[Omitted.EMPTY]:
        return "it has no text"
    return "it has no questions or replies"
