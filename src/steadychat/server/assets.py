"""What the page loads besides its HTML: the runtimes, our Python and the team's wheels.

Every address holds a hash of what it serves, so browsers may keep it for ever.
"""

import gzip
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import rcssmin
import rjsmin
from markupsafe import Markup as Safe
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from steadychat.server import packages
from steadychat.server.settings import Settings
from steadychat.server.web import PACKAGE, WEB

FOR_EVER = {"cache-control": "private, max-age=31536000, immutable", "vary": "accept-encoding"}
# Python's own table lacks some of these, and Windows' registry gets others wrong.
TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
    ".json": "application/json",
    ".woff2": "font/woff2",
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


class Assets:
    """An ASGI app. It serves only what is in its table, so no path is ever taken from a request."""

    def __init__(self, settings: Settings) -> None:
        [runtimes] = (WEB / "runtimes" / "fetched").iterdir()
        folders = ("pyscript", settings.runtime, "fonts")
        paths = [path for folder in folders for path in runtimes.glob(f"{folder}/*")]
        self._files = {path.relative_to(runtimes.parent).as_posix(): path for path in paths}
        wheels = packages.gather(settings.packages)
        self._files |= {f"{_hash(wheel.read_bytes())}/{wheel.name}": wheel for wheel in wheels}

        self._source = _python_source(settings)
        self._source_gz = gzip.compress(self._source)
        self._source_name = f"{_hash(self._source)}/python.json"

        self.style = _style(settings.theme, fonts=_address(f"{runtimes.name}/fonts/"))
        self.script = Safe(rjsmin.jsmin((WEB / "bridge.js").read_text("utf-8")))
        """These two go into the page's HTML, so that its first paint waits for no request."""
        self.source = _address(self._source_name)
        self.pyscript = _address(f"{runtimes.name}/pyscript/core.js")
        self.modules = self._addresses(".js", ".mjs")
        self.binaries = [*self._addresses(".wasm"), self.source]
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
        if not (name == self._source_name or name in self._files):
            raise HTTPException(404)
        kind = TYPES.get(Path(name).suffix, "application/octet-stream")
        zipped = "gzip" in Headers(scope=scope).get("accept-encoding", "")
        zipped = zipped and (name == self._source_name or f"{name}.gz" in self._files)
        headers = {**FOR_EVER, "content-encoding": "gzip"} if zipped else FOR_EVER
        if name == self._source_name:
            response = Response(self._source_gz if zipped else self._source, 200, headers, kind)
        else:
            response = FileResponse(
                self._files[f"{name}.gz" if zipped else name], 200, headers, kind
            )
        await response(scope, receive, send)


def _style(theme: Mapping[str, str], fonts: str) -> Safe:
    sheets = sorted((WEB / "styles").glob("*.css"))
    css = "".join(sheet.read_text("utf-8") for sheet in sheets)
    variables = "".join(f"{name}:{value};" for name, value in theme.items())
    return Safe(
        rcssmin.cssmin(css).replace('url("fonts/', f'url("{fonts}') + f":root{{{variables}}}"
    )


def _python_source(settings: Settings) -> bytes:
    """The page's Python as one document of paths and their text, so that it takes one request."""
    paths = sorted([*PACKAGE.glob("core/*.py"), *PACKAGE.glob("browser/*.py")])
    files = {path.relative_to(PACKAGE.parent).as_posix(): path.read_text("utf-8") for path in paths}
    files["steadychat/__init__.py"] = ""
    files["steadychat/strings.json"] = json.dumps(settings.wording, ensure_ascii=False)
    if settings.extension:
        files["page_extension.py"] = Path(settings.extension).read_text("utf-8-sig")
    return json.dumps(files).encode()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _address(name: str) -> str:
    """Relative to a page, so it holds under any prefix and behind any proxy."""
    return f"../static/{name}"
