"""Puts the causes in the API's answers into the reader's language, on their way out."""

import json

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from steadychat.server.locale import Locale
from steadychat.server.strings import Wording, Wordings

CAUSES = ("detail", "error", "reasons")


class Translating:
    """Middleware for errors and for an import's lines of progress. Each is sent in one piece."""

    def __init__(self, app: ASGIApp, wordings: Wordings) -> None:
        self.app = app
        self.wordings = wordings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start: Message | None = None
        has_causes = False

        async def send_translated(message: Message) -> None:
            nonlocal start, has_causes
            if message["type"] == "http.response.start":
                kind = MutableHeaders(scope=message).get("content-type")
                refused = message["status"] >= 400 and kind == "application/json"
                has_causes = refused or kind == "application/x-ndjson"
                if refused:
                    start = message  # It waits for the body's new length.
                    return
            elif has_causes and message.get("body"):
                wording = self.wordings[Locale.of(HTTPConnection(scope)).language]
                message = {**message, "body": _translated(message["body"], wording)}
            if start:
                MutableHeaders(scope=start)["content-length"] = str(len(message["body"]))
                await send(start)
            await send(message)

        await self.app(scope, receive, send_translated)


def _translated(line: bytes, wording: Wording) -> bytes:
    fields = json.loads(line)
    said = dict(fields)
    for name in CAUSES:
        match fields.get(name):
            case str(cause):
                said[name] = wording.say(cause)
            case list(causes):
                said[name] = [wording.say(c) if isinstance(c, str) else c for c in causes]
    return line if said == fields else json.dumps(said).encode() + b"\n"
