"""A program that reads a PDF or Word file from standard input, and writes its text.

A small file can keep these parsers busy for hours or fill the memory, so they get a process of
their own, which can be ended. It imports nothing of ours, and so starts quickly.
"""

import sys
from collections.abc import Iterator
from typing import IO, Any

PDF = "application/pdf"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MAX_TEXT_BYTES = 4_000_000
MAX_MEMORY_BYTES = 1 << 30
LOCKED, TOO_MUCH = 3, 4
"""Exit statuses."""

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tab stops, text that a tracked change took away, and a text box's second copy.
_UNSEEN = {"pPr", "del", "moveFrom", "Fallback"}


def _pdf(file: IO[bytes]) -> Iterator[str]:
    import pypdf

    reader = pypdf.PdfReader(file)
    if reader.is_encrypted and not reader.decrypt(""):
        sys.exit(LOCKED)
    for page in reader.pages:
        yield page.extract_text() + "\n\n"
    for name, value in (reader.get_form_text_fields() or {}).items():
        if value:
            yield f"{name}: {value}\n"


def _word(file: IO[bytes]) -> Iterator[str]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(file)
    yield from map(_words, document.element.body)
    for part in document.part.package.iter_parts():
        if part.content_type.endswith(("header+xml", "footer+xml", "notes+xml")):
            yield _words(parse_xml(part.blob))


def _words(element: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    if tag in _UNSEEN or tag in _MARKS:
        return _MARKS.get(tag, "")
    inside = "".join(map(_words, element))
    if tag == "tc":
        return " ".join(inside.split()) + " | "
    if tag == "tr":
        return f"| {inside.rstrip()}\n"
    return inside + "\n" if tag == "p" else inside


READERS = {PDF: _pdf, WORD: _word}


def main(media_type: str) -> None:
    if sys.platform == "linux":  # Elsewhere only the time is limited.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    written = 0
    try:
        for text in READERS[media_type](sys.stdin.buffer):
            written += sys.stdout.buffer.write(text.encode(errors="replace"))
            sys.stdout.buffer.flush()
            if written > MAX_TEXT_BYTES:
                sys.exit(TOO_MUCH)
    except MemoryError:
        sys.exit(TOO_MUCH)


if __name__ == "__main__":
    main(sys.argv[1])
