"""Replies from any OpenAI-compatible chat completions server."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from steadychat.replies.openai import prompt as prompts
from steadychat.replies.openai.continuing import Continuation
from steadychat.replies.openai.events import Completion, parse_events
from steadychat.replies.openai.limits import ServerLimits
from steadychat.replies.openai.prompt import Prompt
from steadychat.replies.openai.server import NO_SYSTEM_ROLE, TOO_LONG, Server, ServerError
from steadychat.replies.openai.waiting import (
    BACKOFF_SECONDS,
    MAX_PAUSE_SECONDS,
    Pause,
    patiently,
    retry_after,
)
from steadychat.replies.responder import Caveat, Chunk, Overflow, ReplyError, Status, Turn

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import AsyncOpenAI

DROPPED = (
    "The model server read only {:,} tokens of the conversation and dropped the rest. "
    "The next request will be shorter."
)


class OpenAIResponder:
    """Streams replies from `model`. `options`, such as `temperature`, go into every request.

    `timeout` is how many seconds the server may go without progress. A ValueError says that the
    address or the key cannot be used.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 600,
        **options: Any,
    ) -> None:
        if not timeout > 0:
            raise ValueError("The timeout must be more than 0 seconds.")
        self.model = model
        self._server = Server(
            base_url or os.environ.get("OPENAI_BASE_URL"),
            os.environ.get("OPENAI_API_KEY", "") if api_key is None else api_key,
            options.pop("extra_headers", {}),
        )
        self._timeout = timeout
        extra_body = options.pop("extra_body", {})
        self._options = {"stream_options": {"include_usage": True}, **options, **extra_body}
        json.dumps(self._options)  # An option that cannot be sent fails now, not at every reply.
        self._system_role = True
        longest = self._options.get("max_tokens") or self._options.get("max_completion_tokens")
        reply_tokens = longest if isinstance(longest, int) and longest > 0 else None
        self.limits = ServerLimits(self._server, model, reply_tokens)

    def __repr__(self) -> str:
        return f"<OpenAIResponder {self.model} at {self._server.origin}>"

    async def __call__(self, turn: Turn) -> AsyncGenerator[Chunk, None]:
        prompts.check_files(turn)
        prompt = prompts.without_tools(turn.messages)
        continuation = Continuation(turn.reply, self.limits.room_beside(prompt))
        asks_about_image = prompts.has_images(prompt[-1:])
        prompt += continuation.messages()
        if self.limits.would_overflow(prompt):
            self.limits.overflowed(turn.session_id, prompt)
            raise Overflow(TOO_LONG)
        completion, failure = Completion(), None
        try:
            # A client's connections belong to one event loop, so each reply has its own client.
            async with (
                await asyncio.to_thread(self._server.client) as client,
                aclosing(
                    patiently(self._events(client, prompt, asks_about_image), self._timeout)
                ) as events,
            ):
                async for event in events:
                    chunks = [event] if isinstance(event, Status) else completion.read(event)
                    for chunk in continuation.join(chunks):
                        yield chunk
        except ServerError as error:
            failure = error.as_reply_error(self._server, asks_about_image)
            if isinstance(failure, Overflow):
                self.limits.overflowed(turn.session_id, prompt, str(error.body))
        except Exception as error:  # Any of them may quote a credential, so none gets out.
            if not completion.finish_reason:
                failure = ReplyError(self._server.explain(error, mid_reply=completion.begun))
        for chunk in [*continuation.join(completion.flush()), *continuation.flush()]:
            yield chunk
        if not self.limits.read_whole(turn.session_id, prompt, completion.prompt_tokens):
            yield Caveat(DROPPED.format(completion.prompt_tokens))
        if failure := failure or completion.failure(self._server):
            raise failure  # Outside the handlers, so that nothing is chained to it.

    async def _events(
        self, client: "AsyncOpenAI", prompt: Prompt, needs_images: bool
    ) -> AsyncGenerator[object, None]:
        """The stream's events, after a `Pause` for each attempt that failed but may yet pass."""
        from openai import APIConnectionError

        for backoff in (*BACKOFF_SECONDS, None):
            try:
                response = await self._open(client, prompt, needs_images)
                break
            except APIConnectionError:
                if backoff is None:
                    raise
                yield Pause(backoff, "The model server cannot be reached.")
            except ServerError as error:
                if backoff is None or not error.may_pass:
                    raise
                seconds = error.retry_after or backoff
                if not seconds <= min(MAX_PAUSE_SECONDS, max(self._timeout, backoff)):
                    raise
                if error.status == 429:
                    yield Pause(seconds, "The model server's rate limit was reached.")
                else:
                    yield Pause(seconds, "The model server is unavailable.")
        async with aclosing(response), aclosing(parse_events(response)) as events:
            async for event in events:
                yield event

    async def _open(self, client: "AsyncOpenAI", prompt: Prompt, needs_images: bool) -> "Response":
        """Sends the request, again in another form each time the server refuses this one."""
        from openai import APIStatusError, Omit

        while True:
            options, system_role = self._options, self._system_role
            sent = prompts.alternating(
                prompt if system_role else prompts.without_system_role(prompt)
            )
            try:
                raw = await client.chat.completions.with_raw_response.create(
                    model=self.model,
                    messages=sent,  # type: ignore[arg-type]
                    stream=True,
                    extra_body=options,
                    extra_headers={"Authorization": self._server.authorization or Omit()}
                    | self._server.headers,
                )
            except APIStatusError as error:
                said, wait = str(error.body), retry_after(error.response.headers)
                refusal = ServerError(error.body, error.status_code, wait)
                if system_role and prompt[0]["role"] == "system" and NO_SYSTEM_ROLE.search(said):
                    self._system_role = False
                elif "max_tokens" in options and "use 'max_completion_tokens'" in said.lower():
                    limit = {"max_completion_tokens": options["max_tokens"]}
                    self._options = _without(options, "max_tokens") | limit
                elif "stream_options" in options and "stream_options" in said:
                    self._options = _without(options, "stream_options")
                elif refusal.is_about_images and prompts.has_images(prompt) and not needs_images:
                    prompt = prompts.without_images(prompt)  # Or no later question would work.
                else:
                    raise refusal from None
            else:
                return raw.http_response


def _without(options: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key != name}
