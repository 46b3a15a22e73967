"""Real pixel ratios, on which scrollTop is fractional."""

import pytest

from steadychat.testing import assert_following, conversation
from tests.e2e.conftest import DESKTOP
from tests.e2e.tab import FOLLOWING, PARAGRAPH


@pytest.mark.parametrize(
    ("ratio", "runtime"),
    [(0.8, "micropython"), (1.25, "pyodide"), (1.75, "micropython"), (2, "micropython")],
)
def test_a_reply_is_followed_untouched_and_following_yields_and_resumes(new_tab, ratio):
    tab = new_tab(conversation(12), device={**DESKTOP, "ratio": ratio}).open()
    assert tab.page.evaluate("devicePixelRatio") == pytest.approx(ratio)
    tab.send("Go on.")
    with tab.watch(may_move=FOLLOWING) as view:
        tops = set()
        for number in range(25):
            tab.say(f"Line {number}.\n\n")
            assert view.from_bottom <= 2
            tops.add(view.frames[-1]["scroll_top"] % 1)
        assert len(tops) > 1, "scrollTop was never fractional"
        tab.finish()
        tab.expect_flags(live=True, following=True)
        assert_following(
            view, lambda: tab.send("More."), lambda: tab.responder.send(PARAGRAPH), up=3
        )
