"""Markdown to safe HTML, whole and as it streams."""

from steadychat.render.document import to_html
from steadychat.render.plain import Heading, headings, plain_text, sections
from steadychat.render.question import question_to_html
from steadychat.render.stream import Stream
from steadychat.render.tree import Patch

__all__ = [
    "Heading",
    "Patch",
    "Stream",
    "headings",
    "plain_text",
    "question_to_html",
    "sections",
    "to_html",
]
