"""An open steadychat page, in the words that the tests use."""

import itertools
import os
import re

from playwright.sync_api import expect

from steadychat.testing import Gate, watch

BUBBLES = "[data-message-list] [data-message-id]"
FOLLOWING = '[data-following="true"]'
PARAGRAPH = "The tide came in over the long sands and went out again. " * 4 + "\n\n"

_IDS = f"() => [...document.querySelectorAll('{BUBBLES}')].map(b => b.dataset.messageId)"
_OFFSET = """element => element.getBoundingClientRect().top
  - document.querySelector('[data-chat-viewport]').getBoundingClientRect().top"""
# The first line wholly in view: its words, and how far it is below the top.
TOP_LINE = """() => {
  const viewport = document.querySelector('[data-chat-viewport]');
  const top = viewport.getBoundingClientRect().top, range = document.createRange();
  const walker = document.createTreeWalker(viewport, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    range.selectNodeContents(node);
    if (!node.parentElement.closest('article')) continue;
    if (range.getBoundingClientRect().bottom <= top) continue;
    for (let at = 0; at < node.length; at++) {
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      const y = range.getBoundingClientRect().top - top;
      if (y >= 0) return [node.data.slice(at, at + 40), y];
    }
  }
}"""


def rounds(count, answer="Answer {}."):
    return [
        {"role": role, "content": text.format(n)}
        for n in range(1, count + 1)
        for role, text in (("user", "Q{}"), ("assistant", answer))
    ]


class Tab:
    def __init__(self, page, served):
        self.page, self.served = page, served
        self.responder = served.responder
        self.viewport = page.locator("[data-chat-viewport]")
        self.bubbles = page.locator(BUBBLES)
        self.streaming = page.locator("[data-streaming]")
        self.composer = page.locator("[data-composer]")
        self.turns = page.locator("[data-turn-nav] [data-turn-id]")
        self.requests, self.errors = [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._logged)

    def _logged(self, message):
        # The browser logs each failed request, and many tests fail them on purpose.
        if message.type == "error" and not re.search("Failed to load|WebSocket", message.text):
            self.errors.append(message.text)

    def open(self, query=""):
        self.page.goto(self.served.url + query)
        return self.ready()

    def ready(self):
        booted = self.page.wait_for_selector("[data-ready], #no-python:visible", timeout=90_000)
        assert booted.get_attribute("data-ready"), self.errors
        return self

    def watch(self, **options):
        """Screenshots only illustrate a failure's report, and take much of the browser's time."""
        return watch(self.page, screenshots="STEADYCHAT_SCREENSHOTS" in os.environ, **options)

    def gate(self, kind):
        """Holds the thread's requests of one kind."""

        def matches(url):
            position = re.search(r"[?&](before|after|around|question)=", url)
            return "/history?" in url and (position[1] if position else "latest") == kind

        return Gate(self.page, matches)

    def asked(self, fragment):
        return [url for url in self.requests if fragment in url]

    def action(self, name, within=None):
        return (within or self.page).locator(f'[data-action="{name}"]')

    def header_action(self, name):
        self.action(name, self.page.locator("header")).click()

    def choose(self, bubble, label):
        """From the message's menu."""
        self.action("more", bubble).click()
        self.page.locator("#message-menu").get_by_role("button", name=label).click()

    def copy_link(self, bubble):
        self.choose(bubble, "Copy link")
        expect(self.page.locator("#announcer")).to_have_text("Copied")

    def ids(self):
        return self.page.evaluate(_IDS)

    def stored(self):
        return self.served.chat.read(self.served.session_id, limit=100_000).items

    def post(self, text, **options):
        return self.served.chat.append(self.served.session_id, text, **options)

    def bubble(self, message):
        return self.page.locator(f'[data-message-id="{getattr(message, "id", message)}"]')

    def offset(self, locator):
        return locator.evaluate(_OFFSET)

    def top_line(self):
        return self.page.evaluate(TOP_LINE)

    def send(self, text):
        self.composer.fill(text)
        self.composer.press("Control+Enter")
        self.responder.wait()
        expect(self.streaming).to_be_visible()

    def say(self, text):
        """Streams `text`, and waits until its last words are in the page."""
        self.responder.send(text)
        expect(self.streaming).to_contain_text(text.strip().splitlines()[-1][-20:].strip())

    def finish(self):
        self.responder.finish()
        expect(self.streaming).to_have_count(0)

    def go_to(self, number):
        self.page.get_by_label("Go to question number").fill(str(number))
        self.page.keyboard.press("Enter")
        question = self.page.get_by_label(f"Question {number}", exact=True)
        expect(question).to_be_focused()
        return question

    def expect_flags(self, *, live, following):
        expect(self.viewport).to_have_attribute("data-at-live-edge", str(live).lower())
        expect(self.viewport).to_have_attribute("data-following", str(following).lower())

    def assert_contiguous(self):
        position = {message.id: message.position for message in self.stored()}
        shown = [position[message_id] for message_id in self.ids()]
        assert all(b == a + 1 for a, b in itertools.pairwise(shown)), shown
