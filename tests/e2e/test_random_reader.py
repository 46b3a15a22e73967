"""A seeded reader does anything at all to the real page, over a slow and failing network.

STEADYCHAT_RANDOM_ACTIONS=10000 makes it a soak test, and STEADYCHAT_RANDOM_SEED picks another walk.
"""

import os
import random
import re
from contextlib import contextmanager
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from steadychat import File, Reasoning, Source, ToolCall, ToolResult
from steadychat.testing import Gate, blanks, conversation, resize
from tests.e2e.conftest import DESKTOP
from tests.e2e.tab import FOLLOWING, PARAGRAPH

ACTIONS = int(os.environ.get("STEADYCHAT_RANDOM_ACTIONS", 120))
SEED = int(os.environ.get("STEADYCHAT_RANDOM_SEED", 1))
WINDOW_MAX = 40
PAGES = re.compile(r"/history.*view=page")
# The frames in which the page lands after a jump are the only ones that may move a reader.
LANDING = """() => {
  const viewport = document.querySelector('[data-chat-viewport]');
  let frames = 0;
  const count = () =>
    --frames ? requestAnimationFrame(count) : viewport.classList.remove('landing');
  viewport.addEventListener('focusin', (event) => {
    if (!event.target.matches('article')) return;
    viewport.classList.add('landing');
    if (!frames) requestAnimationFrame(count);
    frames = 2;
  });
}"""
UNFOLD = """viewport => {
  const above = (fold) => fold.checkVisibility() && fold.parentElement.closest('article, .steps')
    .getBoundingClientRect().bottom < viewport.getBoundingClientRect().top;
  const fold = [...viewport.querySelectorAll('details')].findLast(above);
  if (fold) fold.open = !fold.open;
}"""
# One look at the page, so that the three agree.
STATE = """() => [
  [...document.querySelectorAll('[data-message-id]')].map(b => b.dataset.messageId),
  {...document.querySelector('[data-chat-viewport]').dataset},
  document.querySelectorAll('[data-turn-id]').length,
]"""


class RandomReader:
    def __init__(self, tab, view):
        self.tab, self.view, self.gate = tab, view, Gate(tab.page, PAGES)
        self.random = random.Random(SEED)
        self.parents, self.done, self.step_of = {}, [], None
        self.learn()

    def learn(self):
        """Notes each message's predecessor, which no cut can change."""
        chat, session_id = self.tab.served.chat, self.tab.served.session_id
        messages = chat.read(session_id, limit=50 if self.parents else 10_000).items
        self.parents |= {b.id: a.id for a, b in pairwise(messages)}
        return messages

    @contextmanager
    def calm_network(self):
        self.gate.open()
        self.view.rest()
        yield
        self.gate = Gate(self.tab.page, PAGES)

    def click(self, locator):
        """With the mouse, if it is on screen: Playwright would scroll to it."""
        for box in locator.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())"):
            if box["width"] and 110 < box["top"] < self.tab.page.evaluate("innerHeight") - 140:
                self.tab.page.mouse.click(
                    box["left"] + box["width"] / 2, box["top"] + box["height"] / 2
                )
                return True
        return False

    def scroll(self):
        distance = self.random.choice([-3000, -1500, -700, -90, -2, 90, 700, 3000])
        self.view.reader.wheel(distance, notch=750, wait=False)

    def page_key(self):
        self.view.reader.press(self.random.choice(["PageUp", "PageDown", "ArrowUp"]))

    def jump(self):
        field = self.tab.page.get_by_label("Go to question number")
        field.fill(str(self.random.randint(1, self.learn()[-1].turn)))
        field.press("Enter")

    def latest(self):
        self.view.reader.press("End", wait=False)

    def send(self):
        self.tab.composer.fill(f"Sent {len(self.done)}")
        self.tab.composer.press("Enter")

    def stream(self):
        if self.tab.responder.running:
            self.tab.responder.send(PARAGRAPH * self.random.randint(1, 6))
            if self.random.random() < 0.25:
                self.tab.responder.finish()

    def work(self):
        """A step begins or ends, or another part comes."""
        responder, name = self.tab.responder, f"call {len(self.done)}"
        if responder.running:
            turn = responder.wait()
            if self.step_of and self.step_of[0] is turn:
                responder.send(ToolResult(self.step_of[1], "line\n" * self.random.randint(1, 30)))
            others = [Reasoning(PARAGRAPH), Source("https://example.com"), File("a.txt", b"a")]
            responder.send(*self.random.sample(others, self.random.randint(0, 2)))
            responder.send(ToolCall(name, "search", {"q": name}))
            self.step_of = turn, name

    def unfold(self):
        """Opens or closes a fold above the screen."""
        self.tab.viewport.evaluate(UNFOLD)

    def stop(self):
        if self.tab.responder.running:
            self.tab.action("stop").click()
            self.view.until(lambda: not self.tab.responder.running)

    def post(self):
        self.tab.post(PARAGRAPH * self.random.randint(1, 3))

    def edit(self):
        """Cuts, then either undoes it or leaves it, so the conversation stays long."""
        self.learn()
        with self.view.moving(), self.calm_network():
            editor = self.tab.page.locator("[data-editor]")
            if self.click(self.tab.action("edit")):
                editor.fill(f"Edited {len(self.done)}")
                editor.press("Enter")
                expect(self.tab.bubbles.last).to_contain_text(f"Edited {len(self.done)}")
                expect(self.tab.streaming).to_be_visible()
                if self.learn()[-1].position < 200:
                    self.tab.action("undo").click()
                    expect(self.tab.streaming).to_have_count(0)
                    self.view.until(lambda: not self.tab.responder.running)

    def resize(self):
        self.view.rest(reader_only=True)
        resize(self.tab.page, self.random.randint(900, 1400), self.random.randint(500, 900))

    def answer(self):
        if self.gate.held:
            index = self.random.randrange(len(self.gate.held))
            if self.random.random() < 0.2:
                self.gate.fail(self.random.choice([None, 500]), index=index)
            else:
                self.gate.release(index)

    def retry(self):
        self.tab.page.locator('[data-edge] [data-action="retry"]').evaluate_all(
            "buttons => buttons.forEach(button => button.click())"
        )

    def step(self):
        weights = {"scroll": 28, "answer": 32, "stream": 10, "jump": 4, "latest": 3, "send": 4}
        weights |= {"page_key": 3, "post": 4, "stop": 1, "edit": 1, "resize": 3, "retry": 5}
        weights |= {"work": 8, "unfold": 4}
        [name] = self.random.choices(list(weights), list(weights.values()))
        self.done.append(name)
        getattr(self, name)()
        self.view.next_frames()
        ids, flags, questions = self.tab.page.evaluate(STATE)
        self.learn()
        assert [self.parents[later] for later in ids[1:]] == ids[:-1], self.done[-20:]
        assert flags["atLiveEdge"] == "true" or flags["following"] == "false"
        assert questions <= 120


def starved(frame):
    """There is nothing to show: the viewport has outgrown a window whose next page is withheld,
    or an edit of the first question has emptied the conversation."""
    if not frame["count"]:
        return frame["live_edge"]
    view = frame["view"]
    past_an_end = frame["last_bottom"] < view["bottom"] or frame["first_top"] > view["top"]
    return bool(frame["bubbles"]) and past_an_end


@pytest.mark.timeout(180 + ACTIONS)
@pytest.mark.parametrize("ratio", [0.8, 1.75])
def test_the_invariants_hold_whatever_the_reader_does(new_tab, ratio):
    screen = {**DESKTOP, "ratio": ratio}
    tab = new_tab(conversation(200), window_max=WINDOW_MAX, device=screen).open()
    tab.page.evaluate(LANDING)
    with tab.watch(may_move=f"{FOLLOWING}, .landing") as view:
        reader = RandomReader(tab, view)
        for count in range(1, ACTIONS + 1):
            reader.step()
            if count % 40 == 0:
                view.assert_still()
                view.assert_no_overlap()
                view.check(f for f in blanks(view.frames) if not starved(view.frames[f.frame]))
                view.assert_bounded(WINDOW_MAX + 1)
                view.clear()
        reader.gate.open()
        with view.moving():
            view.clear()
            reader.latest()
            tab.expect_flags(live=True, following=True)
            view.until(lambda: tab.ids()[-1] == tab.stored()[-1].id)
