"""Replies from any OpenAI-compatible chat completions server."""

import asyncio
import json
import logging
import os
import re
from base64 import b64encode
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from steadychat.model import shorten
from steadychat.replies.responder import Chunk, ContextMessage, Reasoning, ReplyError, Turn
from steadychat.replies.think_tags import ThinkTags

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import AsyncOpenAI

log = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"
ADDRESS = re.compile(
    r"https?://([\w%:@!$&'()*+,;=.~-]*@)?([\w.-]+|\[[\w:.]+\])(:\d+)?([/?]|$)", re.ASCII
)

# Servers share no error codes and send one fault under several statuses, so their words decide.
OVERFLOW = re.compile(r"context.(length|size|window)|prompt is too long", re.I)
NO_CREDIT = re.compile(r"insufficient.(quota|balance|credits)", re.I)
NO_SYSTEM_ROLE = re.compile(
    r"system role|roles must alternate|not support 'system'|only user and assistant", re.I
)
LASTING = (OVERFLOW, NO_CREDIT, NO_SYSTEM_ROLE)

# Any other finish reason is some engine's word for a finished reply.
UNFINISHED = {
    "": "The model server ended the reply before it was finished.",
    "length": "The reply was cut off at the model's length limit.",
    "content_filter": "The model server's content filter stopped the reply.",
    "error": "The model server failed during the reply.",
    "abort": "The model server abandoned the reply.",
    "insufficient_system_resource": "The model server ran out of capacity during the reply.",
    "tool_calls": "The model asked for a tool, and this chat has none.",
    "function_call": "The model asked for a tool, and this chat has none.",
}

# Short words, runs of punctuation and pairs of CJK characters: about one token each, or more.
TOKEN = re.compile(r"[\u2e80-\ud7ff]{1,2}|[^\W\u2e80-\ud7ff]{1,12}|[^\w\s]+")


class OpenAIResponder:
    """Streams replies from `model`. `options`, such as `temperature`, go into every request.

    `timeout` is how many seconds the server may go without progress. A ValueError says that the
    address or the key cannot be used.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 600,
        **options: Any,
    ) -> None:
        self.model = model
        self._server = _Server(
            base_url or os.environ.get("OPENAI_BASE_URL"),
            os.environ.get("OPENAI_API_KEY", "") if api_key is None else api_key,
        )
        self._timeout = timeout
        self._headers = options.pop("extra_headers", {})
        extra_body = options.pop("extra_body", {})
        self._options = {"stream_options": {"include_usage": True}, **options, **extra_body}
        json.dumps(self._options)  # An option that cannot be sent fails now, not at every reply.
        self._system_role = True

    def __repr__(self) -> str:
        return f"<OpenAIResponder {self.model} at {self._server.origin}>"

    async def __call__(self, turn: Turn) -> AsyncGenerator[Chunk, None]:
        reply, failure = _Reply(), None
        try:
            async with aclosing(self._events(turn.messages)) as events:
                async for event in events:
                    for chunk in reply.read(event):
                        yield chunk
        except _ServerError as error:
            failure = error.reason(self._server)
        except Exception as error:  # Any of them may quote a credential, so none gets out.
            if not reply.finish_reason:
                failure = self._server.explain(error, mid_reply=reply.begun)
        for chunk in reply.flush():
            yield chunk
        _warn_of_dropped_text(turn.messages, reply.prompt_tokens)
        if failure := failure or reply.failure():
            raise ReplyError(failure)  # Outside the handlers, so that nothing is chained to it.

    async def _events(self, messages: list[ContextMessage]) -> AsyncGenerator[object, None]:
        # A client's connections belong to one event loop, so each reply has its own client.
        async with (
            await asyncio.to_thread(self._server.client, self._timeout) as client,
            aclosing(await self._open(client, messages)) as response,
            aclosing(_parse_events(response)) as events,
        ):
            while True:
                # The client's own timeout would count keep-alives as progress.
                async with asyncio.timeout(self._timeout):
                    event = await anext(events, None)
                if event is None:
                    return
                yield event

    async def _open(self, client: "AsyncOpenAI", messages: list[ContextMessage]) -> "Response":
        """Sends the request, again in another form each time the server refuses this one."""
        from openai import APIStatusError, Omit

        while True:
            options, system_role = self._options, self._system_role
            try:
                raw = await client.chat.completions.with_raw_response.create(
                    model=self.model,
                    messages=messages if system_role else _fold_system(messages),  # type: ignore[arg-type]
                    stream=True,
                    extra_body=options,
                    extra_headers={"Authorization": self._server.authorization or Omit()}
                    | self._headers,
                )
            except APIStatusError as error:
                said = str(error.body)
                if system_role and messages[0]["role"] == "system" and NO_SYSTEM_ROLE.search(said):
                    self._system_role = False
                elif "max_tokens" in options and "use 'max_completion_tokens'" in said.lower():
                    limit = {"max_completion_tokens": options["max_tokens"]}
                    self._options = _without(options, "max_tokens") | limit
                elif "stream_options" in options and "stream_options" in said:
                    self._options = _without(options, "stream_options")
                else:
                    raise _ServerError(error.body, error.status_code) from None
            else:
                return raw.http_response


class _Server:
    """Where requests go. It alone holds the credentials, and takes them out of what is shown."""

    def __init__(self, base_url: str | None, key: str) -> None:
        key = key.strip()
        if not base_url and not key:
            raise ValueError("Name the model's server with --base-url, or set OPENAI_API_KEY.")
        if not re.fullmatch("[ -~]*", key):
            raise ValueError("The API key has a character that is not printable ASCII.")
        if base_url and not ADDRESS.match(base_url):  # urlsplit's own errors quote the login.
            raise ValueError("The base URL must look like http://localhost:11434/v1.")
        parts = urlsplit(base_url or OPENAI_URL)
        login, _, host = parts.netloc.rpartition("@")
        user, _, password = map(unquote, login.partition(":"))
        basic = b64encode(f"{user}:{password}".encode()).decode() if login else ""
        self.origin = f"{parts.scheme}://{host}"
        self.authorization = f"Basic {basic}" if basic else key and f"Bearer {key}"
        self._path, self._query = parts.path, dict(parse_qsl(parts.query))
        self._secrets = [s for s in (key, password or user, basic, *self._query.values()) if s]
        if self._query:
            logging.getLogger("httpx2").addFilter(_hide_query)

    def client(self, timeout: float) -> "AsyncOpenAI":
        """Blocks while it imports the library and loads certificates: call it in a thread."""
        import openai

        client = openai.AsyncOpenAI(
            base_url=self.origin + self._path,
            api_key="unused",  # The library insists on one; each request sets its own header.
            default_query=self._query,
            timeout=openai.Timeout(timeout, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [_veto_retry]}),
        )
        _ = client.chat.completions.with_raw_response  # Imports more on first use.
        return client

    def explain(self, error: Exception, *, mid_reply: bool) -> str:
        """The reason for a failure that the server did not report itself."""
        cause = error.__cause__ or error  # The library says only "Connection error".
        name = type(cause).__name__
        if isinstance(error, TimeoutError) or name == "ReadTimeout":
            return "The model server stopped answering."
        detail = self.quote(str(cause)) or name
        if isinstance(error, ValueError):
            return f"The model server's reply could not be read: {detail}"
        if mid_reply:
            return f"The connection to the model server broke during the reply: {detail}"
        return f"Could not reach the model server at {self.origin}: {detail}"

    def quote(self, text: str) -> str:
        """Another program's words on one short line, less any that hold part of a credential."""
        words = text[:2000].split()
        return shorten(" ".join("[hidden]" if self._reveals(w) else w for w in words), 240)

    def _reveals(self, word: str) -> bool:
        # Servers echo a key whole, cut short, or masked as sk-ab***wxyz.
        pieces = [word, *re.findall(r"[\w-]+", word)]
        runs = [word[start : start + 8] for start in range(len(word) - 7)]
        return any(
            secret in pieces
            or (len(secret) >= 4 and secret in word)
            or any(len(part) >= 4 and part in secret for part in pieces + runs)
            for secret in self._secrets
        )


class _ServerError(Exception):
    """An error that the server reported, with an HTTP status or in the middle of a stream."""

    def __init__(self, body: object, status: int | None = None) -> None:
        self.body, self.status = body, status

    def reason(self, server: _Server) -> str:
        match self.body:
            case {"code": int(code)} if not self.status:
                status: int | None = code
            case _:
                status = self.status
        match self.body:
            case {"message": str(said)} | {"detail": str(said)} | str(said):
                detail = "" if said.startswith("<") else server.quote(said)  # A proxy's HTML.
            case _:
                detail = server.quote(json.dumps(self.body))
        everything = str(self.body)
        if NO_CREDIT.search(everything) or status == 402:
            reason = "The model account is out of credit."
        elif status == 429 or "rate_limit" in everything:
            reason = "The model server's rate limit was reached. Try again shortly."
        elif OVERFLOW.search(everything):
            reason = "The conversation is too long for the model. Lower --context-tokens."
        elif status == 401:
            return "The model server refused the API key. Check OPENAI_API_KEY."
        elif status == 404:
            reason = "The model was not found. Check --model and --base-url."
        else:
            reason = f"The model server reported an error{f' ({status})' if status else ''}."
        return f"{reason} It said: {detail}" if detail else reason


class _Reply:
    """Turns one stream's events into chunks, and judges how it ended."""

    def __init__(self) -> None:
        self.begun = False
        self.finish_reason = ""
        self.prompt_tokens = 0
        self._tags = ThinkTags()
        self._answered = self._reasoned = self._refused = self._reasoning_field = False

    def read(self, event: object) -> Iterator[Chunk]:
        self.begun = True
        match event:
            case {"usage": {"prompt_tokens": int(count)}}:
                self.prompt_tokens = count
        match event:
            case {"choices": [{"delta": dict(delta)}, *_]}:
                yield from self._read_delta(delta)
        match event:
            case {"error": error} if error:
                raise _ServerError(error)
            case {"object": "error"}:
                raise _ServerError(event)
            case {"choices": [{"finish_reason": str(reason)}, *_]} if reason:
                if not self.finish_reason or reason in UNFINISHED:  # Azure filters after "stop".
                    self.finish_reason = reason

    def flush(self) -> Iterator[Chunk]:
        return self._note(self._tags.flush())

    def failure(self) -> str | None:
        if not self.begun:
            return "The server sent no reply. Check --base-url, and that --context-tokens fits."
        if self._refused:
            return "The model declined to answer."
        if self.finish_reason == "length" and self._reasoned and not self._answered:
            return "The model reached its length limit while thinking, before any answer."
        if self.finish_reason in UNFINISHED:
            return UNFINISHED[self.finish_reason]
        return None if self._answered else "The model sent an empty answer."

    def _read_delta(self, delta: dict[str, Any]) -> Iterator[Chunk]:
        details = delta.get("reasoning_details") or []
        if thought := (
            _text(delta, "reasoning_content")
            or _text(delta, "reasoning")
            or "".join(_text(part, "text") or _text(part, "summary") for part in details)
        ):
            self._reasoned = self._reasoning_field = True
            yield Reasoning(thought)
        yield from self._note(self._tags.feed(_text(delta, "content")))
        if refusal := _text(delta, "refusal"):
            self._refused = True
            yield refusal

    def _note(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if isinstance(chunk, str):
                self._answered |= not chunk.isspace()
            elif isinstance(chunk, Reasoning) and self._reasoning_field:
                continue  # llama.cpp can send the same thoughts in the field and in tags.
            else:
                self._answered, self._reasoned = False, True
            yield chunk


def _text(fields: dict[str, Any], name: str) -> str:
    text = fields.get(name) or ""
    if not isinstance(text, str):
        raise ValueError(f"its {name} is not text")
    return text


async def _parse_events(response: "Response") -> AsyncGenerator[object, None]:
    """The library's own parser drops llama.cpp's `error:` field and fails on an empty event."""
    async with aclosing(_lines(response.aiter_bytes())) as lines:
        async for line in lines:
            field, _, value = (part.strip() for part in line.partition(b":"))
            if value == b"[DONE]":
                return
            if field == b"data" and value:
                yield json.loads(value) or {}
            elif field == b"error":
                yield {"error": json.loads(value)}


async def _lines(blocks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
    """Splits as bytes, since text would also split at a U+2028 inside the JSON."""
    line = bytearray()
    async for block in blocks:
        for piece in block.splitlines(keepends=True):
            line += piece
            if piece.endswith((b"\n", b"\r")):
                yield bytes(line)
                line.clear()


async def _veto_retry(response: "Response") -> None:
    """The library retries every 429 and 500, also those that can never pass, unless told so."""
    if response.is_error:
        await response.aread()
        if any(fault.search(response.text) for fault in LASTING):
            response.headers["x-should-retry"] = "false"


def _hide_query(record: logging.LogRecord) -> bool:
    """The HTTP library logs each address whole, and a query may hold a key."""
    record.msg, record.args = re.sub(r"(/completions)\?\S+", r"\1", record.getMessage()), ()
    return True


def _fold_system(messages: list[ContextMessage]) -> list[ContextMessage]:
    if messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]


def _without(options: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key != name}


def _warn_of_dropped_text(messages: list[ContextMessage], read: int) -> None:
    """Ollama drops what does not fit its context and answers as if all were well."""
    sent = sum(len(TOKEN.findall(message["content"])) for message in messages)
    if read and read < sent * 0.75 - 100:
        log.warning(
            "The model server read only %d of about %d tokens and dropped the rest. Lower "
            "--context-tokens, or raise the server's limit (for Ollama, OLLAMA_CONTEXT_LENGTH).",
            read,
            sent,
        )
