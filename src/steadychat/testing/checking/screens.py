"""Tries the page on each screen in turn."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from playwright.sync_api import Browser, Error, Page, Playwright

from steadychat.testing.checking.finding import Target, open_chat
from steadychat.testing.checking.scrolling import Climb
from steadychat.testing.checking.sending import send
from steadychat.testing.chromium import DESKTOP, PHONE, launch_chromium, resize
from steadychat.testing.verdicts import CannotJudge, Trial, Verdict

RATIO = 1.25
SCREENS = {"desktop": "desktop", "phone": "phone", "fractional": f"desktop at ratio {RATIO}"}
SET_UP = "Set-up"


def trials(
    playwright: Playwright, target: Target, screens: Sequence[str] = tuple(SCREENS)
) -> Iterator[Trial]:
    """Stops if the first screen shows no chat, since the others would say the same."""
    with ExitStack() as stack:
        browsers: dict[float | None, Browser] = {}
        for screen in screens:
            ratio = RATIO if screen == "fractional" else None
            if ratio not in browsers:
                browsers[ratio] = stack.enter_context(launch_chromium(playwright, ratio=ratio))
            trial = try_on(browsers[ratio], target, screen, first=screen == screens[0])
            yield trial
            if screen == screens[0] and trial.verdicts[0].rule == SET_UP:
                return


def try_on(browser: Browser, target: Target, screen: str, *, first: bool = True) -> Trial:
    """The DOM's bound and the reply's end are slow to reach, so only the `first` screen does."""
    trial, touch = Trial(SCREENS[screen]), screen == "phone"
    try:
        with _page(browser, target, screen) as page:
            view, trial.found = open_chat(page, target)
            climb = Climb(view, touch=touch)
            trial.verdicts += climb.stillness()
            if first:
                trial.verdicts.append(climb.size(target.max_bubbles))
        if target.send:
            with _page(browser, target, screen) as page:
                view, _ = open_chat(page, target)
                trial.verdicts += send(view, target, touch=touch, hold=10 if first else 2)
    except (CannotJudge, TimeoutError, Error) as error:
        cause = str(error).partition("\n")[0]
        if "Timeout" in cause:
            cause += " Try a longer --timeout."
        trial.verdicts.append(Verdict(SET_UP, "could not judge", cause))
    return trial


@contextmanager
def _page(browser: Browser, target: Target, screen: str) -> Iterator[Page]:
    options = {"desktop": {"viewport": DESKTOP}, "phone": PHONE}.get(screen, {"no_viewport": True})
    with browser.new_context(storage_state=target.storage_state, **options) as context:
        context.set_default_timeout(target.timeout * 1000)
        page = context.new_page()
        if not page.viewport_size:
            resize(page, DESKTOP["width"], DESKTOP["height"])
        yield page
