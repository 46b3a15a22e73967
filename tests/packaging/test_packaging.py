"""Each way to install works in a new environment outside the checkout, without Node."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.library.visitor import ask, ready, running

pytestmark = pytest.mark.timeout(900)
ROOT = Path(__file__).parents[2]
# Python runs this at start-up. Whatever the server is asked, it can then reach no one.
NO_NETWORK = """
import os, sys

def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen"):
        print(event, arguments, flush=True)
        os._exit(1)

sys.addaudithook(forbid)
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def without_node(tmp_path_factory):
    """An environment whose PATH has only what pip itself calls."""
    programs = tmp_path_factory.mktemp("bin")
    for name in ("git", "sh", "uname"):
        (programs / name).symlink_to(shutil.which(name))
    return {**os.environ, "PATH": str(programs), "PYTHONPATH": ""}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work in the checkout, committed or not, without what has been built there."""
    copy = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=test"]):
        run(*git, *command)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, without_node, tmp_path_factory):
    """`build` makes the sdist first, and the wheel from that."""
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", dist, repository, env=without_node)
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, repository, without_node, tmp_path_factory):
    """The `steadychat` command of a new installation."""
    venv = tmp_path_factory.mktemp("venv")
    from_git = request.param == "git"
    source = f"git+{repository.as_uri()}" if from_git else request.getfixturevalue("wheel")
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--no-compile", source, env=without_node, cwd=venv)
    return venv / "bin/steadychat"


def test_the_wheel_carries_types_and_licences_and_the_sdist_no_runtime(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert "steadychat/py.typed" in archive.namelist()
        [licences] = [archive.read(n) for n in archive.namelist() if n.endswith("/LICENSES.txt")]
    for words in (b"@pyscript/core", b"Apache License", b"@micropython/", b"pyodide", b"MPL-2.0"):
        assert words in licences
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as sdist:
        assert [name for name in sdist.getnames() if name.endswith(".wasm")] == []


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_an_installation_serves_the_demo_with_no_network(
    command, runtime, without_node, steady_page, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    environment, requests = {**without_node, "PYTHONPATH": str(tmp_path)}, []
    steady_page.on("request", lambda request: requests.append(request.url))
    flags = ["--demo", "--db=demo.db", "--port=0", f"--runtime={runtime}"]
    with running(command, "serve", *flags, env=environment, cwd=tmp_path) as url:
        steady_page.goto(url)
        expect(ready(steady_page).locator(f'[data-ready="{runtime}"]')).to_be_visible()
        ask(steady_page, "Go on.")
        expect(steady_page.get_by_label("Answer 1001")).to_be_visible(timeout=90_000)
    assert {request.split("/")[2] for request in requests} == {url.split("/")[2]}
