"""Reads a chat to its end, checking and spooling it, before the database is asked for anything."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import IO

from steadychat.model import MAX_MESSAGE_CHARACTERS, NewMessage, Outcome, Role
from steadychat.parts import FilePart, Part, ToolPart, content_of, plain, reasoning_of
from steadychat.store.additions import Additions
from steadychat.store.matching import Incoming, Strand
from steadychat.store.open_conversation import clean
from steadychat.transfer import markup
from steadychat.transfer.assembly import Assembly
from steadychat.transfer.attachments import Attachments
from steadychat.transfer.fields import BadConversation
from steadychat.transfer.files import Upload
from steadychat.transfer.formats.chat import ExportedChat
from steadychat.transfer.formats.entries import Attachment, Entry, Omitted, messages, text
from steadychat.transfer.spool import SpooledDict, SpooledList

MAX_PARTS = 10_000
MAX_KEY_CHARACTERS = 200  # PostgreSQL cannot index a long one.
# The fields of a `NewMessage`, which are quicker to pickle.
Packed = tuple[Role, str, str, Outcome, str | None, datetime | None, tuple[Part, ...], str | None]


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

    def __init__(self, upload: Upload) -> None:
        self.omitted: Counter[Omitted] = Counter()
        self._upload = upload
        self._occurrences: Counter[tuple[int, str]] = Counter()

    def prepare(self, chat: ExportedChat, scratch: IO[bytes]) -> Incoming:
        spool = _Spool(Attachments(self._upload, scratch), scratch, chat.created_at)
        strands, present = {1: Strand(1, 0, "live")}, spool.present
        for item in chat.items:
            if isinstance(item, Omitted):
                spool.omitted[item] += 1
            elif isinstance(item, Strand):
                strands[item.first] = item
                present.whole.update(repr(item).encode())
                spool.former.whole.update(repr(item).encode())
            else:
                spool.add(item)
        self.omitted += spool.omitted
        if not (packed := spool.packed) and not chat.origin:
            raise BadConversation(_why_empty(spool.omitted))
        keys = self._keys(chat, present, spool.former)
        updated_at = chat.updated_at or spool.time
        # An export in which only the version on screen differs must not pass for an older one.
        present.add(repr(updated_at), repr((chat.origin and chat.origin.revision, chat.memory)))
        return Incoming(
            keys=keys,
            digest=present.whole.hexdigest(),
            title=chat.title,
            created_at=chat.created_at or (packed[0][5] if packed else None),
            updated_at=updated_at,
            size=len(packed),
            message=lambda number: NewMessage(*packed[number - 1]),
            readings=spool.readings,
            without_notes=markup.without_missing,
            additions=spool.additions,
            files=spool.files,
            read_file=spool.attachments.read,
            strands=list(strands.values()),
            origin=chat.origin,
            memory=chat.memory,
        )

    def _keys(self, chat: ExportedChat, *fingerprints: _Fingerprint) -> list[str]:
        if 0 < len(chat.key) <= MAX_KEY_CHARACTERS:
            return [clean(chat.key)]
        keys = []
        for reading, fingerprint in enumerate(fingerprints):
            identity = fingerprint.identity(chat.label)
            self._occurrences[reading, identity] += 1
            keys.append(f"content:{identity}:{self._occurrences[reading, identity]}")
        return list(dict.fromkeys(keys))


class _Spool:
    """One chat's messages, on disk."""

    def __init__(self, attachments: Attachments, scratch: IO[bytes], time: datetime | None) -> None:
        self.attachments, self.time, self.omitted = attachments, time, Counter[Omitted]()
        self.packed: SpooledList[Packed] = SpooledList(scratch)
        self.readings: SpooledDict[int, list[Sequence[str]]] = SpooledDict(SpooledList(scratch))
        self.additions: SpooledDict[int, Additions] = SpooledDict(SpooledList(scratch))
        self.files: SpooledDict[int, list[FilePart]] = SpooledDict(SpooledList(scratch))
        self.present, self.former = _Fingerprint(), _Fingerprint()

    def add(self, entry: Entry) -> None:
        number, role = len(self.packed) + 1, entry.role
        parts = Assembly(number, self.attachments.add, self.omitted).parts(entry)
        content, reasoning = content_of(parts), reasoning_of(parts)
        if len(content) + len(reasoning) > MAX_MESSAGE_CHARACTERS:
            limit = f"{MAX_MESSAGE_CHARACTERS:,} characters"
            raise BadConversation(f"message {number:,} is longer than {limit}")
        if len(parts) > MAX_PARTS:
            raise BadConversation(f"message {number:,} has more than {MAX_PARTS:,} parts")
        self.time = entry.created_at or self.time
        body = (content, reasoning, ()) if parts == plain(content, reasoning) else ("", "", parts)
        self.packed.append(
            (role, body[0], body[1], entry.status, entry.reason, self.time, body[2], entry.model)
        )
        if files := [part for part in parts if isinstance(part, FilePart)]:
            self.files.add(number, files)
        if entry.additions:
            self.additions.add(number, entry.additions)

        former = messages(text(entry.contents)) if entry.former is None else entry.former
        readings = [list(map(clean, texts)) for texts in [former, *_other_readings(entry)]]
        if others := [texts for texts in readings if texts != [content]]:
            self.readings.add(number, [*others])
        for words in readings[0]:
            self.former.add(role, words)
        self.present.add(role, content)
        if rest := [part for part in parts if isinstance(part, ToolPart | FilePart)]:
            self.present.whole.update(ascii(rest).encode())
        if entry.additions:
            self.present.whole.update(ascii(entry.additions).encode())


def _other_readings(entry: Entry) -> list[list[str]]:
    """It may have been imported with its files or without them, and corrected since."""
    texts = (
        [earlier.content for earlier in entry.additions.amended.former] if entry.additions else []
    )
    if any(isinstance(each, Attachment) for each in entry.contents):
        texts.append(text(each for each in entry.contents if isinstance(each, str)))
    return [[each] for each in texts]


def _why_empty(omitted: Counter[Omitted]) -> str:
    if omitted[Omitted.UNKNOWN]:
        return "its messages are in a form that steadychat does not know"
    if omitted[Omitted.ROLE]:
        return "its messages have no role that steadychat knows"
    if omitted[Omitted.EMPTY]:
        return "it has no text"
    return "it has no questions or replies"
