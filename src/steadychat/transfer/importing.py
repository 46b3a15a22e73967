"""From a file to stored conversations, one at a time, with an account of what was left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO

from steadychat.model import ChatError, Conversation, shorten
from steadychat.store import Store, archive
from steadychat.store.thread import clean
from steadychat.transfer import formats
from steadychat.transfer.fields import Fields
from steadychat.transfer.files import Document, documents
from steadychat.transfer.formats.chat import BadConversation, Chat
from steadychat.transfer.jsonstream import JsonStream
from steadychat.transfer.sources import Sources

IN_MEMORY_BYTES = 8 * 2**20
MAX_STRANGERS = 10_000
"""A document that opens with this many records that are no chats is read no further."""


@dataclass(frozen=True, slots=True)
class Imported:
    conversation: Conversation
    added: int
    """How many messages were newly stored; 0 if it was already here."""
    progress: float
    set_aside: int = 0
    """How many of those became another version, because it had gone its own way here."""


@dataclass(frozen=True, slots=True)
class Skipped:
    what: str
    why: str
    progress: float


def import_file(store: Store, owner: str, file: IO[bytes]) -> Iterator[Imported | Skipped]:
    """Conversations before a fault stay stored, as do those in a zip's other files."""
    job = _Import(store, owner, documents(file))
    faults = []
    for document in job.documents:
        try:
            yield from job.run(document)
        except ChatError as error:
            faults.append(f"{document.name or 'The file'} cannot be read: {error}.")
        except RecursionError:
            faults.append(f"{document.name or 'The file'} is nested too deeply.")
        job.bytes_done += document.size
    for why, count in job.sources.omitted.items():
        yield Skipped(f"{count:,} message{'s' * (count > 1)}", why.value, 1.0)
    if faults:
        raise ChatError(" ".join(faults[:3]))
    if not job.chats:
        raise ChatError(
            "The file holds no conversations. Expected an export from ChatGPT, Claude, Open WebUI"
            ' or steadychat, ShareGPT records, or a list of {"role", "content"} messages.'
        )


class _Import:
    def __init__(self, store: Store, owner: str, documents: list[Document]) -> None:
        self.store, self.owner, self.documents = store, owner, documents
        self.sources = Sources()
        self.bytes_done, self.bytes = 0, sum(document.size for document in documents)
        self.chats, self.progress = 0, 0.0

    def run(self, document: Document) -> Iterator[Imported | Skipped]:
        strangers, first = 0, ""
        with document.open() as file, TemporaryFile() as scratch:
            self._stream = JsonStream(file, scratch)
            for number, record in enumerate(formats.records(self._stream.values()), 1):
                if chat := formats.read(record):
                    self.chats += 1
                    yield self._store(chat, f"conversation {_name(record, number)}")
                else:
                    strangers, first = strangers + 1, first or _name(record, number)
                    if strangers == number == MAX_STRANGERS:
                        break
        if strangers:
            others = "the rest" if strangers == number else f"{strangers - 1:,} more"
            what = f"record {first}" + (f" and {others}" if strangers > 1 else "")
            what += document.name and f" in {document.name}"
            yield Skipped(what, "not a conversation in a known format", self._progress())

    def _store(self, chat: Chat, name: str) -> Imported | Skipped:
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as scratch:
            try:
                source = self.sources.prepare(chat, scratch)
            except BadConversation as error:
                return Skipped(name, str(error), self._progress())
            conversation, added, set_aside = archive.merge(self.store, self.owner, source)
        return Imported(conversation, added, self._progress(), set_aside)

    def _progress(self) -> float:
        parsed = self.bytes_done + self._stream.bytes_parsed
        self.progress = max(self.progress, parsed / self.bytes)
        return self.progress


def _name(record: Fields, number: int) -> str:
    title = shorten(clean(record.text("title", "name")), 60)
    return f"{number:,} “{title}”" if title else f"{number:,}"
