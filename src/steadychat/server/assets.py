"""What the page loads besides its HTML: the runtimes, our Python and the team's wheels.

Every address holds a hash of what it serves, so browsers may keep it for ever.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

import minify_html
from markupsafe import Markup as Safe
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from steadychat.server import branding, packages, page_python
from steadychat.server.landing import BUBBLE_PIXELS
from steadychat.server.settings import Settings
from steadychat.server.web import WEB

FOR_EVER = {"cache-control": "private, max-age=31536000, immutable", "vary": "accept-encoding"}
# Python's own table lacks some of these, and Windows' registry gets others wrong.
TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
    ".json": "application/json",
    ".woff2": "font/woff2",
    **branding.IMAGE_TYPES,
}
ENCODINGS = {"br": ".br", "gzip": ".gz"}
UNUSED_PLUGINS = [
    "codemirror",
    "deprecations-manager",
    "donkey",
    "error",
    "py-editor",
    "py-game",
    "py-terminal",
]
BROWSER = "steadychat.browser."


class Assets:
    """An ASGI app. It serves only what is in its tables, so no path is taken from a request."""

    def __init__(self, settings: Settings) -> None:
        [runtimes] = (WEB / "runtimes" / "fetched").glob("[0-9a-f]*")  # Named by a hash.
        folders = ("pyscript", settings.runtime, "fonts")
        paths = [path for folder in folders for path in runtimes.glob(f"{folder}/*")]
        self._files = {path.relative_to(runtimes.parent).as_posix(): path for path in paths}
        wheels = packages.gather(settings.packages)
        self._files |= {f"{_hash(wheel.read_bytes())}/{wheel.name}": wheel for wheel in wheels}

        self.logo = settings.logo
        if isinstance(logo := settings.logo, Path):
            name = f"{_hash(logo.read_bytes())}/logo{logo.suffix.lower()}"
            self._files[name], self.logo = logo, _address(name)

        extension = settings.extension
        self._extension = Path(extension).read_text("utf-8-sig") if extension else None
        self._bundles: dict[str, tuple[str, str]] = {}
        """By address: a module, and the strings of one language as JSON."""
        self.python: dict[str, str] = {}
        """For each language, the folder that the page's Python is fetched from."""
        source = "".join(page_python.sources().values())
        named = set(re.findall(r"""["'](\w+)(?=["'])""", source))  # Only these strings are sent.
        for language, wording in settings.wording.items():
            strings = json.dumps(
                {n: text for n, text in wording.strings.items() if n in named}, ensure_ascii=False
            )
            folder = _hash(f"{source}{strings}{self._extension}".encode())
            self.python[language] = _address(f"{folder}/")
            for module in page_python.sources():
                self._bundles[f"{folder}/{module.removeprefix(BROWSER)}.json"] = module, strings

        self.style = _style(settings.theme, fonts=_address(f"{runtimes.name}/fonts/"))
        self.script = Safe(_minified("script", (WEB / "bridge.js").read_text("utf-8")))
        """These two go into the page's HTML, so that its first paint waits for no request."""
        self.pyscript = _address(f"{runtimes.name}/pyscript/core.js")
        self.modules = self._addresses(".js", ".mjs")
        self.binaries = self._addresses(".wasm")
        self.wheels = self._addresses(".whl") if wheels else []
        """micropip's comes first."""
        self.pyscript_config = {
            "interpreter": _address(f"{runtimes.name}/{settings.runtime}/{settings.runtime}.mjs"),
            "plugins": [f"!{name}" for name in UNUSED_PLUGINS],
            "packages_cache": "never",
        }

    def _addresses(self, *suffixes: str) -> list[str]:
        return [_address(name) for name in self._files if name.endswith(suffixes)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = scope["path_params"]["name"]
        kind = TYPES.get(Path(name).suffix, "application/octet-stream")
        accepted = Headers(scope=scope).get("accept-encoding", "")
        if name in self._bundles:
            # Not in a thread: on Python 3.11, parsing there can break an import on the event loop.
            content = _bundle(*self._bundles[name], self._extension)
            response = Response(content, 200, FOR_EVER, kind)
        elif name in self._files:
            ready = (e for e in ENCODINGS if e in accepted and name + ENCODINGS[e] in self._files)
            encoding = next(ready, "")
            headers = {**FOR_EVER, "content-encoding": encoding} if encoding else FOR_EVER
            path = self._files[name + ENCODINGS.get(encoding, "")]
            response = FileResponse(path, 200, headers, kind)
        else:
            raise HTTPException(404)
        await response(scope, receive, send)


def _style(theme: Mapping[str, str], fonts: str) -> Safe:
    sheets = sorted((WEB / "styles").glob("*.css"))
    css = "".join(sheet.read_text("utf-8") for sheet in sheets)
    css = _minified("style", css.replace('url("fonts/', f'url("{fonts}'))
    variables = {"--least-bubble": f"{BUBBLE_PIXELS}px", **theme}
    declared = "".join(f"{name}:{value};" for name, value in variables.items())
    return Safe(css + f":root{{{declared}}}")


@lru_cache(maxsize=256)
def _bundle(module: str, strings: str, extension: str | None) -> bytes:
    """What the page starts with, or what another module needs beyond that."""
    first = ["boot"] if extension is None else ["boot", "extension.hooks"]
    boot = page_python.bundle(BROWSER + name for name in first)
    if module != BROWSER + "boot":
        files = {p: text for p, text in page_python.bundle([module]).items() if p not in boot}
    else:
        files = boot | {"steadychat/strings.json": strings}
        files |= {} if extension is None else {"page_extension.py": extension}
    return json.dumps(files).encode()


@cache
def _minified(tag: str, source: str) -> str:
    element = minify_html.minify(f"<{tag}>{source}</{tag}>", minify_css=True, minify_js=True)
    return element.removeprefix(f"<{tag}>").removesuffix(f"</{tag}>")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _address(name: str) -> str:
    """Relative to a page, so it holds under any prefix and behind any proxy."""
    return f"../static/{name}"
