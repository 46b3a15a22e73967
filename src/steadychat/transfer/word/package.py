"""The Word file around the text: its styles, lists, links and pictures.

python-docx holds a document in memory, and takes longer for each paragraph than for the one
before. So it makes everything but the text and the pictures, which are written into the zip here.
"""

import hashlib
import io
import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.shape import CT_Inline
from docx.shared import Emu, Inches
from lxml import etree
from PIL import ExifTags, Image, ImageOps

from steadychat.documents.pictures import FORMATS
from steadychat.render import to_html
from steadychat.transfer.word import styles
from steadychat.transfer.word.body import INDENT, LEVELS, Body, writable

TEXT = "word/document.xml"
PIXEL = Inches(1) // 96
TALLEST = Inches(8)
ORIENTATION = ExifTags.Base.Orientation


def write(file: IO[bytes], title: str, texts: Iterable[str]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive, TemporaryFile() as text:
        package = Package(archive, writable(title))
        body = Body(package)
        for markdown in texts:
            text.write("".join(body.xml(to_html(markdown))).encode())
        package.finish(text)


class Package:
    def __init__(self, archive: ZipFile, title: str) -> None:
        self._archive, self._document = archive, docx.Document()
        self._part: Any = self._document.part
        self._numbering = self._part.numbering_part.element
        self._lists = self._pictures = 100  # Past the numbers that the template uses.
        self._picture_ids: dict[bytes, str] = {}
        styles.set_up(self._document)
        about = self._document.core_properties
        about.title, about.author, about.comments = title, "", ""
        about.created = about.modified = datetime.now(UTC)
        if title:
            self._document.add_heading(title, 0)
        self._numbering.insert(0, _list_levels(100, "bullet"))
        self._numbering.insert(0, _list_levels(101, "decimal"))

    def link(self, address: str) -> str:
        return self._relate(RELATIONSHIP_TYPE.HYPERLINK, address)

    def new_list(self, level: int, start: int | None) -> int:
        """The id of a list that counts from `start`, or else has bullets."""
        self._lists += 1
        self._numbering.append(
            parse_xml(
                f'<w:num {nsdecls("w")} w:numId="{self._lists}">'
                f'<w:abstractNumId w:val="{100 if start is None else 101}"/>'
                f'<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{start or 0}"/>'
                "</w:lvlOverride></w:num>"
            )
        )
        return self._lists

    def picture(self, data: bytes, description: str) -> str | None:
        """The XML that shows it, or None if it is no picture."""
        try:
            data, suffix, (width, height) = _for_word(data)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return None
        self._pictures += 1
        name, digest = f"image{self._pictures}.{suffix}", hashlib.sha256(data).digest()
        if digest not in self._picture_ids:
            self._archive.writestr(f"word/media/{name}", data, ZIP_STORED)
            part = Part(PackURI(f"/word/media/{name}"), f"image/{suffix}", b"")
            self._picture_ids[digest] = self._relate(RELATIONSHIP_TYPE.IMAGE, part)
        scale = min(PIXEL, styles.TEXT_WIDTH / width, TALLEST / height)
        size = Emu(round(width * scale)), Emu(round(height * scale))
        inline = CT_Inline.new_pic_inline(self._pictures, self._picture_ids[digest], name, *size)
        inline.attrib.update({"distL": "0", "distR": "0"})  # Or LibreOffice adds margins.
        inline.docPr.set("descr", description)
        return f"<w:drawing>{etree.tostring(inline, encoding='unicode')}</w:drawing>"

    def _relate(self, kind: str, target: str | Part) -> str:
        name = f"id{len(self._part.rels)}"
        self._part.rels.add_relationship(kind, target, name, isinstance(target, str))
        return name

    def finish(self, text: IO[bytes]) -> None:
        self._document.save(saved := io.BytesIO())
        with ZipFile(saved) as frame:
            for name in frame.namelist():
                if name != TEXT and not name.startswith("word/media/"):
                    self._archive.writestr(name, frame.read(name))
            before, page_layout, after = frame.read(TEXT).partition(b"<w:sectPr")
        with self._archive.open(TEXT, "w") as member:
            member.write(before)
            text.seek(0)
            shutil.copyfileobj(text, member)
            member.write(page_layout + after)


def _for_word(data: bytes) -> tuple[bytes, str, tuple[int, int]]:
    """Word shows few formats, and does not turn a photo as its camera asks."""
    with Image.open(io.BytesIO(data), formats=FORMATS) as it:
        suffix = "jpeg" if it.format in ("JPEG", "MPO") else "png"
        if it.format == "PNG" or (it.format == "JPEG" and it.getexif().get(ORIENTATION, 1) == 1):
            return data, suffix, it.size
        upright = ImageOps.exif_transpose(it).convert("RGB" if suffix == "jpeg" else "RGBA")
        upright.save(converted := io.BytesIO(), suffix)
        return converted.getvalue(), suffix, upright.size


def _list_levels(number: int, kind: str) -> Any:
    levels = (
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{"•" if kind == "bullet" else f"%{level + 1}."}"/>'
        f'<w:pPr><w:ind w:left="{INDENT * (level + 1)}" w:hanging="{INDENT}"/></w:pPr></w:lvl>'
        for level in range(LEVELS)
    )
    opening = f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{number}">'
    return parse_xml(f"{opening}{''.join(levels)}</w:abstractNum>")
