"""Steps, approvals, sources and files in a bubble."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from steadychat import File, Source, ToolCall, ToolResult
from steadychat.testing import Gate
from tests.e2e.tab import PARAGRAPH, Tab, rounds


@pytest.fixture
def tab(new_tab):
    tab = new_tab(rounds(3, PARAGRAPH)).open()
    tab.send("Go on.")
    return tab


def step(tab, call_id):
    return tab.page.locator(f'[data-tool-call="{call_id}"]')


def test_parts_stream_in_order_and_come_back_the_same_after_a_reload(tab):
    tab.say("Let me search.")
    tab.responder.send(ToolCall("a", "search", {"q": "<b>tides</b>"}))
    expect(step(tab, "a")).to_have_attribute("data-state", "running")
    tab.responder.send(ToolResult("a", "Two a day"), Source("https://example.com/t", "Tides"))
    tab.responder.send(Source("javascript:alert(1)", "Trap"))
    tab.say("Found it [1] [2] [3].")
    tab.finish()
    for _ in range(2):
        bubble = tab.bubbles.last
        expect(bubble.locator("> .prose, > .steps")).to_contain_text(["Let me", "search", "Found"])
        expect(step(tab, "a").locator("summary")).to_contain_text(re.compile(r"search done · \d"))
        expect(bubble.locator(".sources > li")).to_have_count(2)
        expect(bubble.locator(":is(.prose, .sources) a[href]")).to_have_text(["[1]", "Tides"])
        expect(bubble.get_by_text("<b>tides</b>")).to_be_hidden()
        step(tab, "a").locator("summary").click()
        expect(bubble.get_by_text("<b>tides</b>")).to_be_visible()
        tab.page.reload()


def test_a_run_of_steps_is_one_line_and_a_large_output_loads_when_it_is_opened(tab):
    for name in "abc":
        tab.responder.send(ToolCall(name, "read", name), ToolResult(name, "x " * 50_000 + "END"))
    tab.say("Done.")
    tab.finish()
    tab.page.reload()
    assert len(tab.ready().bubbles.last.inner_html()) < 6000
    expect(step(tab, "b")).to_be_hidden()
    tab.page.get_by_text("3 steps").click()
    step(tab, "b").locator("summary").click()
    expect(step(tab, "b")).to_contain_text("x END")


def test_a_step_that_ends_or_opens_above_the_reader_moves_nothing(tab):
    tab.responder.send(ToolCall("a", "slow", {}))
    step(tab, "a").locator("summary").click()
    tab.say(PARAGRAPH * 20 + "So far.")
    with tab.watch() as view:
        view.reader.wheel(-300)
        tab.responder.send(ToolResult("a", "line\n" * 30), ToolCall("b", "next", {}))
        expect(step(tab, "a")).to_have_attribute("data-state", "done")
        step(tab, "a").evaluate("fold => fold.open = false")
        view.next_frames(2)
        tab.finish()


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_an_approval_shows_all_of_its_input_and_counts_once(tab):
    command = "ls " + "-l " * 2000 + "\ufe00\u202e; rm -rf ~"
    tab.responder.send(ToolCall("a", "look", {}), ToolResult("a", 1))
    tab.responder.send(ToolCall("b", "shell", command, needs_approval=True))
    tab.responder.finish()
    other = Tab(tab.page.context.new_page(), tab.served).open()
    expect(step(other, "b").get_by_text("\\ufe00\\u202e; rm -rf ~")).to_be_visible()
    with Gate(other.page, "**/approvals") as answers:
        other.action("approve").dblclick()
        answers.wait()
        assert tab.responder.wait().approvals == {"b": True}
        expect(step(tab, "b")).to_have_attribute("data-state", "running")
        assert len(answers.held) == 1
    tab.responder.send(ToolResult("b", "gone"))
    tab.say("Done.")
    tab.finish()
    expect(other.bubbles.last.locator("[data-state=done]")).to_have_count(2)


def test_an_images_box_is_reserved_before_it_loads_and_other_files_are_downloads(tab):
    picture = io.BytesIO()
    Image.new("RGB", (1400, 700)).save(picture, "PNG")
    with Gate(tab.page, "**/files/*"):
        tab.responder.send(File("chart.png", picture.getvalue()), File("a.csv", b"1,2"))
        image = tab.streaming.get_by_alt_text("chart.png")
        reserved = image.bounding_box()
    expect(image).to_have_js_property("naturalWidth", 1400)
    assert reserved["height"] == image.bounding_box()["height"] == reserved["width"] / 2
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="a.csv").click()
    assert download.value.path().read_bytes() == b"1,2"


def test_a_continued_reply_goes_on_in_its_own_bubble_without_a_move(tab):
    tab.say(PARAGRAPH * 20 + "Half")
    tab.action("stop").click()
    expect(tab.streaming).to_have_count(0)
    with tab.watch() as view:
        view.reader.wheel(-5)
        tab.action("continue").click()
        expect(tab.streaming).to_be_visible()
        tab.responder.wait()
        tab.say(" and the rest.")
        tab.finish()
    expect(tab.bubbles.last).to_contain_text("Half and the rest.")
    assert tab.ids() == [message.id for message in tab.stored()]


def test_a_fold_that_is_opened_at_the_bottom_stays_under_the_pointer(tab):
    tab.responder.send(ToolCall("a", "read", {}), ToolResult("a", "line\n" * 70))
    tab.say("Done.")
    tab.finish()
    with tab.watch():
        step(tab, "a").locator("summary").click()
    tab.expect_flags(live=True, following=False)
