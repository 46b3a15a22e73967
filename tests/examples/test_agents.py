"""The agent examples, with a test model in place of the real one."""

import re
from contextlib import closing
from pathlib import Path
from runpy import run_module

import pytest
from playwright.sync_api import expect
from pydantic_ai.models.test import TestModel

from steadychat.testing import serve
from tests.examples.sites import ROOT
from tests.library.visitor import ask, ready


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setattr("pydantic_ai.models.ALLOW_MODEL_REQUESTS", False)


def load(name):
    names = run_module(f"examples.{name}")
    names["agent"].model = TestModel()
    return closing(names["chat"])


def test_the_research_agent_publishes_after_an_approval_that_outlasts_a_restart(steady_page):
    with load("research_agent") as chat, serve(chat) as address:
        steady_page.goto(address)
        ask(steady_page, "Publish it")
        steady_page.locator("[data-action=approve]").wait_for()
        path = steady_page.url.removeprefix(address)
    with load("research_agent") as chat, serve(chat) as address:
        steady_page.goto(address + path)
        ready(steady_page).locator("[data-action=approve]").click()
        expect(steady_page.locator("[data-message-id]").last).to_contain_text("Published a")


def test_an_mcp_tool_that_writes_runs_only_once_approved(steady_page):
    with load("mcp_agent") as chat, serve(chat) as address:
        steady_page.goto(address)
        ask(steady_page, "Note this")
        expect(steady_page.locator("[data-state=needs_approval]")).to_contain_text("add_note")
        assert not Path("notes.txt").exists()
        steady_page.locator("[data-action=approve]").click()
        expect(
            steady_page.locator("[data-message-id] [data-tool-call][data-state=done]")
        ).to_have_count(2)
        assert Path("notes.txt").read_text() == "a\n"


def test_the_frameworks_guides_code_runs():
    guide, names = (ROOT / "docs/frameworks.md").read_text("utf-8"), {}
    for code in re.findall(r"(?s)```python\n(.*?)```", guide):
        exec(code, names)
        if chat := names.pop("chat", None):
            chat.close()
    assert {"from_pydantic_ai", "from_langgraph", "from_ag_ui"} <= names.keys()
