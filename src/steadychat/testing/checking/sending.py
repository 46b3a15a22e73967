"""Sends a message, and judges following and the selection while the reply streams."""

import re
from contextlib import suppress
from time import monotonic

from playwright.sync_api import ElementHandle

from steadychat.testing.checking.finding import Target
from steadychat.testing.faults import Fault
from steadychat.testing.following import Stream
from steadychat.testing.frames import from_bottom, height, script
from steadychat.testing.verdicts import FOLLOWS, SELECTION, CannotJudge, Verdict
from steadychat.testing.watching import Watch

_UP = 300  # pixels, which is beyond what any page takes for "near the bottom"
_GROWTH, _NEAR = 60, 40  # A page may follow its last line, and leave its padding out of view.
_SILENCE = 1.5  # seconds without growth, after which a reply has ended
_TOO_SHORT = (
    "The reply did not stream for long enough. --send something that has a longer answer, "
    "or give a slow model a longer --timeout."
)
_SELECT = "(scroller, bubbles) => steadychatFinder.selectWords(scroller, bubbles)"


def send(view: Watch, target: Target, *, touch: bool, hold: float) -> list[Verdict]:
    """`hold` is how many seconds the selection is watched for, if the reply lasts so long."""
    composer = _composer(view, target.composer)
    with view.moving():
        composer.fill(target.send or "")
        if (below := from_bottom(view.frames[-1])) > _NEAR:
            view.reader.wheel(below, notch=below)
    view.clear()
    view.frames[0]["may_move"] = True
    following = _follow(view, composer, target.timeout, touch)
    with view.moving(rest=False):
        return [following, _keep_selection(view, target.bubbles, hold)]


def _follow(view: Watch, composer: ElementHandle, timeout: float, touch: bool) -> Verdict:
    stream = Stream(view, growth=_GROWTH, near=_NEAR, timeout=timeout)
    try:
        with view.moving(rest=False):
            faults = stream.begin(lambda: _submit(view, composer))
            since = len(view.frames)
            if touch:  # A drag passes through the zone in which a page may still follow.
                view.reader.swipe(-min(_UP, 0.8 * height(view.frames[-1])), wait=False)
                view.next_frames(2)
                since = len(view.frames)
            else:
                view.reader.wheel(-_UP, notch=_UP)
        # The bottom is moving. A reader who just misses it turns the wheel once more.
        faults = faults or stream.stay_away(since) or (stream.come_back() and stream.come_back())
    except TimeoutError:
        return Verdict(FOLLOWS, "could not judge", _TOO_SHORT)
    note = "it follows, yields to the reader, and resumes"
    frames, shots = list(view.frames), list(view.shots)
    return Verdict(FOLLOWS, "failed" if faults else "passed", note, faults, frames, shots)


def _keep_selection(view: Watch, bubbles: str | None, hold: float) -> Verdict:
    """Selects words in the reply, and watches them until it ends."""
    words = view.scroller.evaluate(_SELECT, bubbles)
    began = grew = monotonic()
    streamed = False
    while words and monotonic() - grew < _SILENCE and monotonic() - began < hold:
        length = view.frames[-1]["scroll_end"]
        view.next_frames(3)
        if view.frames[-1]["scroll_end"] > length:
            grew, streamed = monotonic(), True
        if (now := view.scroller.evaluate("() => String(getSelection())")) != words:
            became = f"became {now[:60]!r}" if now else "was lost"
            what = f"the selection {words!r} {became} as the reply was written"
            fault = Fault("selection", len(view.frames) - 1, 0, what)
            view.next_frames(6)  # Screenshots arrive a few frames late.
            return Verdict(SELECTION, "failed", "", [fault], view.frames, list(view.shots))
    if not streamed:
        return Verdict(SELECTION, "could not judge", _TOO_SHORT)
    ended = monotonic() - grew >= _SILENCE
    return Verdict(SELECTION, "passed", "to the reply's end" if ended else f"for {hold:g} s")


def _composer(view: Watch, selector: str | None) -> ElementHandle:
    """Looks in the scroller's own frame first."""
    find = f"() => {{ {script('finder.js')} return steadychatFinder.composer(); }}"
    for frame in [view.document, *(frame for frame in view.page.frames if frame.url)]:
        found = frame.evaluate_handle(find).as_element()
        if composer := frame.query_selector(f"css={selector}") if selector else found:
            return composer
    raise CannotJudge("Found nowhere to type. Name the place with --composer.")


def _submit(view: Watch, composer: ElementHandle) -> None:
    """Enter; and where that only makes a new line, as on many phones, the button."""
    before = view.frames[-1]["count"]

    def sent() -> bool:
        left = composer.evaluate("(one) => one.isConnected && (one.value ?? one.innerText).trim()")
        return not left or view.frames[-1]["count"] > before

    def press_button() -> None:
        frame = composer.owner_frame() or view.document
        named = frame.get_by_role("button", name=re.compile(r"\b(send|submit)\b", re.I))
        buttons = named.or_(frame.locator("form button[type=submit]")).filter(visible=True)
        if buttons.count():
            buttons.last.click()

    def press_enter() -> None:
        composer.press("Enter")

    for way in (press_enter, press_button):
        way()
        with suppress(TimeoutError):
            view.until(sent, timeout=2)
            return
    raise CannotJudge("Neither Enter nor a Send button sent the message. Try --composer.")
