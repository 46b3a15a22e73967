"""The code in the guides runs, and their tables name what exists."""

import inspect
import re
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import expect

import steadychat
from steadychat import Chat
from steadychat.testing import serve
from tests.library.visitor import ask, expect_last, ready

ROOT = Path(__file__).parents[2]
LIBRARY, EXTENSIONS = (
    (ROOT / "docs" / name).read_text("utf-8") for name in ("library.md", "extensions.md")
)


def code(guide):
    return "\n".join(re.findall(r"(?s)```python\n(.*?)```", guide))


def first_column(heading):
    section = LIBRARY.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", section))
    return set(re.findall(r"`([\w.-]+)", cells))


def test_the_library_guides_code_runs(steady_page, steady_serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code(LIBRARY), names)
    with ExitStack() as stack:
        for chat in (value for value in names.values() if isinstance(value, Chat)):
            stack.callback(chat.close)
        steady_page.goto(stack.enter_context(serve(names["app"])) + "/chat")
        expect_last(steady_page, "The build passed.")
        ask(steady_page, "Hello")
        expect_last(steady_page, "You said: Hello")

        steady_page.goto(steady_serve([], respond=names["research"]).url)
        ask(steady_page, "tides")
        expect_last(steady_page, "I found nothing on tides.")


def test_the_library_guide_lists_exactly_what_there_is():
    methods = {f"chat.{name}" for name in vars(Chat) if not name.startswith("_")}
    assert first_column("The public surface") == {*steadychat.__all__, *methods}
    assert first_column("Settings") == set(inspect.signature(Chat).parameters) - {"respond"}
    variables = {name for name in first_column("Your look") if name.startswith("--")}
    theme = (ROOT / "web/styles/base.css").read_text("utf-8").partition("}")[0]
    assert variables == set(re.findall(r"(--[\w-]+):", theme))


def test_the_extension_guides_code_runs(steady_page, steady_serve, tmp_path):
    extension = tmp_path / "extension.py"
    extension.write_text(code(EXTENSIONS), "utf-8")
    steady_page.goto(steady_serve([{"role": "user", "content": "A TODO"}], extension=extension).url)
    note = ready(steady_page).locator(".note")
    expect(note).to_have_text("Has an open task")
    steady_page.get_by_role("button", name="Count words").click()
    expect(note).to_have_text("2 words")
    ask(steady_page, "BEGIN PRIVATE KEY")
    expect(steady_page.locator("#notice")).to_contain_text("so it was not sent")
