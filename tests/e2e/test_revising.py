"""Correcting a message in the page, and the rest of a message's footer."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from steadychat import Widget
from steadychat.model import LENGTH_LIMIT
from steadychat.replies.responder import ReplyError
from steadychat.testing.waiting import until
from tests.e2e.conftest import PHONE
from tests.e2e.tab import PARAGRAPH, rounds
from tests.library.test_widgets import EXTENSION as COUNTER

CHAPTER = "".join(f"Verse {n} is *here*. {PARAGRAPH}" for n in range(125)).strip()


def correct(tab, bubble, text):
    tab.choose(bubble, "Correct")
    field = tab.page.locator("[data-corrector]")
    field.fill(text)
    return field


def update(tab, message, text):
    tab.served.chat.update(tab.served.session_id, message.id, text)


@pytest.fixture
def tab(new_tab):
    return new_tab(rounds(40, "A{} " + PARAGRAPH * 2)).open()


@pytest.fixture
def reader(new_tab):
    """In the middle of a reply of 30,000 characters."""
    tab = new_tab(rounds(2, CHAPTER))
    return tab.open(f"?m={tab.stored()[1].id}&at=p0c15000y0")


@pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
def test_a_correction_outlives_escape_and_a_reload_and_is_undone_from_the_menu(tab):
    reply = tab.stored()[-1]
    bubble, field = tab.bubble(reply), correct(tab, tab.bubble(reply), "灯 New *words*")
    field.press("Escape")
    expect(bubble.get_by_text("Discard your changes?")).to_be_visible()
    tab.page.reload()
    expect(field).to_have_value("灯 New *words*", timeout=60_000)
    field.press("Control+Enter")
    expect(bubble.locator("em")).to_have_text("words")
    expect(field).to_have_count(0)
    tab.choose(bubble, "Undo the correction")
    expect(bubble).to_contain_text("A40")
    assert tab.stored()[-1].content == reply.content


def test_a_correction_outlives_recycling_and_moves_to_the_composer_when_cut(tab):
    field = correct(tab, tab.bubbles.last, "Half done")
    tab.go_to(2)
    expect(field).to_have_count(0)
    tab.action("latest").click()
    expect(field).to_have_value("Half done")
    statuses = []
    tab.page.on("response", lambda response: statuses.append(response.status))
    cut = {"session_id": tab.served.session_id, "message_id": tab.stored()[-2].id}
    tab.page.request.post(tab.served.url.split("/c/")[0] + "/api/v1/chat/truncate", data=cut)
    expect(tab.composer).to_have_value("Half done")
    assert 404 not in statuses


def test_a_long_reply_opens_at_the_line_being_read_and_closing_returns_there(reader):
    line = reader.top_line()
    reader.action("correct").first.dispatch_event("click")
    field = reader.page.locator("[data-corrector]")
    expect(field).to_be_focused()
    expect(field).to_be_in_viewport(ratio=1)
    caret, depth = field.evaluate("f => [f.selectionStart, f.scrollTop / f.scrollHeight]")
    assert CHAPTER[caret:].startswith(line[0][:8])
    assert 15_000 < caret < 15_700
    assert depth == pytest.approx(caret / len(CHAPTER), abs=0.02)
    field.press("Escape")
    assert reader.top_line() == [line[0], pytest.approx(line[1], abs=1)]


def test_the_line_being_read_stays_still_while_its_message_is_corrected_around_it(reader):
    line, reply = reader.top_line(), reader.stored()[1]
    text = "A new opening.\n\nAnd more.\n\n" + CHAPTER.replace("Verse 100 ", "Stanza 100 ")
    update(reader, reply, text)
    expect(reader.bubble(reply)).to_contain_text("Stanza 100")
    assert reader.top_line() == [line[0], pytest.approx(line[1], abs=1)]
    reader.page.evaluate("dispatchEvent(new Event('pagehide'))")
    update(reader, reply, CHAPTER[CHAPTER.index("Verse 9 ") :].replace("Verse 99 ", "Canto 99 "))
    reader.page.evaluate("dispatchEvent(new Event('online'))")
    expect(reader.bubble(reply)).to_contain_text("Canto 99")
    assert reader.top_line() == [line[0], pytest.approx(line[1], abs=1)]


def test_words_added_earlier_in_the_paragraph_being_read_do_not_move_its_line(new_tab):
    text = " ".join(f"word{n}" for n in range(4000))
    tab = new_tab(rounds(2, text))
    reply = tab.stored()[1]
    tab.open(f"?m={reply.id}&at=p0c15000y0")
    word = tab.top_line()[0].split()[0]
    update(tab, reply, "😀 more " * 100 + text)
    expect(tab.bubble(reply)).to_contain_text("more")
    assert abs(int(tab.top_line()[0].split()[0][4:]) - int(word[4:])) < 12


def test_a_page_that_was_read_before_a_correction_and_lands_after_it_is_put_right(tab):
    reply, held = tab.stored()[3], []
    tab.page.route("**/history?*question=*", lambda route: held.append((route, route.fetch())))
    tab.page.get_by_label("Go to question number").fill("2")
    tab.page.keyboard.press("Enter")
    until(lambda: held, lambda: tab.page.evaluate("0"), "the request")
    with tab.page.expect_response("**/revising.actions.json"):
        update(tab, reply, "Put right.")
    held[0][0].fulfill(response=held[0][1])
    expect(tab.bubble(reply)).to_contain_text("Put right.")


def test_two_tabs_correcting_the_same_words_lose_neither(tab, new_tab):
    other = new_tab(served=tab.served).open()
    first, second = (correct(t, t.bubbles.last, text) for t, text in ((tab, "One"), (other, "Two")))
    first.press("Control+Enter")
    expect(other.bubbles.last).to_contain_text("Corrected")
    expect(second).to_be_focused()
    second.press("Control+Enter")
    expect(other.bubbles.last).to_contain_text("corrected elsewhere")
    second.press("Control+Enter")
    expect(tab.bubbles.last).to_contain_text("Two")
    tab.choose(tab.bubbles.last, "Undo")
    expect(other.bubbles.last).to_contain_text("One")


def test_an_extension_sees_a_corrected_question_and_keeps_its_buttons(new_tab, tmp_path):
    extension = tmp_path / "extension.py"
    extension.write_text("before_send = lambda text: text.upper()\nACTIONS = [('Mine', print)]")
    tab = new_tab(rounds(1), extension=extension).open()
    for bubble in tab.bubbles.all():
        correct(tab, bubble, "quiet").press("Control+Enter")
        expect(bubble.get_by_role("button", name="Mine")).to_have_count(1)
    assert [message.content for message in tab.stored()] == ["QUIET", "quiet"]


def test_only_the_last_unfinished_reply_offers_continue(new_tab):
    tab = new_tab(rounds(1)).open()
    tab.send("Write.")
    tab.say("It began")
    tab.responder.fail(ReplyError(LENGTH_LIMIT))
    expect(tab.action("continue")).to_be_visible()
    expect(tab.bubbles.last).not_to_contain_text("Failed")
    tab.action("continue").click()
    tab.responder.wait()
    tab.say(" at dusk")
    tab.action("stop").click()
    expect(tab.action("continue")).to_be_visible()
    assert tab.stored()[-1].content == "It began at dusk"
    tab.post("Later.")
    expect(tab.action("continue")).to_be_hidden()


def test_on_a_small_phone_the_icons_fit_one_row_and_rate_mark_and_branch(new_tab):
    heard, small = [], {**PHONE, "viewport": {"width": 320, "height": 640}}
    tab = new_tab(rounds(3), device=small, on_feedback=heard.append).open()
    bubble = tab.bubbles.last
    boxes = [button.bounding_box() for button in bubble.locator("footer > button").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert all(min(b["width"], b["height"]) >= 44 and b["x"] + b["width"] <= 320 for b in boxes)
    bubble.get_by_label("Bad reply").tap()
    tab.page.get_by_placeholder("Add a comment").fill("Too short")
    tab.page.get_by_role("button", name="Send comment").tap()
    expect(tab.page.locator("#comment")).to_be_hidden()
    expect(bubble.get_by_label("Bad reply")).to_have_attribute("aria-pressed", "true")
    tab.choose(bubble, "Leave out")
    expect(bubble).to_contain_text("Not in the manuscript")
    assert [(given.rating, given.comment) for given in heard] == [
        ("down", ""),
        ("down", "Too short"),
    ]
    tab.action("fork", tab.bubbles.nth(3)).tap()
    expect(tab.bubbles).to_have_count(4)
    assert len(tab.stored()) == 6


def test_the_navigator_follows_a_corrected_question(tab):
    update(tab, tab.stored()[-2], "Why the tide?")
    expect(tab.turns.last).to_have_text("40 Why the tide?")


def test_a_widget_keeps_its_state_while_the_text_around_it_is_corrected(new_tab, tmp_path):
    extension = tmp_path / "extension.py"
    extension.write_text(COUNTER)
    tab = new_tab([], extension=extension).open()
    tab.send("Count.")
    tab.responder.send("Before.", Widget("counter", {"start": 0}), "After.")
    tab.finish()
    counter = tab.page.get_by_role("button", name="Count ")
    with tab.page.expect_response("**/widgets"):
        counter.click()
    update(tab, tab.stored()[-1], "After.")
    expect(tab.bubbles.last.locator(".prose")).to_have_text(["After."])
    with tab.page.expect_response("**/widgets"):
        counter.click()
    expect(counter).to_have_text("Count 2")
    assert tab.stored()[-1].parts[0].state == {"n": 2}


def test_axe_finds_no_violation_in_the_menu_the_comment_or_the_corrector(new_tab):
    tab = new_tab(rounds(2), device={"bypass_csp": True}, on_feedback=lambda _: None).open()
    correct(tab, tab.bubbles.first, "New")
    for action, popover in (("more", "#message-menu"), ("rate", "#comment")):
        tab.action(action).last.click()
        expect(tab.page.locator(popover)).to_be_visible()
        results = Axe().run(tab.page)
        assert results.violations_count == 0, results.generate_report()
        tab.page.keyboard.press("Escape")
        expect(tab.action(action).last).to_be_focused()


def test_a_selection_is_corrected_where_it_is(reader):
    reader.page.get_by_text("Verse 66 is").first.dblclick(position={"x": 10, "y": 10})
    reader.action("correct-selection").click()
    field = reader.page.locator("[data-corrector]")
    expect(field).to_be_focused()
    assert field.evaluate("f => f.selectionStart") == CHAPTER.index("Verse 66 ")
    reader.page.keyboard.type("Line")
    expect(field).to_have_value(CHAPTER.replace("Verse 66 ", "Line 66 ", 1))


def test_what_is_typed_after_a_thumb_is_the_comment(new_tab):
    heard = []
    tab = new_tab(rounds(1), on_feedback=heard.append).open()
    tab.page.get_by_label("Bad reply").click()
    expect(tab.page.get_by_placeholder("Add a comment")).to_be_focused()
    tab.page.keyboard.type("Too short\n")
    tab.page.get_by_role("button", name="Send comment").click()
    until(lambda: len(heard) == 2, lambda: tab.page.wait_for_timeout(10), "the comment")
    assert (heard[-1].rating, heard[-1].comment.strip()) == ("down", "Too short")
