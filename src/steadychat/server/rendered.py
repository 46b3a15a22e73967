"""The HTML of texts that were rendered lately. A new renderer means a new process."""

import hashlib
import threading

from cachetools import LRUCache

from steadychat.model import Role
from steadychat.render import question_to_html, to_html

CACHED_CHARACTERS = 64_000_000


class Rendered:
    def __init__(self) -> None:
        self._cache: LRUCache[tuple[Role, bytes], str] = LRUCache(
            CACHED_CHARACTERS, getsizeof=lambda html: len(html) + 200
        )
        self._lock = threading.Lock()

    def html(self, text: str, role: Role = "assistant") -> str:
        key = role, hashlib.sha256(text.encode(errors="surrogatepass")).digest()
        with self._lock:
            html = self._cache.get(key)
        if html is None:
            html = question_to_html(text) if role == "user" else to_html(text)
            if len(html) < CACHED_CHARACTERS // 2:
                with self._lock:
                    self._cache[key] = html
        return html
