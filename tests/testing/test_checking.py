import pytest

from steadychat.testing.checking.finding import Target, open_chat
from steadychat.testing.checking.scrolling import Climb
from steadychat.testing.checking.sending import send
from steadychat.testing.verdicts import CannotJudge, Trial, Verdict, exit_status

pytestmark = pytest.mark.usefixtures("prompt")


@pytest.fixture
def stranger(tab, pages):
    """Opens stranger.js with some traits."""
    views = []

    def stranger(traits, **options):
        target = Target(f"{pages}/stranger.html?{traits}", send="Go on.", **options)
        view, found = open_chat(tab, target)
        views.append(view)
        return view, found, target

    yield stranger
    for view in views:
        view.stop()


def outcomes(verdicts):
    return [verdict.faults[0].kind if verdict.faults else verdict.outcome for verdict in verdicts]


@pytest.mark.parametrize(
    ("traits", "scroller"), [("", "div"), ("document", "html"), ("virtual", "div")]
)
def test_the_messages_are_found_and_not_the_sidebar(stranger, traits, scroller):
    assert stranger(traits)[1] == f"Scroller: {scroller}. Bubbles: the children of div, 20 now."


def test_a_good_page_passes_however_it_is_built(stranger):
    view, found, _ = stranger("iframe&shadow&reversed")
    assert "in an iframe, in a shadow root, reversed" in found
    climb = Climb(view)
    verdicts = [*climb.stillness(), climb.size(150)]
    assert outcomes(verdicts) == ["passed"] * 3
    assert "grew above the reader" in verdicts[0].note


def test_a_page_that_opens_on_a_running_reply_may_follow_it(stranger):
    view, found, _ = stranger("replying", timeout=1)
    assert "20 now" in found
    assert outcomes(Climb(view).stillness()) == ["passed"] * 2


@pytest.mark.parametrize(
    ("traits", "expected"),
    [("document&editable", ["passed", "passed"]), ("pulls&rewrites", ["pulled", "selection"])],
)
def test_following_and_the_selection_are_judged_apart(stranger, traits, expected):
    view, _, target = stranger(traits)
    assert outcomes(send(view, target, touch=False, hold=0.5)) == expected


@pytest.mark.parametrize(
    ("traits", "options", "cause"),
    [
        ("", {"scroller": "body", "timeout": 1}, "html does not scroll.*--scroller"),
        ("", {"scroller": "div["}, "valid CSS"),
        ("short&whole", {}, "too little to scroll"),
        ("covered", {}, "does not move when the reader scrolls"),
    ],
)
def test_a_wrong_set_up_is_named_and_is_no_fault(stranger, traits, options, cause):
    with pytest.raises(CannotJudge, match=cause):
        list(Climb(stranger(traits, **options)[0]).stillness())


@pytest.mark.parametrize(
    ("seen", "status"),
    [
        (["passed", "not tried"], 0),
        (["passed", "failed", "could not judge"], 1),
        (["passed", "could not judge"], 2),
        (["not tried"], 2),
    ],
)
def test_only_a_page_that_was_judged_whole_passes(seen, status):
    assert exit_status([Trial("desktop", "", [Verdict("A rule", one) for one in seen])]) == status
