"""The pages' Content-Security-Policy. What stands inline in them is allowed by its hash."""

import base64
import hashlib
from functools import lru_cache

from steadychat.server import branding
from steadychat.server.settings import Settings


def policy(settings: Settings, style: str, embedded: bool, script: str = "") -> str:
    styles = [allow(sheet) for sheet in (style, *settings.css)]
    styles += [source for sheet in settings.css for source in branding.imported(sheet)]
    directives = {
        "default-src": "'none'",
        "script-src": f"'self' 'wasm-unsafe-eval' {allow(script)}" if script else "'none'",
        "style-src": " ".join(styles),
        "connect-src": "'self'",
        "font-src": "'self' data: https:" if settings.css else "'self'",
        "img-src": "'self' data: https: http:",  # A message's HTML has no remote <img> until asked.
        "base-uri": "'none'",
        "form-action": "'none'",
        "frame-ancestors": " ".join(["'self'", *settings.frame_origins]) if embedded else "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


@lru_cache(maxsize=32)
def allow(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
