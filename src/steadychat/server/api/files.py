"""Uploading a file, and getting one back."""

import re
import tempfile
import unicodedata
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from steadychat.server.visit import Visit
from steadychat.store import files, workers
from steadychat.store.files import StoredFile

router = APIRouter()

UPLOAD = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}
# With these and images, a file keeps its type. No other may pass for a script or a style sheet.
PASSIVE_TYPES = {"application/pdf", "application/json", "text/csv", "text/markdown", "text/plain"}
MAX_NAME_BYTES = 200  # File systems allow 255.
# What some file system refuses, and the marks that reorder text and so can disguise a suffix.
UNSAFE_IN_NAME = re.compile(
    r'[\0-\x1f\x7f-\x9f<>:"/\\|?*\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]'
)
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|\Z))", re.IGNORECASE)

_storing = workers.Workers("files", 4)


@router.post("/files", openapi_extra={"requestBody": UPLOAD})
async def upload(
    visit: Visit, request: Request, session_id: str, name: Annotated[str, Query(max_length=1000)]
) -> StoredFile:
    """The body is the file itself. It is deleted after a week, unless a message has it by then."""

    def check_owner() -> None:
        with visit.reading(session_id):
            pass

    if not visit.services.settings.uploads:
        raise HTTPException(403, "This chat takes no files. Chat(uploads=True) turns that on.")
    await workers.read(check_owner)
    with await received(request) as file:
        stored = await _storing(files.add, visit.services.store, session_id, name, file, sent=False)
    return replace(stored, problem=stored.problem and visit.markup.fragments.say(stored.problem))


@router.get("/files/{file_id}", response_class=StreamingResponse)
@router.head("/files/{file_id}", include_in_schema=False)
def download(
    visit: Visit, request: Request, file_id: str, if_none_match: Annotated[str, Header()] = ""
) -> Response:
    """An image shows in a browser, and anything else is saved. Nothing runs."""
    store = visit.services.store
    with store.snapshot() as connection:
        file = files.get(connection, file_id, visit.user)
    # A browser keeps it, but asks each time: the next user of that browser is refused.
    headers = {"etag": f'"{file.sha256}"', "cache-control": "private, no-cache"}
    if headers["etag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    keeps_type = file.width is not None or file.media_type in PASSIVE_TYPES
    shows = file.width is not None and file.media_type != "image/svg+xml"
    headers |= {
        "content-type": file.media_type if keeps_type else "application/octet-stream",
        "content-length": str(file.size),
        "content-disposition": disposition(file.name, "inline" if shows else "attachment"),
        "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
        "cross-origin-resource-policy": "same-origin",
    }

    async def body() -> AsyncIterator[bytes]:
        chunks = files.read(store, file)
        while request.method == "GET" and (chunk := await workers.read(next, chunks, b"")):
            yield chunk

    return StreamingResponse(body(), headers=headers)


@router.delete("/files/{file_id}", status_code=204)
async def remove(visit: Visit, file_id: str) -> None:
    """Deletes an upload. One that a message has stays until its conversation goes."""
    await _storing(files.remove_unsent, visit.services.store, visit.user, file_id)


async def received(request: Request) -> IO[bytes]:
    """The request's body as a temporary file, for the caller to close."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        async for chunk in request.stream():
            await workers.write(file.write, chunk)
        await workers.write(file.flush)
    except BaseException:
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            file.close()
        raise
    return file


def disposition(name: str, kind: str = "attachment", unnamed: str = "file") -> str:
    """A Content-Disposition with a name that is safe to save under, and an ASCII one for curl."""
    stem, suffix = re.split(r"(?=(?:\.[A-Za-z0-9]{1,10})?\Z)", name, maxsplit=1)
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", stem))
    plain, full = _safe(re.sub(r"[^ -~]|[%;]", " ", unaccented)) or unnamed, _safe(stem) or unnamed
    return f"{kind}; filename=\"{plain}{suffix}\"; filename*=UTF-8''{quote(full)}{suffix}"


def _safe(stem: str) -> str:
    name = " ".join(UNSAFE_IN_NAME.sub(" ", stem).split())
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").lstrip(". -~").rstrip(". ")
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name
