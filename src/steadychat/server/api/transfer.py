"""Import and export over HTTP."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from steadychat import transfer
from steadychat.documents.parser import WORD
from steadychat.model import ChatError, NotFound
from steadychat.server import failures
from steadychat.server.api.files import UPLOAD, disposition, received
from steadychat.server.manuscript import Questions
from steadychat.server.visit import Visit
from steadychat.store import Store
from steadychat.transfer.jobs import ImportJob

router = APIRouter()
log = logging.getLogger("steadychat")

REPORT_SECONDS = 0.2
FORMATS = {
    "json": ("application/json", "json"),
    "markdown": ("text/markdown", "md"),
    "manuscript": ("text/markdown", "md"),
    "word": (WORD, "docx"),
}

_latest_imports: WeakKeyDictionary[Store, dict[str, ImportJob]] = WeakKeyDictionary()


@router.post("/import", response_class=StreamingResponse, openapi_extra={"requestBody": UPLOAD})
async def upload(
    visit: Visit, request: Request, name: Annotated[str, Query(max_length=1000)] = ""
) -> StreamingResponse:
    """The body is the file itself. The answer is a line of JSON for each step of progress.

    Once the file has arrived, the import goes on even if the client leaves.
    """
    store, file = visit.services.store, await received(request)  # The job closes it.
    job = _latest_imports.setdefault(store, {})[visit.user] = ImportJob(
        store, visit.user, file, name
    )
    await asyncio.wait([asyncio.wrap_future(job.begun)])
    if job.error and not job.report.conversations:
        raise job.error  # A file that gives nothing gets a plain error.
    return StreamingResponse(_reports(job), media_type="application/x-ndjson")


@router.get("/import", response_class=StreamingResponse)
async def watch(visit: Visit) -> StreamingResponse:
    """The same lines for the user's latest import, if this process took it."""
    job = _latest_imports.get(visit.services.store, {}).get(visit.user)
    if job is None:
        raise NotFound("This process knows of no import.")
    return StreamingResponse(_reports(job), media_type="application/x-ndjson")


async def _reports(job: ImportJob) -> AsyncIterator[str]:
    ended = asyncio.wrap_future(job.ended)
    while not job.ended.done():
        yield json.dumps(asdict(job.report) | {"error": None, "done": False}) + "\n"
        await asyncio.wait([ended], timeout=REPORT_SECONDS)
    last = {"progress": 1, "error": _cause(job.error) if job.error else None, "done": True}
    yield json.dumps(asdict(job.report) | last) + "\n"


def _cause(error: Exception) -> str:
    if isinstance(error, ChatError):
        return str(error)
    if isinstance(error, OSError | sa.exc.OperationalError | sa.exc.TimeoutError):
        return str(failures.explain(error))
    log.error("An import failed.", exc_info=error)
    return "The import failed because of an error in the server. Its log has the cause."


@router.get("/sessions/{session_id}/export", response_class=StreamingResponse)
def download(
    visit: Visit, session_id: str, questions: Questions, format: transfer.Format = "json"
) -> StreamingResponse:
    """JSON holds every earlier version and imports back whole.

    `manuscript` and `word` hold the replies alone, to the questions numbered `first` to `last`.
    """
    with visit.services.store.reading(visit.user, session_id) as conversation:
        title = conversation.row.title
    chunks = transfer.export(visit.services.store, visit.user, session_id, format, questions)
    media_type, suffix = FORMATS[format]
    headers = {"content-disposition": disposition(f"{title}.{suffix}", unnamed="conversation")}
    return StreamingResponse(chunks, media_type=media_type, headers=headers)
