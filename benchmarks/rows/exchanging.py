"""Steps, approvals and attachments, over HTTP."""

import time
from contextlib import closing
from io import BytesIO
from random import Random

import docx
from PIL import Image

from benchmarks import servers, workload
from benchmarks.api import Api
from benchmarks.measure import milliseconds
from benchmarks.row import Row
from steadychat import Chat, ToolCall, ToolResult
from steadychat.testing import serve
from steadychat.testing.waiting import until

# The steps in a reply, and the megabytes of a file.
SIZES = {"10 steps, 1 MB": (10, 1), "1,000 steps, 100 MB": (1000, 100)}


def respond(turn):
    """Makes as many steps as the question says, then waits for an approval."""
    if turn.reply:
        yield ToolResult("last", "Sent.")
        return
    rng = Random(4)
    for number in range(int(turn.messages[-1]["content"])):
        yield ToolCall(str(number), "search", {"query": workload.sentence(rng)})
        yield ToolResult(str(number), [workload.sentence(rng) for _ in range(50)])
    yield ToolCall("last", "send", {}, needs_approval=True)


def _reply(client, session, steps):
    def post_until(condition, path, **fields):
        client.post(path, session_id=session, **fields)
        until(
            lambda: condition(client.get("/approvals", session_id=session).json()),
            lambda: time.sleep(0.005),
            f"the reply after {path}",
        )

    work = {
        "from a question to its approval": lambda: post_until(
            lambda waiting: waiting["items"], "/messages", content=str(steps)
        ),
        "first HTML while it waits": lambda: client.first_html(session),
        "from the approval to the stored reply": lambda: post_until(
            lambda waiting: not waiting["message_id"], "/approvals", call_id="last", approved=True
        ),
        "first HTML with that reply": lambda: client.first_html(session),
    }
    return {name: milliseconds(act) for name, act in work.items()}


def _files(megabytes):
    """An image and a Word file are compressed, so they have a tenth and a hundredth of the size."""
    rng, size = Random(5), megabytes * 10**6
    side = int((size / 30) ** 0.5)
    Image.frombytes("RGB", (side, side), rng.randbytes(3 * side**2)).save(png := BytesIO(), "PNG")
    document = docx.Document()
    for paragraph in workload.reply(size // 100).split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(word := BytesIO())
    return {"a.bin": rng.randbytes(size), "a.png": png.getvalue(), "a.docx": word.getvalue()}


def _uploads(client, session, files):
    stored = {}

    def upload(name):
        stored[name] = client.upload(session, name, files[name]).json()["id"]

    work = {
        "upload the file": lambda: upload("a.bin"),
        "download it": lambda: client.get(f"/files/{stored['a.bin']}"),
        "upload a PNG of a tenth of that size": lambda: upload("a.png"),
        "upload and read a Word file with a hundredth as text": lambda: upload("a.docx"),
    }
    return {name: milliseconds(act) for name, act in work.items()}


def exchanging(run):
    files = {name: _files(SIZES[name][1]) for name in run.chosen(SIZES)}

    def take(name):
        with (
            servers.scratch_db() as db,
            closing(Chat(respond, db, uploads=True)) as chat,
            serve(chat) as address,
            closing(Api(address)) as client,
        ):
            _reply(client, chat.create().id, 1)  # The first request of each kind pays for imports.
            session = chat.create().id
            return _reply(client, session, SIZES[name][0]) | _uploads(client, session, files[name])

    run.interleave(files, take)


ROWS = [Row("exchanging", "Steps, approvals and files, in ms", exchanging, runs=3, sideways=True)]
