"""Opens a page, and finds the chat in it."""

from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TypedDict

from playwright.sync_api import Error, Frame, Page

from steadychat.testing.frames import script
from steadychat.testing.verdicts import CannotJudge
from steadychat.testing.watching import Watch

_QUIET = 0.6  # seconds without a change, after which a page has opened
_GRACE = 4  # seconds in which a scroller that was named may yet be filled
_OPEN_ROOTS = """{
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };
}"""
# Scrolling past the end would move the page around the scroller, which looks like a jump.
_PREPARE = """(scroller) => {
  scroller.style.overscrollBehaviorY = "contain";
  const { top, bottom } = scroller.getBoundingClientRect();
  if (scroller !== document.scrollingElement && (top < 0 || bottom > innerHeight + 1))
    scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
}"""


@dataclass(frozen=True, slots=True)
class Target:
    """What the user asked for."""

    url: str
    scroller: str | None = None
    bubbles: str | None = None
    composer: str | None = None
    send: str | None = None
    storage_state: Path | None = None
    max_bubbles: int = 150
    timeout: float = 15


class Sighting(TypedDict):
    """The likeliest scroller in one frame."""

    score: float
    name: str
    selector: str
    rows: str
    count: int
    scrolls: bool
    extent: list[float]
    shadowed: bool
    reversed: bool
    flipped: bool


def open_chat(page: Page, target: Target) -> tuple[Watch, str]:
    """A watch on the chat once it has come to rest, and what was found, in words."""
    page.add_init_script(_OPEN_ROOTS)
    response = page.goto(target.url, wait_until="domcontentloaded", timeout=target.timeout * 1000)
    if response and not response.ok:
        hint = " Sign in with --storage-state." if response.status in (401, 403) else ""
        raise CannotJudge(f"The server answered {response.status}.{hint}")
    frame, seen = _settle(page, target)
    if frame.parent_frame:
        frame.frame_element().scroll_into_view_if_needed()
    frame.locator(seen["selector"]).first.evaluate(_PREPARE)
    view = Watch(page, scroller=seen["selector"], bubbles=target.bubbles, iframe=frame)
    traits = {
        "in an iframe": frame.parent_frame,
        "in a shadow root": seen["shadowed"],
        "reversed": seen["reversed"],
    }
    where = "".join(f", {trait}" for trait, has in traits.items() if has)
    return view, f"Scroller: {seen['name']}{where}. Bubbles: {seen['rows']}, {seen['count']} now."


def _settle(page: Page, target: Target) -> tuple[Frame, Sighting]:
    began = changed = monotonic()
    best = None
    while True:
        before, best, now = best, _survey(page, target), monotonic()
        if best != before:
            changed = now
        problem = _problem(page, best and best[1], target)
        late = now - began > target.timeout  # A page that never rests is judged as it is.
        if best and not problem and (late or now - changed > _QUIET):
            return best
        if late or (best and best[1]["count"] and now - changed > _GRACE):
            raise CannotJudge(problem)
        page.wait_for_timeout(150)


def _survey(page: Page, target: Target) -> tuple[Frame, Sighting] | None:
    survey = f"""([given, bubbles]) => {{
      {script("finder.js")}
      return steadychatFinder.survey(given, bubbles);
    }}"""
    sightings: list[tuple[Frame, Sighting]] = []
    for frame in page.frames:
        if not frame.url:  # A lazy iframe has no document yet.
            continue
        try:
            named = (
                frame.query_selector_all(f"css={target.scroller}") if target.scroller else [None]
            )
            found = [frame.evaluate(survey, [given, target.bubbles]) for given in named[:10]]
        except Error as error:
            if "selector" in error.message:
                raise CannotJudge("--scroller and --bubbles take valid CSS selectors.") from error
            if not frame.is_detached() and "context" not in error.message:  # It is navigating.
                raise
        else:
            sightings += [(frame, seen) for seen in found if seen]
    return max(sightings, key=lambda pair: pair[1]["score"], default=None)


def _problem(page: Page, seen: Sighting | None, target: Target) -> str | None:
    if seen is None:
        if page.locator("input[type=password]").count():
            return "The page asks for a password. Sign in with --storage-state."
        if target.scroller:
            return f"Nothing matches --scroller {target.scroller}."
        if target.bubbles:
            return f"Nothing that scrolls holds a match for --bubbles {target.bubbles}."
        return (
            "Found no list of messages that scrolls. Open a conversation of several screens, name "
            "its parts with --scroller and --bubbles, or give a slow page a longer --timeout."
        )
    if not seen["scrolls"]:
        return (
            f"{seen['name']} does not scroll. Name the element that does with --scroller, "
            "or open a longer conversation."
        )
    if not seen["count"]:
        return f"Found no bubbles in {seen['name']}. Name them with --bubbles."
    if seen["flipped"]:
        return f"{seen['name']} is turned over by a transform, which the probe cannot follow."
    return None
