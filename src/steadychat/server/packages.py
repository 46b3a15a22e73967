"""Finds the pure-Python wheels that a page extension needs, so that we can serve them."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from steadychat.model import ChatError

FOR_PYODIDE = ["--only-binary=:all:", "--platform=any", "--python-version=3.14"]


def gather(packages: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """The wheels of these names or files and of all they depend on. pip runs once for each set."""
    if not packages:
        return []
    wanted, digest = [os.fspath(package) for package in packages], hashlib.sha256()
    local = [Path(name) for name in wanted if name.endswith(".whl")]
    for wheel in local:
        if not wheel.is_file():
            raise ChatError(f"There is no wheel at {wheel}.")
        digest.update(wheel.read_bytes())
    digest.update("\n".join(wanted).encode())
    usual = platformdirs.user_cache_path("steadychat", appauthor=False)
    cache = Path(os.environ.get("STEADYCHAT_CACHE") or usual)
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / f"wheels-{digest.hexdigest()[:16]}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _download(wanted, Path(scratch, "wheels"))
            with suppress(OSError):  # Another worker was quicker.
                Path(scratch, "wheels").rename(folder)
    return sorted(folder.iterdir())


def _download(wanted: list[str], folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", *FOR_PYODIDE, f"--dest={folder}"]
    result = subprocess.run([*pip, "--", *wanted], capture_output=True, text=True)
    if result.returncode:
        cause = result.stderr.strip().splitlines()[-1].removeprefix("ERROR: ")
        raise ChatError(f"The page can use only pure-Python wheels, and pip says: {cause}")
