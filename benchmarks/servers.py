"""Starts every server: each is a process of its own on a free loopback port."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import workload
from benchmarks.install import CACHE, HERE, installed
from steadychat import Chat
from steadychat.server.live.pace import FRAME_SECONDS
from tests.postgres import free_port

OURS, PYODIDE = "steadychat", "steadychat on Pyodide"
RUNTIMES = {OURS: "micropython", PYODIDE: "pyodide"}
REACT = {
    "React + virtua": "virtua",
    "React + Virtuoso": "virtuoso",
    "TanStack Virtual + Streamdown": "tanstack",
    "use-stick-to-bottom + Streamdown": "stick",
}
RENDERED = "React + virtua, server-rendered"
ONE_LINE = "Limit: one line of HTML"
LAID_OUT = "Limit: all laid out, no script"
APPENDING = "Limit: plain text at our rate"
PATHS = REACT | {
    RENDERED: "virtua-rendered",
    ONE_LINE: "limit/open",
    LAID_OUT: "limit/wheel",
    APPENDING: f"limit/stream?every={FRAME_SECONDS}",
}
FRAMEWORKS = {
    "Gradio": "python {app}",
    "Streamlit": "streamlit run {app} --server.port {port} --server.address 127.0.0.1 "
    "--server.headless true --server.fileWatcherType none --browser.gatherUsageStats false",
    "NiceGUI": "python {app}",
    "Panel": "python {app}",
    "Chainlit": "chainlit run {app} --headless --host 127.0.0.1 --port {port}",
}
PEER_SETTINGS = {"GRADIO_ANALYTICS_ENABLED": "False", "MARKDOWN_CONTENT_CACHE_SIZE": "10000"}
START_SECONDS = 120


@dataclass
class Server:
    address: str
    process: psutil.Process

    def cpu(self) -> float:
        """Seconds so far, on all its threads."""
        return sum(self.process.cpu_times()[:2])


@contextmanager
def _serve(name, command, cwd, **env):
    port, log = free_port(), CACHE / f"{name}.log"
    command = [str(word).replace("{port}", str(port)) for word in command]
    path = os.pathsep.join([str(HERE.parent), str(HERE.parent / "src")])
    env = {**os.environ, "PORT": str(port), "PYTHONPATH": path, **env}
    with log.open("w") as output:
        process = psutil.Popen(command, cwd=cwd, env=env, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{name} did not start; see {log}")
            time.sleep(0.05)
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def product(db, **settings):
    command = [sys.executable, "-m", "benchmarks.product_app"]
    return _serve(OURS, command, CACHE, SETTINGS=json.dumps({"db": str(db), **settings}))


def framework(name):
    folder = installed(name.lower())
    program, *words = FRAMEWORKS[name].split()
    app = str(HERE / "peers" / f"{name.lower()}_app.py")
    command = [folder / "bin" / program, *(word.replace("{app}", app) for word in words)]
    return _serve(name, command, folder, **PEER_SETTINGS)


@contextmanager
def scratch_db():
    with TemporaryDirectory(prefix="steadychat-bench-") as folder:
        yield Path(folder, "chat.db")


def seed(db, *conversations) -> list[str]:
    """Stores the conversations, and gives their ids."""
    with closing(Chat(lambda turn: (), db)) as chat:
        return [chat.create("Benchmark", messages).id for messages in conversations]


@contextmanager
def pages(names, copies=1):
    """For each name, the addresses of `copies` untouched copies of the reference conversation."""
    with ExitStack() as stack:
        addresses = {}
        for name in RUNTIMES.keys() & names:
            db = stack.enter_context(scratch_db())
            ids = seed(db, *[workload.conversation()] * copies)
            server = stack.enter_context(product(db, runtime=RUNTIMES[name]))
            addresses[name] = [f"{server.address}/c/{session}" for session in ids]
        if peers := PATHS.keys() & names:
            command = [sys.executable, "-m", "benchmarks.peers.react_app"]
            server = stack.enter_context(_serve("react", command, installed("react")))
            addresses |= {name: [f"{server.address}/{PATHS[name]}"] * copies for name in peers}
        yield addresses
