"""Learns a model's limits: by asking its server, and from what the server says of each prompt."""

import asyncio
import re
import time
from typing import TYPE_CHECKING

from steadychat.memory.limits import DEFAULT_TOKENS, MIN_SAMPLE_TOKENS, Limits
from steadychat.memory.prompt import BYTES_PER_TOKEN
from steadychat.replies.openai.prompt import Prompt, has_images, texts
from steadychat.replies.openai.server import Server

if TYPE_CHECKING:
    from httpx2 import AsyncClient

ASK_SECONDS = 2
MIN_ROOM_TOKENS = 100
RETRY_SECONDS = 30
REMEMBER_SECONDS = 600
UNLOADED_LENGTH = 4096
"""What Ollama and LM Studio give a model by default. They tell only once it is loaded."""

# Short words and numbers, runs of punctuation and pairs of CJK characters: a token each, or more.
TOKEN = re.compile(r"[\u2e80-\ud7ff]{1,2}|\d{1,3}|[^\W\d\u2e80-\ud7ff]{1,12}|[^\w\s]+")
STATED_LENGTH = re.compile(
    r"(?:n_ctx\W+|context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens allowed \(?"
    r"|tokens > |\+ `max_new_tokens` must be <= |`inputs` must have less than )(\d{3,})",
    re.I,
)


class ServerLimits(Limits):
    def __init__(self, server: Server, model: str, reply_tokens: int | None) -> None:
        super().__init__(reply_tokens)
        self._server, self._model = server, model
        self._ask_at = 0.0

    async def refresh(self) -> None:
        if time.monotonic() < self._ask_at:
            return
        async with await asyncio.to_thread(self._server.plain_client) as client:
            from httpx2 import ConnectError, HTTPError

            try:
                async with asyncio.timeout(ASK_SECONDS):
                    lasts = await self._ask(client)
            except ConnectError:  # That costs no time, and the server may be about to start.
                lasts = 0
            except (HTTPError, TimeoutError):
                lasts = RETRY_SECONDS
        self._ask_at = time.monotonic() + lasts

    def room_beside(self, prompt: Prompt) -> int:
        """The bytes that may join a prompt: half of what is free. The reply needs the rest."""
        free = self.context_length - _estimate(prompt) if self.context_length else DEFAULT_TOKENS
        return max(free // 2, MIN_ROOM_TOKENS) * BYTES_PER_TOKEN

    def would_overflow(self, prompt: Prompt) -> bool:
        """Whether the text is too dense to fit. Ollama would cut it and report nothing."""
        return bool(self.context_length and _fewest_tokens(prompt) > self.context_length)

    def overflowed(self, session_id: str, prompt: Prompt, said: str = "") -> None:
        if stated := STATED_LENGTH.search(said):
            self.context_length = int(stated[1])
            self._ask_at = time.monotonic() + REMEMBER_SECONDS
        self.note_overflow(session_id, _estimate(prompt), _fewest_tokens(prompt), 1 / 2)

    def read_whole(self, session_id: str, prompt: Prompt, read: int) -> bool:
        """Learns from the `usage` of a reply, and judges whether the server dropped text."""
        if read < MIN_SAMPLE_TOKENS:
            return True
        estimate, sent = _estimate(prompt), _fewest_tokens(prompt)
        filled = self.context_length and 0 <= self.context_length - read <= 8
        if filled or read < sent * 0.75 - 100:
            self._ask_at = 0
            fits = min(1 / 2, read / max(sent, 1) * 3 / 4)
            self.note_overflow(session_id, estimate, max(read, sent), fits)
            return False
        if not has_images(prompt):  # Their tokens say nothing of how dense the text is.
            self.note_usage(session_id, estimate, read)
        return True

    async def _ask(self, client: "AsyncClient") -> float:
        """Tries each kind of server's own route. Returns how many seconds the answer lasts."""
        path = self._server.path.rstrip("/")
        for entry in self._entries(await _get(client, f"{path}/models"), "data", "id"):
            match entry:  # vLLM; OpenRouter; Groq; Mistral
                case (
                    {"max_model_len": int(length)}
                    | {"context_length": int(length)}
                    | {"context_window": int(length)}
                    | {"max_context_length": int(length)}
                ) if length > 0:
                    self.context_length = length
                    return REMEMBER_SECONDS
        root = path.removesuffix("/v1")
        match props := await _get(client, f"{root}/props"):  # llama.cpp
            case {"default_generation_settings": {"n_ctx": int(length)}} if length > 0:
                self.context_length = length
                self.one_slot = isinstance(props, dict) and props.get("total_slots") == 1
                return RETRY_SECONDS
        for route in ("/api/ps", "/api/v1/models"):  # Ollama; LM Studio
            listing = await _get(client, root + route)
            if isinstance(listing, dict) and isinstance(listing.get("models"), list):
                self.context_length = (
                    self._loaded(listing) or self.context_length or UNLOADED_LENGTH
                )
                self.one_slot = True
                return 0  # A model can be loaded again with another length at any time.
        return REMEMBER_SECONDS

    def _loaded(self, listing: object) -> int | None:
        for entry in self._entries(listing, "models", "name", "model", "key"):
            match entry:
                case {"context_length": int(length)} | {
                    "loaded_instances": [{"config": {"context_length": int(length)}}, *_]
                }:
                    return length
        return None

    def _entries(self, listing: object, field: str, *name_fields: str) -> list[object]:
        """Those that describe our model."""
        entries = listing.get(field) if isinstance(listing, dict) else None
        names = (self._model, f"{self._model}:latest")
        return [
            entry
            for entry in (entries if isinstance(entries, list) else [])
            if isinstance(entry, dict) and any(entry.get(name) in names for name in name_fields)
        ]


async def _get(client: "AsyncClient", path: str) -> object:
    response = await client.get(path)
    try:
        return response.json() if response.is_success else None
    except ValueError:
        return None


def _estimate(prompt: Prompt) -> int:
    return sum(len(text.encode()) for text in texts(prompt)) // BYTES_PER_TOKEN


def _fewest_tokens(prompt: Prompt) -> int:
    return sum(len(TOKEN.findall(text)) for text in texts(prompt))
