"""Replies from any OpenAI-compatible chat completions server."""

import asyncio
import json
import logging
import os
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from steadychat.replies.openai.events import Reply, parse_events
from steadychat.replies.openai.server import NO_SYSTEM_ROLE, Server, ServerError
from steadychat.replies.responder import Chunk, ContextMessage, ReplyError, Turn

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import AsyncOpenAI

log = logging.getLogger(__name__)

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
        self._server = Server(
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
        reply, failure = Reply(), None
        try:
            async with aclosing(self._events(turn.messages)) as events:
                async for event in events:
                    for chunk in reply.read(event):
                        yield chunk
        except ServerError as error:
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
            aclosing(parse_events(response)) as events,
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
                    raise ServerError(error.body, error.status_code) from None
            else:
                return raw.http_response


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
