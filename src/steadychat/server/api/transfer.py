"""Import and export over HTTP."""

import asyncio
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import BinaryIO, Literal

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from steadychat import transfer
from steadychat.model import ChatError
from steadychat.server.visit import Visit

router = APIRouter()

REPORT_SECONDS = 0.2
LISTED_SKIPS = 20
FORMATS = {"json": ("application/json", "json"), "markdown": ("text/markdown", "md")}
UPLOAD = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}


@dataclass(slots=True)
class Report:
    progress: float = 0
    conversations: int = 0
    added: int = 0
    set_aside: int = 0
    skipped: int = 0
    session_id: str | None = None
    reasons: list[str] = field(default_factory=list)
    error: str | None = None
    done: bool = False

    def line(self) -> str:
        return json.dumps(asdict(self)) + "\n"


@router.post("/import", response_class=StreamingResponse, openapi_extra={"requestBody": UPLOAD})
async def upload(visit: Visit, request: Request) -> StreamingResponse:
    """The body is the file itself. The answer is a line of JSON for each step of progress."""
    with ExitStack() as cleanup:
        file = cleanup.enter_context(tempfile.TemporaryFile())
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        file.seek(0)
        results = transfer.import_file(visit.services.store, visit.user, file)
        first = await asyncio.to_thread(next, results, None)  # So that a bad file is a plain 4xx.
        cleanup.pop_all()
    return StreamingResponse(_reports(file, first, results), media_type="application/x-ndjson")


def _reports(
    file: BinaryIO,
    result: transfer.Imported | transfer.Skipped | None,
    results: Iterator[transfer.Imported | transfer.Skipped],
) -> Iterator[str]:
    report, due = Report(), 0.0
    with file:
        try:
            while result is not None:
                report.progress = result.progress
                if isinstance(result, transfer.Imported):
                    report.conversations += 1
                    report.added += result.added
                    report.set_aside += result.set_aside
                    report.session_id = result.conversation.id
                else:
                    report.skipped += 1
                    if report.skipped <= LISTED_SKIPS:
                        report.reasons.append(f"{result.what}: {result.why}")
                if time.monotonic() >= due:
                    due = time.monotonic() + REPORT_SECONDS
                    yield report.line()
                result = next(results, None)
        except ChatError as error:
            report.error = str(error)
    report.progress, report.done = 1, True
    yield report.line()


@router.get("/sessions/{session_id}/export", response_class=StreamingResponse)
def download(
    visit: Visit, session_id: str, format: Literal["json", "markdown"] = "json"
) -> StreamingResponse:
    """JSON holds every earlier version and imports back whole."""
    chunks = transfer.export(visit.services.store, visit.user, session_id, format)
    media_type, suffix = FORMATS[format]
    headers = {"content-disposition": f'attachment; filename="conversation-{session_id}.{suffix}"'}
    return StreamingResponse(chunks, media_type=media_type, headers=headers)
