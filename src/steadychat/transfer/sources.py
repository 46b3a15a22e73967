"""Reads a chat to its end, checking and spooling it, before the database is asked for anything."""

from collections import Counter
from datetime import datetime
from hashlib import blake2b
from typing import IO

from steadychat.model import MAX_MESSAGE_CHARACTERS, NewMessage, Outcome, Role
from steadychat.store.archive import Source, Strand
from steadychat.store.thread import clean
from steadychat.transfer.formats.chat import BadConversation, Chat, Omitted
from steadychat.transfer.spool import SpooledList

MAX_KEY_CHARACTERS = 200  # PostgreSQL cannot index a long one.
Packed = tuple[Role, str, str, Outcome, str | None, datetime | None]  # Quicker to pickle.


class Sources:
    """The chats of one file, and what was left out of them."""

    def __init__(self) -> None:
        self.omitted: Counter[Omitted] = Counter()
        self._occurrences: Counter[bytes] = Counter()

    def prepare(self, chat: Chat, scratch: IO[bytes]) -> Source:
        spool: SpooledList[Packed] = SpooledList(scratch)
        strands, digest = {1: Strand(1, 0, "live")}, blake2b(digest_size=16)
        time, opening = chat.created_at, b""
        for item in chat.items:
            if isinstance(item, Omitted):
                self.omitted[item] += 1
            elif isinstance(item, Strand):
                strands[item.first] = item
                digest.update(repr(item).encode())
            else:
                if len(item.content) + len(item.reasoning) > MAX_MESSAGE_CHARACTERS:
                    limit = f"{MAX_MESSAGE_CHARACTERS:,} characters"
                    raise BadConversation(f"message {len(spool) + 1:,} is longer than {limit}")
                content, time = clean(item.content), item.created_at or time
                spool.append((item.role, content, item.reasoning, item.status, item.reason, time))
                digest.update(f"{item.role}\0{content}\0".encode())
                opening = opening or digest.digest()
        if not spool:
            raise BadConversation("it has no text")
        return Source(
            key=self._key(chat, opening, digest.digest()),
            digest=digest.hexdigest(),
            title=chat.title,
            created_at=chat.created_at or spool[0][-1],
            updated_at=chat.updated_at or time,
            size=len(spool),
            message=lambda number: NewMessage(*spool[number - 1]),
            strands=list(strands.values()),
            session_id=chat.session_id and clean(chat.session_id),
        )

    def _key(self, chat: Chat, opening: bytes, whole: bytes) -> str:
        if 0 < len(chat.key) <= MAX_KEY_CHARACTERS:
            return clean(chat.key)
        # Row 7 of one data set is not row 7 of another, so a label counts only with its opening.
        label = clean(chat.label).encode()
        identity = blake2b(opening + label, digest_size=16).digest() if label else whole
        self._occurrences[identity] += 1
        return f"content:{identity.hex()}:{self._occurrences[identity]}"
