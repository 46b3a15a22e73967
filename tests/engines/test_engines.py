"""The core scenarios in Firefox and WebKit, judged by the same probe as in Chromium."""

from itertools import pairwise

import pytest
from selenium.webdriver import ActionChains, Keys

from steadychat.testing import assert_following, jumps

PARAGRAPH = "The tide came in over the long sands and went out again. " * 4 + "\n\n"
IDS = "() => [...document.querySelectorAll('[data-message-id]')].map(b => b.dataset.messageId)"
# Selenium's own WebKitGTK class causes this.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")
both_runtimes = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])


def has(view, selector):
    return view.page.evaluate("selector => !!document.querySelector(selector)", selector)


def text_of(view, selector):
    return view.page.evaluate("s => document.querySelector(s)?.textContent ?? ''", selector)


def send(view):
    view.page.find("[data-composer]").send_keys("Go on.", Keys.CONTROL, Keys.ENTER)


def say(view, served, text):
    served.responder.send(text)
    view.until(lambda: text.split()[-1] in text_of(view, "[data-streaming]"), "the text")


def go_to(view, number):
    question = f'[aria-label="Question {number}"]'
    with view.moving():
        view.page.find("[data-turn-nav] input").send_keys(str(number), Keys.ENTER)
        view.until(lambda: has(view, question), "the jump")
    return view.page.find(question)


@both_runtimes
def test_paging_up_and_down_recycles_and_moves_nothing(view, served):
    stored = served.chat.read(served.session_id, limit=500).items
    position = {message.id: message.position for message in stored}

    def window():
        positions = [position[message_id] for message_id in view.page.evaluate(IDS)]
        assert all(b == a + 1 for a, b in pairwise(positions))
        return positions

    view.reader.wheel_until(lambda: window()[-1] <= 1990, -500)
    first = window()[0]
    view.reader.wheel_until(lambda: window()[0] > first, 500)
    view.assert_steady()
    view.assert_bounded(40)


def test_keys_page_without_a_jump(view):
    first = go_to(view, 500)
    oldest = view.page.evaluate(IDS)[0]

    def paged():
        ActionChains(view.page.driver).send_keys(Keys.PAGE_UP).perform()
        return view.page.evaluate(IDS).index(oldest) > 10

    assert first == view.page.driver.switch_to.active_element
    view.until(paged, "two older pages")
    view.rest()
    view.assert_steady()


def test_late_growth_earlier_in_the_same_bubble_moves_nothing(view):
    go_to(view, 510)  # Its answer has 30,000 characters.
    view.reader.wheel(1500, notch=500)
    paragraph = view.page.find('[aria-label="Answer 510"] p')
    for padding in (333, 20):
        end = view.frames[-1]["scroll_end"]
        view.page.evaluate(f"p => {{ p.style.paddingTop = '{padding}px' }}", paragraph)
        view.until(lambda end=end: view.frames[-1]["scroll_end"] != end, "the growth")
    view.assert_still(everywhere=True)


def test_the_probe_sees_a_jump_in_this_engine(view):
    go_to(view, 500)
    view.page.evaluate("e => { e.scrollTop += 30 }", view.page.find("[data-chat-viewport]"))
    view.next_frames(2)
    assert [round(fault.amount) for fault in jumps(view.frames)] == [-30]


def test_a_far_jump_lands_at_the_top_with_no_blank_and_latest_returns(view):
    question = go_to(view, 200)
    assert question.rect["y"] == pytest.approx(view.frames[-1]["view"]["top"], abs=1)
    with view.moving():
        view.page.find('[data-action="latest"]').click()
        view.until(lambda: has(view, '[aria-label="Answer 1000"]'), "the latest page")
    assert view.from_bottom <= 1
    view.assert_steady()


@both_runtimes
def test_following_yields_and_resumes(view, served):
    assert_following(view, lambda: send(view), lambda: served.responder.send(PARAGRAPH), up=40)
    view.assert_steady()


def test_a_selection_is_kept_through_the_end_of_a_reply(view, served):
    with view.moving():
        send(view)
        say(view, served, "Lighthouse keepers")
    paragraph = view.page.find("[data-streaming] > .prose p")
    left = 15 - paragraph.rect["width"] // 2
    actions = ActionChains(view.page.driver)
    actions.move_to_element_with_offset(paragraph, left, 0).double_click().perform()

    def selected():
        return view.page.evaluate("() => getSelection().toString().trim()")

    assert selected() == "Lighthouse"
    with view.moving():
        say(view, served, " kept **their** watch.\n\nAll night long.")
    assert selected() == "Lighthouse"
    served.responder.finish()
    view.until(lambda: not has(view, "[data-streaming]"), "the reply to end")
    assert selected() == "Lighthouse"
    view.assert_steady()
