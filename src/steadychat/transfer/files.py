"""The JSON documents in an upload, which is one of them or a zip of several."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import IO

from steadychat.model import ChatError, TooLarge

MAX_FILE_BYTES = 4 * 2**30
"""For an upload, and for the JSON in a file once it is unzipped."""
ENCRYPTED = 0x1


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    """Its path in the zip; empty if it is the file itself."""
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def documents(file: IO[bytes]) -> list[Document]:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    found = _members(file) if is_zip else [Document("", size, lambda: nullcontext(file))]
    # A zip's declared sizes can be trusted: `zipfile` reads no further than they say.
    if sum(document.size for document in found) > MAX_FILE_BYTES:
        raise TooLarge(f"The file holds more than {MAX_FILE_BYTES // 2**30} GiB of JSON.")
    return found


def _members(file: IO[bytes]) -> list[Document]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ChatError("The zip is damaged or cut short. Download it again.") from error
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    found = [
        Document(member.filename, member.file_size, partial(_unzipped, archive, member))
        for member in members
        if member.filename.lower().endswith((".json", ".jsonl", ".ndjson"))
        and not member.filename.rpartition("/")[2].startswith("._")  # macOS adds these.
    ]
    if not found:
        raise ChatError("The zip holds no JSON files. If it holds more zips, import those.")
    return found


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
