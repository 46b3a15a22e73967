"""Images: the size at which a browser shows one, and a form of it that a model takes."""

import base64
import io
import re
from typing import IO, TYPE_CHECKING
from xml.etree import ElementTree

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 64_000_000
"""A larger file is only a download. Pillow reads some formats whole."""
MODEL_SIDE = 2048
MODEL_BYTES = 3_500_000
SVG_HEAD_BYTES = 16_384

FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP"]
_ORIENTATION = 0x0112
_PIXELS_PER = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_NUMBER = r"(\d{1,6}(?:\.\d*)?)"


def displayed(file: IO[bytes], media_type: str) -> tuple[str, int, int] | None:
    """An image's real type, width and height, from its header alone."""
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        return None
    file.seek(0)
    try:
        if media_type == "image/svg+xml":
            return media_type, *_svg_size(file)
        image = _open(file)
        # Browsers ignore a WebP's orientation.
        sideways = image.format != "WEBP" and _orientation(image) in (5, 6, 7, 8)
    except Exception:  # Pillow's decoders raise all kinds.
        return None
    width, height = image.size
    return (_type(image), height, width) if sideways else (_type(image), width, height)


def for_model(data: bytes) -> str | None:
    """A `data:` address of an upright PNG or JPEG, small enough for any provider.

    None if the bytes are no image, or a damaged one.
    """
    try:
        image = _open(io.BytesIO(data))
        media_type = _type(image)
        small = max(image.size) <= MODEL_SIDE and len(data) <= MODEL_BYTES
        if not (small and media_type in ("image/png", "image/jpeg") and _orientation(image) == 1):
            media_type, data = "image/jpeg", _as_jpeg(image)
    except Exception:  # Pillow's decoders raise all kinds.
        return None
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _open(file: IO[bytes]) -> "Image":
    from PIL import Image

    return Image.open(file, formats=FORMATS)


def _type(image: "Image") -> str:
    """A phone's photograph is often MPO: a JPEG with more pictures after it."""
    return "image/jpeg" if image.format == "MPO" else f"image/{image.format}".lower()


def _orientation(image: "Image") -> object:
    from PIL.Image import Image

    return Image.getexif(image).get(_ORIENTATION, 1)  # A PNG's own method decodes every pixel.


def _as_jpeg(image: "Image") -> bytes:
    from PIL import Image, ImageOps

    image.thumbnail((MODEL_SIDE, MODEL_SIDE), reducing_gap=1)
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    paper, output = Image.new("RGB", upright.size, "white"), io.BytesIO()
    paper.paste(upright, mask=upright)
    paper.save(output, "JPEG", quality=88)
    return output.getvalue()


def _svg_size(file: IO[bytes]) -> tuple[int, int]:
    _, root = next(ElementTree.iterparse(io.BytesIO(file.read(SVG_HEAD_BYTES)), ["start"]))
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise ValueError("A browser would not draw this.")
    width, height = (_pixels(root.get(side, "")) for side in ("width", "height"))
    if not (width and height):
        box = re.search(rf"{_NUMBER}[\s,]+{_NUMBER}\s*$", root.get("viewBox", ""))
        across, down = (float(box[1]), float(box[2])) if box else (300, 150)
        scale = width / across or height / down or 1
        width, height = across * scale, down * scale
    return max(round(width), 1), max(round(height), 1)


def _pixels(length: str) -> float:
    """0 for a length that depends on the page, such as a percentage."""
    found = re.fullmatch(rf"{_NUMBER}(\w*)", length.strip())
    return float(found[1]) * _PIXELS_PER.get(found[2], 0) if found else 0
