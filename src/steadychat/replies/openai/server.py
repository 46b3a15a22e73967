"""A model server: how to reach it, and its failures in words that reveal no key."""

import json
import logging
import re
from base64 import b64encode
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from steadychat.model import shorten
from steadychat.replies.responder import Overflow, Refused, ReplyError

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from openai import AsyncOpenAI

OPENAI_URL = "https://api.openai.com/v1"
TOO_LONG = "The conversation is too long for the model. Lower --context-tokens."
ADDRESS = re.compile(
    r"https?://([\w%:@!$&'()*+,;=.~-]*@)?([\w.-]+|\[[\w:.]+\])(:\d+)?([/?]|$)", re.ASCII
)

# Servers share no error codes and send one fault under several statuses, so their words decide.
OVERFLOW = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long"
    r"|maximum (number of tokens|prompt length)|\+ `max_new_tokens` must be <="
    r"|`inputs` must have less than|reduce the length of the (messages|prompt)",
    re.I,
)
NO_CREDIT = re.compile(r"insufficient.(quota|balance|credits)", re.I)
NO_SYSTEM_ROLE = re.compile(
    r"system role|roles must alternate|not support 'system'|only user and assistant"
    r"|(developer|system) instruction is not enabled",
    re.I,
)
FILTERED = re.compile(
    r"content.(filter|policy|management|exists risk)|prohibited.content|flagged"
    r"|data.?inspection.?failed",
    re.I,
)
NO_IMAGES = re.compile(
    r"image|\bvision|multi.?modal|content\W.{0,40}(be|expected) (a )?(valid )?string", re.I
)
LASTING = (OVERFLOW, NO_CREDIT, NO_SYSTEM_ROLE, FILTERED)


class Server:
    """Where requests go. It alone holds the credentials, and takes them out of what is shown."""

    def __init__(self, base_url: str | None, key: str, headers: dict[str, str]) -> None:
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
        self.headers = headers
        self.origin = f"{parts.scheme}://{host}"
        self.authorization = f"Basic {basic}" if basic else key and f"Bearer {key}"
        self.path, self._query = parts.path, dict(parse_qsl(parts.query))
        self._secrets = [s for s in (key, password or user, basic, *self._query.values()) if s]
        if self._query:
            logging.getLogger("httpx2").addFilter(_hide_query)

    def client(self) -> "AsyncOpenAI":
        """Blocks while it imports the library and loads certificates: call it in a thread."""
        import openai

        client = openai.AsyncOpenAI(
            base_url=self.origin + self.path,
            api_key="unused",  # The library insists on one; each request sets its own header.
            default_query=self._query,
            timeout=openai.Timeout(None, connect=10),
            max_retries=0,  # The library would wait between attempts without a word.
        )
        _ = client.chat.completions.with_raw_response  # Imports more on first use.
        return client

    def plain_client(self) -> "AsyncClient":
        """For routes outside OpenAI's API. It blocks as `client` does, but more briefly."""
        from httpx2 import AsyncClient

        login = {"Authorization": self.authorization} if self.authorization else {}
        return AsyncClient(base_url=self.origin, params=self._query, headers=login | self.headers)

    def explain(self, error: Exception, *, mid_reply: bool) -> str:
        """The reason for a failure that the server did not report itself."""
        cause = error.__cause__ or error  # The library says only "Connection error".
        name = type(cause).__name__
        if isinstance(error, TimeoutError):
            return "The model server stopped answering. --timeout sets how long to wait."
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


class ServerError(Exception):
    """An error that the server reported, with an HTTP status or in the middle of a stream."""

    def __init__(
        self, body: object, status: int | None = None, retry_after: float | None = None
    ) -> None:
        self.body, self.status, self.retry_after = body, status, retry_after

    @property
    def may_pass(self) -> bool:
        """Whether the same request is worth sending again."""
        busy = self.status in (408, 409, 429) or (self.status or 0) >= 500
        lasting = self.is_about_images or any(fault.search(str(self.body)) for fault in LASTING)
        return busy and not lasting

    @property
    def is_about_images(self) -> bool:
        """llama.cpp and Ollama say so with a 500, and OpenRouter with a 404."""
        said = str(self.body)
        refused = self.status in (400, 404, 415, 422, 500) and not OVERFLOW.search(said)
        return refused and bool(NO_IMAGES.search(said))

    def as_reply_error(self, server: Server, sent_image: bool) -> ReplyError:
        match self.body:
            case {"code": int(code)} if not self.status:
                status: int | None = code
            case _:
                status = self.status
        everything, kind = str(self.body), ReplyError
        if NO_CREDIT.search(everything) or status == 402:
            reason = "The model account is out of credit."
        elif status == 429 or "rate_limit" in everything:
            reason = "The model server's rate limit was reached. Try again shortly."
        elif OVERFLOW.search(everything):
            kind, reason = Overflow, TOO_LONG
        elif FILTERED.search(everything):
            kind, reason = Refused, "The model server's content filter refused the request."
        elif sent_image and self.is_about_images:
            reason = "The model cannot take this image. Choose one that can, or ask without it."
        elif status == 401:
            return ReplyError("The model server refused the API key. Check OPENAI_API_KEY.")
        elif status == 404:
            reason = "The model was not found. Check --model and --base-url."
        elif status:
            reason = f"The model server reported an error ({status})."
        else:
            reason = "The model server reported an error."
        detail = server.quote(_words(self.body))
        return kind(f"{reason} It said: {detail}" if detail else reason)


def _words(body: object) -> str:
    """The innermost message. Gemini wraps its errors in a list, and OpenRouter its providers'."""
    match body:
        case [inner, *_] | {"metadata": {"raw": inner}} | {"error": dict(inner)} if inner:
            return _words(inner)
        case {"message": str(said)} | {"detail": str(said)} | {"error": str(said)} | str(said):
            with suppress(ValueError):
                if isinstance(nested := json.loads(said), dict | list):
                    return _words(nested)
            return "" if said.startswith("<") else said  # A proxy's HTML.
    return json.dumps(body)


def text_of(fields: dict[str, Any], name: str) -> str:
    text = fields.get(name) or ""
    if not isinstance(text, str):
        raise ValueError(f"its {name} is not text")
    return text


def _hide_query(record: logging.LogRecord) -> bool:
    """The HTTP library logs each address whole, and a query may hold a key."""
    record.msg = re.sub(r"(/completions|/models|/props|/ps)\?\S+", r"\1", record.getMessage())
    record.args = ()
    return True
