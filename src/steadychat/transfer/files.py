"""An upload: one JSON document, or a zip of several and of the files that they name."""

import os
import re
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO

from steadychat.core.uploads import MAX_BYTES
from steadychat.model import ChatError, TooLarge
from steadychat.store.files import CHUNK_BYTES

MAX_FILE_BYTES = 4 * 2**30
"""For an upload, and for the JSON in a file once it is unzipped."""
ENCRYPTED = 0x1
JSON_SUFFIX = re.compile(r"\.(json|jsonl|ndjson)\Z", re.IGNORECASE)
AI_STUDIO = re.compile(rb'\W*"(runSettings|systemInstruction|chunkedPrompt)"')


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    """Its path in the zip; empty if it is the file itself."""
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


class Upload:
    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        self._archive = _opened(file) if file.read(2) == b"PK" else None
        file.seek(0)
        whole = Document("", size, lambda: nullcontext(file))
        self.documents = _members(self._archive) if self._archive else [whole]
        # A zip's declared sizes can be trusted: `zipfile` reads no further than they say.
        if sum(document.size for document in self.documents) > MAX_FILE_BYTES:
            raise TooLarge(f"The file holds more than {MAX_FILE_BYTES // 2**30} GiB of JSON.")
        paths = self._archive.namelist() if self._archive else []
        self._names = sorted((_name(path), path) for path in paths if not path.endswith("/"))
        self._allowance = size + MAX_FILE_BYTES
        """How many bytes of pictures and files may yet be unzipped."""

    def find(self, address: str) -> str | None:
        """The path of the member that is named for the end of an address, such as a file's id."""
        name = _name(address)
        start = bisect_left(self._names, (name, ""))
        for found, path in self._names[start : start + 1]:
            if name and found.startswith(name) and not found[len(name) :][:1].isalnum():
                return path
        return None

    def read(self, path: str) -> Iterator[bytes]:
        assert self._archive
        member = self._archive.getinfo(path)
        if member.file_size > min(self._allowance, MAX_BYTES):
            raise TooLarge
        self._allowance -= member.file_size
        with _unzipped(self._archive, member) as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _name(path: str) -> str:
    """Grok gives each file a folder, in which it is called "content"."""
    return path.removesuffix("/content").rpartition("/")[2]


def _opened(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ChatError("The zip is damaged or cut short. Download it again.") from error


def _members(archive: zipfile.ZipFile) -> list[Document]:
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    found = [
        Document(member.filename, member.file_size, partial(_unzipped, archive, member))
        for member in members
        if not member.filename.rpartition("/")[2].startswith("._")  # macOS adds these.
        and (JSON_SUFFIX.search(member.filename) or _is_from_ai_studio(archive, member))
    ]
    if not found:
        raise ChatError("The zip holds no JSON files. If it holds more zips, import those.")
    return found


def _is_from_ai_studio(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Its files are named by their titles alone, and lie among the pictures that they use."""
    with suppress(ChatError), _unzipped(archive, member) as file:
        return bool(AI_STUDIO.match(file.read(100)))
    return False


def title_of(path: str) -> str:
    return JSON_SUFFIX.sub("", path.rpartition("/")[2])


@contextmanager
def _unzipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    # `zipfile` bounds the memory of one read for Deflate only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ChatError("its compression is not supported; unzip it first")
    if member.flag_bits & ENCRYPTED:
        raise ChatError("it has a password; unzip it first")
    try:
        with archive.open(member) as file:
            yield file
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise ChatError("the zip is damaged; download it again") from error
