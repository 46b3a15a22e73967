import re
from pathlib import Path

import pytest

from steadychat.testing import Unsteady, assert_following


def follow(view):
    assert_following(
        view,
        start=lambda: view.page.evaluate("() => thread.send()"),
        more=lambda: view.page.evaluate("() => thread.stream()"),
        up=3,
    )


def test_a_page_that_yields_and_resumes_passes(visit):
    with visit("correct") as view:
        follow(view)


def test_a_stream_may_run_by_itself(visit):
    start = "() => (thread.send(), setInterval(() => thread.stream(1), 30))"
    view = visit("correct")
    assert_following(view, lambda: view.page.evaluate(start))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("never-follows", r"stayed \d+ px above the stream after it began"),
        ("never-yields", r"pulled in frame \d+: the page pulled the reader [\d.]+ px down"),
        ("never-resumes", r"stayed \d+ px above the stream after the reader returned"),
    ],
)
def test_each_fault_of_following_is_named(visit, name, message):
    with pytest.raises(Unsteady, match=message):
        follow(visit(name))


def test_the_documented_example_passes_on_steadychat(steady_chat, steady_page):
    text = (Path(__file__).parents[2] / "docs/testing.md").read_text(encoding="utf-8")
    [example] = [
        code for code in re.findall(r"```python\n(.*?)```", text, re.S) if "steady_chat" in code
    ]
    names = {}
    exec(example, names)
    names["test_following_yields_and_resumes"](steady_chat, steady_page)
    assert steady_chat.responder.turns[0].messages[-1]["content"] == "Go on."
