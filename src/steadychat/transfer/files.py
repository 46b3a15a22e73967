"""The JSON documents in an upload, which is one of them or a zip of several."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO

from steadychat.model import ChatError, TooLarge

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
