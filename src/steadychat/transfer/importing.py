"""From a file to stored conversations, one at a time, with an account of what was left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO

from steadychat.model import ChatError, Conflict, Conversation, Unavailable, shorten
from steadychat.store import Store, archive
from steadychat.store.open_conversation import clean
from steadychat.transfer import formats
from steadychat.transfer.fields import BadConversation, Fields
from steadychat.transfer.files import Document, Upload, title_of
from steadychat.transfer.formats.chat import ExportedChat
from steadychat.transfer.jsonstream import JsonStream
from steadychat.transfer.sources import Sources

IN_MEMORY_BYTES = 8 * 2**20
MAX_STRANGERS = 10_000
"""A document that opens with this many records that are no chats is read no further."""
EXPECTED = (
    "Expected an export from ChatGPT, Claude, DeepSeek, Google AI Studio, Grok, Open WebUI,"
    ' SillyTavern or steadychat, ShareGPT records, or a list of {"role", "content"} messages.'
)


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
    count: int = 1
    is_total: bool = False
    """Whether it sums up one kind of thing over the whole file."""


@dataclass(frozen=True, slots=True)
class Storing:
    """A long conversation is partly written."""

    progress: float


Event = Imported | Skipped | Storing


def import_file(store: Store, owner: str, file: IO[bytes], name: str = "") -> Iterator[Event]:
    """Conversations before a fault stay stored, as do those in a zip's other files.

    The file's `name` is the title where its format has none. No transaction is open at an event.
    """
    job = _Import(store, owner, Upload(file))
    faults = []
    for document in job.documents:
        try:
            yield from job.run(document, title_of(document.name or name))
        except Unavailable:
            raise  # The database is at fault, not the file.
        except ChatError as error:
            faults.append(f"{document.name or 'The file'} cannot be read: {error}.")
        except RecursionError:
            faults.append(f"{document.name or 'The file'} is nested too deeply.")
        job.bytes_done += document.size
    for omitted, count in job.sources.omitted.items():
        unit, why = omitted.value
        yield Skipped(f"{count:,} {unit}{'s' * (count > 1)}", why, 1.0, count, is_total=True)
    if faults:
        more = [f"Nor can {len(faults) - 3:,} more."] if len(faults) > 3 else []
        raise ChatError(" ".join(faults[:3] + more))
    if not job.stored and job.first_refusal:
        raise ChatError(f"Nothing could be imported. {job.first_refusal}")
    if not job.stored:
        raise ChatError(f"The file holds no conversations. {EXPECTED}")


class _Import:
    def __init__(self, store: Store, owner: str, upload: Upload) -> None:
        self.store, self.owner, self.documents = store, owner, upload.documents
        self.sources = Sources(upload)
        self.bytes_done, self.bytes = 0, sum(document.size for document in self.documents)
        self.stored, self.first_refusal, self.progress = 0, "", 0.0

    def run(self, document: Document, file_title: str) -> Iterator[Event]:
        strangers, first = 0, ""
        with document.open() as file, TemporaryFile() as scratch:
            self._stream = JsonStream(file, scratch)
            for number, record in enumerate(formats.records(self._stream.values()), 1):
                if not (chat := formats.read(record, file_title)):
                    strangers, first = strangers + 1, first or _name(record, number)
                    if strangers == number == MAX_STRANGERS:
                        break
                    continue
                try:
                    yield from self._store(chat)
                except (BadConversation, Conflict) as error:
                    name = _name(record, number)
                    self.first_refusal = self.first_refusal or f"Conversation {name}: {error}."
                    yield Skipped(f"conversation {name}", str(error), self._advance())
        if strangers:
            others = "the rest" if strangers == number else f"{strangers - 1:,} more"
            what = f"record {first}" + (f" and {others}" if strangers > 1 else "")
            what += document.name and f" in {document.name}"
            yield Skipped(what, "not a conversation in a known format", self._advance(), strangers)

    def _store(self, chat: ExportedChat) -> Iterator[Event]:
        start = self.progress
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as scratch:
            steps = archive.merge(self.store, self.owner, self.sources.prepare(chat, scratch))
            end = self._advance()
            try:
                while True:
                    yield Storing(start + (end - start) * next(steps))
            except StopIteration as finished:
                conversation, added, set_aside = finished.value
        self.stored += 1
        yield Imported(conversation, added, end, set_aside)

    def _advance(self) -> float:
        parsed = self.bytes_done + self._stream.bytes_parsed
        self.progress = max(self.progress, parsed / self.bytes)
        return self.progress


def _name(record: Fields, number: int) -> str:
    title = record.text("title", "name") or record.child("conversation").text("title")
    return f"{number:,} “{shorten(clean(title), 60)}”" if title else f"{number:,}"
