"""What a visitor does with a page that someone else is serving."""

import re
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


def ready(page):
    page.locator("[data-ready]").wait_for(timeout=90_000)
    return page


def ask(page, question):
    ready(page).locator("[data-composer]").fill(question)
    page.locator("[data-composer]").press("Enter")


def expect_last(page, text):
    expect(page.locator("[data-message-id] > .prose").last).to_have_text(text)


@contextmanager
def running(*command, **options):
    """Runs a server's command, and gives the first address that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes, **options) as server:
        try:
            printed = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\S+", printed)):
                line = server.stdout.readline()
                assert line, f"The server ended, after printing:\n{printed}"
                printed += line
            yield address[0]
        finally:
            server.terminate()
            print(server.communicate()[0])
