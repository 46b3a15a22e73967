"""The real `steadychat serve`, in processes of its own, with a model that the test steps."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

import httpx
import psutil
import pytest

from tests.replies.mock_model import DONE, Answer, MockModel, delta
from tests.server.clients import Api, eventually

STEADYCHAT = Path(sys.executable).with_name("steadychat")
OURS = ("OPENAI_", "STEADYCHAT_")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith(OURS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("STEADYCHAT_SERVE", "")  # So that what `serve` leaves there is undone.


class Server:
    def __init__(self, stack, flags, program=(STEADYCHAT,)):
        command = [*program, "serve", "--port=0", *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.process = stack.enter_context(psutil.Popen(command, **pipes))
        self.stack, self.printed = stack, ""
        stack.callback(self.kill)
        while "Open http" not in self.printed:
            self.printed += (line := self.process.stdout.readline())
            assert line, self.printed
        self.url = httpx.URL(self.printed.split()[-1])
        self.address = f"http://127.0.0.1:{self.url.port}"

    def api(self, headers=None, **options):
        return self.stack.enter_context(Api(self.address, headers, **options))

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            for process in [self.process, *self.process.children()]:
                process.kill()
        self.process.wait()

    def output(self):
        self.process.wait()
        return self.printed + self.process.stdout.read()

    def workers(self):
        alive = []
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):  # A killed one is listed until it is reaped.
                if "spawn_main" in " ".join(child.cmdline()):
                    alive.append(child)
        return alive

    @contextmanager
    def only(self, worker):
        """The workers share one listening socket, so pausing the rest chooses who accepts."""
        with ExitStack() as paused:
            for other in set(self.workers()) - {worker}:
                other.suspend()
                paused.callback(other.resume)
            yield

    def connect_to(self, worker):
        """A client whose one kept-alive connection ends at this worker."""
        api = self.api()

        def connected():
            # Briefly, since a worker that is starting may need a lock that a paused one holds.
            with self.only(worker), suppress(httpx.TimeoutException):
                return api.get(f"{self.address}/health", timeout=0.5).is_success

        eventually(connected)
        return api


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda *flags, **options: Server(stack, flags, **options)


class Script:
    """One answer of the model, which says what it is told when it is told."""

    def __init__(self):
        self.steps = SimpleQueue()

    def say(self, text):
        self.steps.put(delta(text))

    def finish(self):
        for step in (delta(finish="stop"), DONE, None):
            self.steps.put(step)


class Model(MockModel):
    @property
    def flags(self):
        return "--base-url", self.url, "--model=m"

    def ask(self, api, session):
        script, asked = Script(), len(self.requests)
        self.cleanup.callback(script.finish)
        self.answers = [Answer(iter(script.steps.get, None))]
        api.say(session)
        eventually(lambda: len(self.requests) > asked)
        return script


@pytest.fixture
def model():
    with Model() as model, ExitStack() as model.cleanup:
        yield model
