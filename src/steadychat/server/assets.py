"""What the page loads besides its HTML: the runtimes, our Python and the team's wheels.

Every address holds a hash of what it serves, so browsers may keep it for ever.
"""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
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
        [runtimes] = (WEB / "runtimes" / "fetched").iterdir()
        folders = ("pyscript", settings.runtime, "fonts")
        paths = [path for folder in folders for path in runtimes.glob(f"{folder}/*")]
        self._files = {path.relative_to(runtimes.parent).as_posix(): path for path in paths}
        wheels = packages.gather(settings.packages)
        self._files |= {f"{_hash(wheel.read_bytes())}/{wheel.name}": wheel for wheel in wheels}

        self.logo = settings.logo
        if isinstance(logo := settings.logo, Path):
            name = f"{_hash(logo.read_bytes())}/logo{logo.suffix.lower()}"
            self._files[name], self.logo = logo, _address(name)

        self._bundles: dict[str, bytes] = {}
        self.python: dict[str, str] = {}
        """For each language, the folder that the page's Python is fetched from."""
        for language, bundles in _bundles(settings):
            folder = _hash(b"".join(bundles.values()))
            self._bundles |= {f"{folder}/{name}.json": bundle for name, bundle in bundles.items()}
            self.python[language] = _address(f"{folder}/")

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
        bundle = self._bundles.get(name)
        if not (bundle or name in self._files):
            raise HTTPException(404)
        kind = TYPES.get(Path(name).suffix, "application/octet-stream")
        zipped = "gzip" in Headers(scope=scope).get("accept-encoding", "")
        zipped = zipped and bool(bundle or f"{name}.gz" in self._files)
        headers = {**FOR_EVER, "content-encoding": "gzip"} if zipped else FOR_EVER
        if bundle:
            response = Response(_gzipped(bundle) if zipped else bundle, 200, headers, kind)
        else:
            path = self._files[f"{name}.gz" if zipped else name]
            response = FileResponse(path, 200, headers, kind)
        await response(scope, receive, send)


def _style(theme: Mapping[str, str], fonts: str) -> Safe:
    sheets = sorted((WEB / "styles").glob("*.css"))
    css = "".join(sheet.read_text("utf-8") for sheet in sheets)
    css = _minified("style", css.replace('url("fonts/', f'url("{fonts}'))
    variables = {"--least-bubble": f"{BUBBLE_PIXELS}px", **theme}
    declared = "".join(f"{name}:{value};" for name, value in variables.items())
    return Safe(css + f":root{{{declared}}}")


def _bundles(settings: Settings) -> Iterator[tuple[str, dict[str, bytes]]]:
    """In each language: what the page starts with, and what each other module needs beyond it."""
    first = ["boot", "extension.hooks"] if settings.extension else ["boot"]
    boot = page_python.bundle(BROWSER + name for name in first)
    bundles = {
        module.removeprefix(BROWSER): {
            path: text for path, text in page_python.bundle([module]).items() if path not in boot
        }
        for module in page_python.modules()
    }
    # The page's Python is sent only the strings that it names.
    source = "".join(text for files in (boot, *bundles.values()) for text in files.values())
    named = set(re.findall(r"""["'](\w+)(?=["'])""", source))
    if settings.extension:
        boot["page_extension.py"] = Path(settings.extension).read_text("utf-8-sig")
    encoded = {name: json.dumps(files).encode() for name, files in bundles.items()}
    for language, wording in settings.wording.items():
        strings = {name: text for name, text in wording.strings.items() if name in named}
        boot["steadychat/strings.json"] = json.dumps(strings, ensure_ascii=False)
        yield language, {**encoded, "boot": json.dumps(boot).encode()}


@cache
def _minified(tag: str, source: str) -> str:
    element = minify_html.minify(f"<{tag}>{source}</{tag}>", minify_css=True, minify_js=True)
    return element.removeprefix(f"<{tag}>").removesuffix(f"</{tag}>")


@cache
def _gzipped(content: bytes) -> bytes:
    return gzip.compress(content)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _address(name: str) -> str:
    """Relative to a page, so it holds under any prefix and behind any proxy."""
    return f"../static/{name}"
