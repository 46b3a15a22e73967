"""The markers that ChatGPT leaves in a reply's text: citations, and the fences of a draft."""

import re

from steadychat.transfer import markup
from steadychat.transfer.fields import Fields, parse

SIGNS = "†\ue200\ue201\ue202\ue203\ue204\ue205\ue206"  # Far quicker to look for than MARKER.
MARKER = re.compile(
    "(?P<space> ?)(?:\ue200(?P<span>[^\ue200\ue201]*+)\ue201|【[0-9:]++†[^【】\n]*+】)"
    "|\ue200[\\w\ue202]*+|[\ue201-\ue206]",
    re.ASCII,
)
CODE_OR_WRITING = re.compile(
    markup.CODE + r"|^[ ]*+:::(?P<opener>writing(?:\{[^\n]*\})?)?[ \r]*+$",
    re.DOTALL | re.MULTILINE,
)


def with_citations(reply: str, metadata: Fields) -> str:
    """Puts a link or a name where the export has one for a marker, and removes the rest."""
    references = metadata.children("content_references")
    readable = {note.text("matched_text"): note.text("alt") for note in references}
    for citation in metadata.children("citations"):  # Before 2025, sources were listed by offset.
        start, end, source = (
            citation.raw.get("start_ix"),
            citation.raw.get("end_ix"),
            citation.child("metadata"),
        )
        if isinstance(start, int) and isinstance(end, int) and source.text("url"):
            readable[reply[start:end]] = f" (<{source.text('url')}>)"

    def substitute(marker: re.Match[str]) -> str:
        kind, _, rest = (marker["span"] or "").partition("\ue202")
        words = readable.get(marker[0].lstrip(" "), "") if marker["space"] is not None else ""
        if not words and kind.endswith("entity"):
            entity = parse(rest)
            words = str(entity[1]) if isinstance(entity, list) and len(entity) > 1 else ""
        return words if words.startswith(" ") else words and marker["space"] + words

    return MARKER.sub(substitute, reply) if any(sign in reply for sign in SIGNS) else reply


def without_writing_fences(reply: str) -> str:
    """A draft between `:::writing{…}` and `:::` was shown as text, under its subject or title."""
    inside = False

    def substitute(match: re.Match[str]) -> str:
        nonlocal inside
        if match["opener"]:
            inside, named = True, markup.attributes(match["opener"])
            heading = markup.bold(named.get("subject") or named.get("title", ""))
            return heading and f"\n{heading}\n"
        if inside and match[0].strip() == ":::":
            inside = False
            return ""
        return match[0]

    return CODE_OR_WRITING.sub(substitute, reply).strip("\n")
