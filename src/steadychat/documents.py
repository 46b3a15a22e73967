"""What is in a file: its type, an image's size, a document's text."""

import mimetypes
from dataclasses import dataclass
from typing import IO


@dataclass(frozen=True, slots=True)
class Contents:
    media_type: str
    width: int | None = None
    height: int | None = None
    text: str | None = None
    problem: str | None = None


def examine(file: IO[bytes], name: str, media_type: str | None, with_text: bool) -> Contents:
    from PIL import ExifTags, Image

    try:
        image = Image.open(file, formats=["PNG", "JPEG", "GIF", "WEBP"])
    except OSError:
        return Contents(media_type or mimetypes.guess_type(name)[0] or "application/octet-stream")
    turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    width, height = image.size[::-1] if turned else image.size
    return Contents(Image.MIME[str(image.format)], width, height)
