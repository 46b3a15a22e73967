"""The manuscript as one page, to read through or to print. It runs no script."""

import re
import shutil
from collections.abc import Iterable
from html import unescape
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Cookie, Depends, Query
from fastapi.responses import StreamingResponse
from markupsafe import Markup as Safe

from steadychat.render import Heading, to_html
from steadychat.server import appearance
from steadychat.server.policy import allow
from steadychat.server.visit import Visit
from steadychat.store import OpenConversation
from steadychat.transfer import manuscript
from steadychat.transfer.exporting import spooled, write_text
from steadychat.transfer.manuscript import MAX_QUESTION, Range

router = APIRouter(include_in_schema=False)

# The renderer escapes every "<" of a message, so these match only its own tags.
HEADING = re.compile(r"<h(?P<level>[1-3])\b(?P<rest>[^>]*+>(?P<title>.*?)</h(?P=level)>)", re.S)
TAG = re.compile(r"<[^>]*+>")
TEXT_GOES_HERE = Safe("<!-- text -->")

QuestionNumber = Annotated[int | None, Query(ge=1, le=MAX_QUESTION)]


async def _range(first: QuestionNumber = None, last: QuestionNumber = None) -> Range:
    questions = Range(first, last)
    questions.check()
    return questions


Questions = Annotated[Range, Depends(_range)]


@router.get("/manuscript/{session_id}")
def printable(
    visit: Visit,
    session_id: str,
    questions: Questions,
    steadychat_appearance: Annotated[str, Cookie()] = "",
) -> StreamingResponse:
    templates, services = visit.markup.templates, visit.services
    style = services.assets.style + Safe(templates.get_template("manuscript.css").render())

    def write(conversation: OpenConversation, file: IO[bytes]) -> None:
        with TemporaryFile() as text:  # The contents come first, and are known last.
            headings = _render(manuscript.texts(conversation, questions), text)
            page = templates.get_template("manuscript.html").render(
                style=style,
                appearance=appearance.read(steadychat_appearance),
                conversation=conversation.info,
                title=manuscript.title(conversation),
                headings=headings,
                text=TEXT_GOES_HERE,
                is_empty=not text.tell(),
            )
            before, _, after = page.partition(TEXT_GOES_HERE)
            write_text(file, [before])
            text.seek(0)
            shutil.copyfileobj(text, file)
            write_text(file, [after])

    policy = (
        f"default-src 'none'; style-src {allow(style)}; font-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    chunks = spooled(services.store, visit.user, session_id, write)
    return StreamingResponse(chunks, 200, {"content-security-policy": policy}, "text/html")


def _render(texts: Iterable[str], file: IO[bytes]) -> list[Heading]:
    """Writes the HTML, and returns the headings. The nth of them has the id "hN"."""
    headings = []

    def numbered(heading: re.Match[str]) -> str:
        if not (title := unescape(TAG.sub("", heading["title"].replace("<br>", " "))).strip()):
            return heading[0]
        headings.append(Heading(int(heading["level"]), title))
        return f'<h{heading["level"]} id="h{len(headings)}"{heading["rest"]}'

    write_text(file, (f"<section>{HEADING.sub(numbered, to_html(t))}</section>" for t in texts))
    return headings
