"""What is in a file: its type, an image's size, a document's text."""

import logging
import mimetypes
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from steadychat.documents import parser
from steadychat.documents.pictures import displayed, for_model

__all__ = ["Contents", "examine", "for_model", "suffix_for", "type_for"]

PARSE_SECONDS = 30
CUT_SHORT = "\n\n[The rest of this file was not read.]"
UNKNOWN = "application/octet-stream"
NOT_AN_IMAGE = "It is damaged, too large, or not a PNG, JPEG, GIF, WebP, AVIF or BMP image."
NO_TEXT = "It has no text. If it is a scan, attach its pages as images."

_CONTROL = re.compile(r"[\0-\x06\x0e-\x19]")
# Python's own table, since the system's differs between machines: on Windows, CSV is Excel's.
_TYPES = mimetypes.MimeTypes()
_OFFICE = "application/vnd.openxmlformats-officedocument"
for _suffix, _type in {
    ".docx": parser.WORD,
    ".md": "text/markdown",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".wav": "audio/wav",
    ".webp": "image/webp",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}.items():
    _TYPES.add_type(_type, _suffix)
# It warns of each file that is no text, which is no news here.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Contents:
    media_type: str
    width: int | None = None
    height: int | None = None
    text: str | None = None
    problem: str | None = None
    """Why what looks like a document or an image cannot be read as one."""


def type_for(name: str) -> str:
    """By a file's suffix. Empty if that is not known."""
    return _TYPES.types_map[True].get(PurePosixPath(name).suffix.lower(), "")


def suffix_for(media_type: str) -> str:
    """With its dot. Empty if the type does not tell."""
    return "" if media_type == UNKNOWN else _TYPES.guess_extension(media_type) or ""


def examine(file: IO[bytes], name: str, media_type: str | None, with_text: bool) -> Contents:
    """An image or a PDF is known by its bytes, whatever it is called."""
    media_type = (media_type or "").partition(";")[0].strip().lower()
    if not re.fullmatch(r"[\w.+-]{1,100}/[\w.+-]{1,100}", media_type, re.ASCII):
        media_type = type_for(name) or UNKNOWN
    width = height = text = problem = None
    if image := displayed(file, media_type):
        media_type, width, height = image
    file.seek(0)
    if file.read(5) == b"%PDF-":
        media_type = parser.PDF
    file.seek(0)
    if with_text and media_type in parser.READERS:
        text, problem = _parse(file, media_type)
    elif media_type.startswith("image/") and media_type != "image/svg+xml":
        problem = None if image else NOT_AN_IMAGE
    elif with_text:
        text = _decode(file)
    return Contents(media_type, width, height, text, problem)


def _decode(file: IO[bytes]) -> str | None:
    from bs4.dammit import UnicodeDammit

    data, cut_short = file.read(parser.MAX_TEXT_BYTES), bool(file.read(1))
    if cut_short:  # Not in the middle of a character.
        data = data.rstrip(bytes(range(128, 256)))
    text = UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) // 50:  # Text has only a stray one.
        return None
    return re.sub("\r\n?", "\n", text) + CUT_SHORT * cut_short


def _parse(file: IO[bytes], media_type: str) -> tuple[str | None, str | None]:
    """The text, or else the problem. What was read before time ran out is kept."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        shutil.copyfileobj(file, source)
        source.seek(0)
        try:
            status = subprocess.run(
                [sys.executable, "-P", parser.__file__, media_type],
                stdin=source,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=PARSE_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            status = parser.TOO_MUCH
        output.seek(0)
        text = output.read(parser.MAX_TEXT_BYTES).decode(errors="ignore").strip()
    if text:
        return text + CUT_SHORT * bool(status), None
    problems = {
        0: NO_TEXT,
        parser.LOCKED: "It has a password.",
        parser.TOO_MUCH: "It takes too much time or memory to read.",
    }
    return None, problems.get(status, "It is damaged or has a password.")
