"""Drafts, search, import and the model's context, from the page."""

import json
import re

import pytest
from playwright.sync_api import expect

from steadychat.testing import Gate
from tests.e2e.tab import PARAGRAPH, rounds

BOTH = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])


def test_each_conversation_keeps_its_draft_and_back_returns(new_tab):
    tab = new_tab(rounds(2))
    tab.served.chat.create("Other", rounds(1, "Elsewhere"))
    tab.open().composer.fill("Half a thought")
    tab.page.get_by_role("link", name="Other").click()
    expect(tab.bubbles.last).to_have_text("Elsewhere")
    expect(tab.ready().composer).to_have_value("")
    tab.page.go_back()
    expect(tab.ready().composer).to_have_value("Half a thought")


@BOTH
def test_a_search_hit_opens_at_its_match_deep_in_a_long_reply(new_tab):
    deep = PARAGRAPH * 100 + "Un **Crème** brûlée au 北京.\n\n" + PARAGRAPH * 30
    tab = new_tab([*rounds(3), {"role": "assistant", "content": deep}, *rounds(30)]).open()
    tab.served.chat.create("Other", rounds(1, "creme caramel"))
    hits = tab.page.locator("#search a")
    tab.page.keyboard.press("Control+k")
    tab.page.keyboard.type("creme")
    expect(hits).to_have_count(1)
    tab.page.get_by_label("All conversations").check()
    expect(hits).to_have_count(2)
    tab.page.get_by_role("searchbox").fill("CREME brulee")
    expect(hits).to_have_count(1)
    tab.page.keyboard.press("ArrowDown")
    tab.page.keyboard.press("Enter")
    marks = tab.page.locator("article mark")
    expect(marks).to_have_text(["Crème", " brûlée"])
    tab.ready()
    expect(marks.first).to_be_in_viewport()


def test_a_late_search_answer_does_not_replace_a_newer_one(new_tab):
    tab = new_tab(rounds(3)).open()
    tab.action("open-search").click()
    with Gate(tab.page, "**/search?*") as answers:
        for count, text in enumerate(("Q1", "Q2"), 1):
            tab.page.get_by_role("searchbox").fill(text)
            answers.wait(count)
        answers.release(1)
        expect(tab.page.locator("#search mark")).to_have_text("Q2")
    with tab.watch() as view:
        view.next_frames(10)
    expect(tab.page.locator("#search mark")).to_have_text("Q2")


@BOTH
def test_import_reports_what_it_read_and_what_it_could_not(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.action("open-import").click()
    good = json.dumps([{"role": "system", "content": "x"}, {"role": "user", "content": "Imported"}])
    files = {"broken.json": b'[{"role": ', "good.json": good.encode()}
    tab.page.locator("#import input").set_input_files(
        [{"name": name, "mimeType": "application/json", "buffer": b} for name, b in files.items()]
    )
    expect(tab.page.locator("#import [role=status]")).to_contain_text("New messages: 1")
    expect(tab.page.locator("#import [role=alert]")).to_contain_text("broken.json")
    expect(tab.page.locator("#conversations a").first).to_have_text("Imported")
    tab.page.get_by_role("link", name="Open", exact=True).click()
    expect(tab.bubbles).to_have_text(["Imported"])


@BOTH
def test_the_reader_sees_the_context_and_catches_the_summary_up(new_tab):
    calls = []

    def summarise(turn):
        calls.append(turn)
        yield f"Summary <{len(calls)}>"

    tab = new_tab(rounds(30, PARAGRAPH), summarise=summarise, context_tokens=600).open()
    tab.action("open-context").click()
    dialog = tab.page.locator("#context")
    expect(dialog).to_contain_text("neither summarised nor sent")
    promised = int(re.search(r"needed: (\d+)", dialog.inner_text())[1])
    with Gate(tab.page, "**/advance?*") as steps:
        tab.action("catch-up").click()
        steps.wait()
        tab.page.get_by_role("button", name="Pause").click()
    expect(dialog).to_contain_text(f"needed: {promised - 1}")
    tab.action("catch-up").click()
    expect(tab.action("catch-up")).to_be_hidden()
    expect(dialog.get_by_role("textbox", name="Summary")).to_have_value(
        re.compile(r"Summary <\d+>")
    )
    expect(dialog).not_to_contain_text("neither summarised nor sent")
    assert len(calls) == promised


def test_without_a_summariser_the_page_says_so(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.action("open-context").click()
    expect(tab.page.locator("#context")).to_contain_text("No summary is kept")
