"""The pytest fixtures. pytest loads this wherever steadychat is installed, so it imports little."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

from steadychat.testing.chromium import DESKTOP, PHONE, launch_chromium, resize
from steadychat.testing.serving import ServedChat, serve_chat

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Playwright


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--steady-ratio",
        type=float,
        help="the real pixel ratio, such as 1.25, of every desktop page that steadychat opens",
    )


@pytest.fixture(scope="module")
def steady_playwright(request: pytest.FixtureRequest) -> Iterator[Playwright]:
    """Playwright. A thread can run only one, so this is pytest-playwright's where that exists.

    It ends with the module because, while it runs, no other test can start an event loop.
    """
    if request.config.pluginmanager.has_plugin("playwright"):
        yield request.getfixturevalue("playwright")
        return
    try:
        from playwright.sync_api import sync_playwright
    except ModuleNotFoundError:
        pytest.fail("This test needs Playwright: install steadychat's [testing] extra", False)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def steady_browser(steady_playwright: Playwright) -> Iterator[Browser]:
    """Chromium, from STEADYCHAT_CHROMIUM, else PATH, else Playwright's own."""
    browser = launch_chromium(steady_playwright)
    yield browser
    browser.close()


@pytest.fixture
def steady_new_page(
    steady_playwright: Playwright, steady_browser: Browser, pytestconfig: pytest.Config
) -> Iterator[Callable[..., Page]]:
    """Opens a page in a context of its own; takes the options of `Browser.new_context`.

    With `ratio`, the page is on a screen that really has that pixel ratio.
    """
    with ExitStack() as stack:

        def new_page(ratio: float | None = None, **options: Any) -> Page:
            ratio = ratio or pytestconfig.getoption("--steady-ratio")
            if not ratio or options.get("is_mobile"):
                return stack.enter_context(steady_browser.new_context(**options)).new_page()
            size = options.pop("viewport", DESKTOP)
            browser = stack.enter_context(launch_chromium(steady_playwright, ratio=ratio))
            page = browser.new_context(no_viewport=True, **options).new_page()
            resize(page, size["width"], size["height"])
            return page

        yield new_page


@pytest.fixture
def steady_page(steady_new_page: Callable[..., Page]) -> Page:
    """A desktop page."""
    return steady_new_page()


@pytest.fixture
def steady_phone(steady_new_page: Callable[..., Page]) -> Page:
    """A phone's page, with touch."""
    return steady_new_page(**PHONE)


@pytest.fixture
def steady_serve() -> Iterator[Callable[..., ServedChat]]:
    """Serves a chat until the test ends; takes the arguments of `serve_chat`."""
    with ExitStack() as stack:
        yield lambda *messages, **settings: stack.enter_context(serve_chat(*messages, **settings))


@pytest.fixture
def steady_chat(steady_serve: Callable[..., ServedChat]) -> ServedChat:
    """A served conversation of 1,000 rounds, with a responder that the test steps."""
    return steady_serve()
