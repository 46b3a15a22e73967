"""The bytes of the files that an export holds, kept aside until their messages are written."""

import binascii
import hashlib
from collections.abc import Iterator
from typing import IO

from steadychat.core.uploads import MAX_BYTES
from steadychat.documents import suffix_for, type_for
from steadychat.model import ChatError, TooLarge
from steadychat.parts import FilePart
from steadychat.transfer.files import Upload
from steadychat.transfer.formats.entries import Attachment, Omitted
from steadychat.transfer.spool import SpooledList

UNNAMED = ("image", "file", "audio", "video")
"""What readers call a file that has no name."""


class Attachments:
    """Those of one conversation. Until a file is stored, its part's id is a hash of its bytes."""

    def __init__(self, upload: Upload, scratch: IO[bytes]) -> None:
        self._upload = upload
        self._chunks: SpooledList[bytes] = SpooledList(scratch)
        self._places: dict[str, range] = {}

    def add(self, file: Attachment) -> FilePart | Omitted:
        name, media_type = file.name, file.media_type
        if file.base64 is not None:
            chunks: Iterator[bytes] = map(_decoded, file.base64)
        elif file.address.startswith("data:") and ";base64," in file.address:
            head, _, data = file.address.removeprefix("data:").partition(";base64,")
            chunks, media_type = map(_decoded, [data]), head.partition(";")[0]
        elif path := self._upload.find(file.address):
            chunks, media_type = self._upload.read(path), media_type or type_for(path)
        else:
            return Omitted.FILE
        if name in UNNAMED:
            name += suffix_for(media_type)
        try:
            digest, size = self._keep(chunks)
        except (ChatError, ValueError):
            return Omitted.BAD_FILE
        return FilePart(digest, name, media_type, size)

    def read(self, file: FilePart) -> Iterator[bytes]:
        return (self._chunks[index] for index in self._places[file.id])

    def _keep(self, chunks: Iterator[bytes]) -> tuple[str, int]:
        first, digest, size = len(self._chunks), hashlib.sha256(), 0
        for chunk in chunks:
            if (size := size + len(chunk)) > MAX_BYTES:
                raise TooLarge
            digest.update(chunk)
            self._chunks.append(chunk)
        self._places[digest.hexdigest()] = range(first, len(self._chunks))
        return digest.hexdigest(), size


def _decoded(piece: object) -> bytes:
    if not isinstance(piece, str):
        raise ValueError
    text = "".join(piece.split()).rstrip("=").replace("-", "+").replace("_", "/")
    return binascii.a2b_base64(text + "=" * (-len(text) % 4), strict_mode=True)
