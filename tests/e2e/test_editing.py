"""Edit and resend: what is cut is set aside, and everything else follows."""

import pytest
from playwright.sync_api import expect

from steadychat.testing import Gate
from tests.e2e.tab import PARAGRAPH, rounds


@pytest.fixture
def tab(new_tab):
    return new_tab(rounds(40, "A{} " + PARAGRAPH * 3)).open()


def edit(tab, number, text):
    tab.action("edit", tab.go_to(number)).click()
    editor = tab.page.locator("[data-editor]")
    expect(editor).to_have_value(f"Q{number}")
    editor.fill(text)
    return editor


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_an_old_question_is_resent_after_a_warning_and_undo_swaps_it_back(tab):
    original = tab.stored()
    editor = edit(tab, 5, "Another way")
    expect(tab.page.locator(".editor")).to_contain_text("sets aside 72 messages")
    editor.press("Enter")
    expect(tab.streaming).to_be_in_viewport()
    assert [m["content"] for m in tab.responder.wait().messages[::2]] == [
        "Q1",
        "Q2",
        "Q3",
        "Q4",
        "Another way",
    ]
    expect(tab.turns).to_have_text(["1 Q1", "2 Q2", "3 Q3", "4 Q4", "5 Another way"])
    tab.say("Quite.")
    tab.action("undo").click()
    expect(tab.bubble(original[8])).to_contain_text("1 of 2")
    expect(tab.streaming).to_have_count(0)
    assert [m.id for m in tab.stored()] == [m.id for m in original]
    tab.page.get_by_label("Next version").click()
    expect(tab.bubbles.last).to_contain_text("Quite.")
    tab.assert_contiguous()


def test_a_resend_that_fails_cuts_nothing_and_loses_nothing(tab):
    tab.page.route("**/messages", lambda route: route.abort())
    editor = edit(tab, 5, "Another way")
    editor.press("Enter")
    expect(tab.page.locator(".editor")).to_contain_text("Not sent")
    expect(editor).to_have_value("Another way")
    assert len(tab.stored()) == 80


def test_a_resend_whose_answer_is_lost_goes_on_as_if_it_had_come(tab):
    editor = edit(tab, 5, "Another way")
    with Gate(tab.page, "**/messages") as posts:
        editor.press("Enter")
        posts.fail()
    expect(tab.bubbles.last).to_contain_text("Another way")
    expect(tab.streaming).to_be_in_viewport()
    expect(tab.composer).to_have_value("")
    expect(tab.action("undo")).to_be_visible()


def test_regenerating_the_last_answer_asks_nothing_and_an_older_one_warns(tab):
    tab.action("regenerate").last.click()
    tab.say("Again.")
    tab.finish()
    assert [m.content for m in tab.stored()[-2:]] == ["Q40", "Again."]
    tab.action("regenerate", tab.page.get_by_label("Answer 39")).click()
    expect(tab.page.locator("[data-editor]")).to_be_focused()
    expect(tab.page.locator(".editor")).to_contain_text("sets aside 4 messages")
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("[data-editor]")).to_have_count(0)
    assert len(tab.stored()) == 80


def test_other_tabs_follow_a_cut_and_one_reading_above_it_is_left_alone(tab, new_tab):
    at_the_end, far_above = (new_tab(served=tab.served).open() for _ in range(2))
    far_above.go_to(3)
    with far_above.watch():
        edit(tab, 30, "Another way").press("Enter")
        expect(at_the_end.bubbles.last).to_contain_text("Another way")
        expect(at_the_end.streaming).to_be_in_viewport()
        expect(at_the_end.turns.last).to_have_text("30 Another way")
        expect(far_above.action("stop")).to_be_visible()
    expect(far_above.page.locator("[data-turn-id][aria-current]")).to_have_text("3 Q3")
    at_the_end.assert_contiguous()


@pytest.mark.parametrize("cuts_missed", [0, 2])
def test_a_cut_just_below_a_reader_in_another_tab_moves_nothing(tab, new_tab, cuts_missed):
    other = new_tab(served=tab.served).open()
    with other.watch() as view:
        view.reader.wheel(-700)
        if cuts_missed:
            other.page.evaluate("dispatchEvent(new Event('pagehide'))")
        for attempt in range(cuts_missed or 1):
            tab.action("regenerate").last.click()
            tab.say(f"Again {attempt}.")
            tab.finish()
        other.page.evaluate("dispatchEvent(new Event('online'))")
        expect(other.bubbles.last).to_have_text(f"Again {attempt}.")
    other.expect_flags(live=True, following=False)
    other.assert_contiguous()
    expect(other.action("undo")).to_be_hidden()
    expect(tab.action("undo")).to_be_visible()


def test_an_open_edit_outlives_a_reload_and_cancelling_one_follows_again(tab):
    tab.action("edit").last.click()
    tab.page.locator("[data-editor]").press("Escape")
    tab.expect_flags(live=True, following=True)
    edit(tab, 5, "Half an edit")
    tab.page.reload()
    expect(tab.ready().composer).to_have_value("Half an edit")
