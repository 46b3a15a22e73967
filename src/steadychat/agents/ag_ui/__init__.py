"""AG-UI: one request for each run, whose answer is a stream of events."""

import asyncio
from base64 import b64encode
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import replace
from json import dumps
from typing import Any
from uuid import uuid4

import httpx2
from ag_ui.core import PROTOCOL_VERSION, RunAgentInput
from pydantic import ValidationError

from steadychat import File, ReplyError, Responder, ToolResult, Turn
from steadychat.agents import steps, turns
from steadychat.agents.ag_ui.events import Events
from steadychat.agents.outputs import Yield

EVENT_BYTES = 100_000_000
"""One event can hold a file, or a snapshot of every message with its attachments."""
VERDICT_SECONDS = 0.05
"""How long a tool's result waits for a further event, which may say that the tool failed."""


def responder(url: str, timeout: float, options: Mapping[str, Any]) -> Responder:
    if httpx2.URL(url).scheme not in ("http", "https"):
        raise ValueError(f"from_ag_ui takes an http or https address, not {url!r}")
    trust = httpx2.create_ssl_context()

    async def respond(turn: Turn) -> AsyncGenerator[Yield]:
        request = await turns.read(turn, options)
        # A new thread for each reply, or a server that remembers threads would ignore an edit.
        saved = request.saved or {
            "thread": str(uuid4()),
            "reply": [_message(entry) for entry in request.continuation],
            "interrupts": {},
            "own": [],
        }
        for call_id in saved["own"]:
            yield ToolResult(call_id)
        events = Events(saved["reply"])
        body = _body(request, saved, request.approvals)
        try:
            async with (
                httpx2.AsyncClient(timeout=timeout, verify=trust) as client,
                client.sse(
                    url,
                    method="POST",
                    json=body,
                    headers=request.options["headers"],
                    max_event_size=EVENT_BYTES,
                ) as stream,
            ):
                if not stream.response.is_success:
                    raise ReplyError(f"The agent's server answered {stream.response.status_code}.")
                async with aclosing(_read(stream, events)) as outputs:
                    async for output in outputs:
                        yield output
        except httpx2.TimeoutException as error:
            raise ReplyError(f"The agent was silent for {timeout:g} seconds.") from error
        except (httpx2.SSEError, ValidationError) as error:
            raise ReplyError("The agent's server sent something that is not AG-UI.") from error
        except httpx2.HTTPError as error:
            raise ReplyError("The connection to the agent's server failed.") from error
        calls = list({call.id: call for call in events.waiting.values()}.values())
        saved = {
            "thread": saved["thread"],
            "reply": events.messages,
            "interrupts": {name: call.id for name, call in events.waiting.items()},
            "own": [call.id for call in calls if call.id not in events.calls],
        }
        for call in calls:
            yield replace(call, needs_approval=True, metadata=saved if call is calls[0] else None)

    return steps.in_order(respond)


async def _read(stream: httpx2.EventSource, events: Events) -> AsyncGenerator[Yield]:
    incoming = aiter(stream)
    while not events.finished:
        arrival = asyncio.ensure_future(anext(incoming, None))
        try:
            if events.held and not (await asyncio.wait([arrival], timeout=VERDICT_SECONDS))[0]:
                for output in events.release():
                    yield output
            event = await arrival
        finally:
            arrival.cancel()
        if event is None:
            raise ReplyError("The agent's server ended its answer before the run finished.")
        for output in events.translate(event.data):
            yield output


def _body(request: turns.Request, saved: Any, approvals: Mapping[str, bool]) -> dict[str, Any]:
    resume = [
        {"interruptId": name, "status": "resolved", "payload": {"approved": approvals[call_id]}}
        for name, call_id in saved["interrupts"].items()
    ]
    body = {
        "threadId": saved["thread"],
        "runId": str(uuid4()),
        "protocolVersion": PROTOCOL_VERSION,
        "messages": [
            *(_message(entry, f"{saved['thread']}-{n}") for n, entry in enumerate(request.context)),
            *saved["reply"],
        ],
        "tools": [],
        "context": [],
        "state": request.options["state"] or {},
        "forwardedProps": request.options["forwarded_props"] or {},
        "resume": resume or None,
    }
    checked = RunAgentInput.model_validate(body)
    return checked.model_dump(mode="json", by_alias=True, exclude_none=True)


def _message(entry: turns.Entry, name: str | None = None) -> dict[str, Any]:
    message: dict[str, Any] = {"id": name or uuid4().hex, "role": entry.role, "content": entry.text}
    if entry.files:
        message["content"] = [{"type": "text", "text": entry.text}, *map(_part, entry.files)]
    if entry.role == "tool":
        message["toolCallId"] = entry.calls[0].id
    elif entry.calls:
        message["toolCalls"] = [
            {
                "id": call.id,
                "function": {"name": call.name, "arguments": dumps(turns.keywords(call))},
            }
            for call in entry.calls
        ]
    return message


def _part(file: File) -> dict[str, Any]:
    kind = str(file.media_type).partition("/")[0]
    source = {"type": "data", "value": b64encode(file.data).decode(), "mimeType": file.media_type}
    return {"type": kind if kind in ("image", "audio", "video") else "document", "source": source}
