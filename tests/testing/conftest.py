from pathlib import Path

import pytest
from starlette.staticfiles import StaticFiles

from steadychat.testing import serve, watch
from steadychat.testing.checking import finding, scrolling

POLICY = (b"content-security-policy", b"default-src 'self'; img-src data:")


@pytest.fixture(scope="session")
def pages():
    """The address of the small pages, served with no `unsafe-eval` and no inline styles."""
    files = StaticFiles(directory=Path(__file__).with_name("pages"), html=True)

    async def app(scope, receive, send):
        async def with_policy(message):
            await send({**message, "headers": [*message.get("headers", ()), POLICY]})

        await files(scope, receive, with_policy)

    with serve(app) as address:
        yield address


@pytest.fixture(scope="module")
def tab(steady_browser):
    """One page for a whole module, since a new one costs more than most of these tests."""
    with steady_browser.new_context(viewport={"width": 600, "height": 500}, has_touch=True) as own:
        yield own.new_page()


@pytest.fixture
def visit(tab, pages, tmp_path):
    """Opens one of the pages in faults.js and watches it."""
    views = []

    def visit(name, **options):
        tab.goto(f"{pages}/?{name}")
        views.append(watch(tab, **{"failures": tmp_path, "screenshots": False, **options}))
        return views[-1]

    yield visit
    for view in views:
        view.stop()


@pytest.fixture
def prompt(monkeypatch):
    """Shortens `steadychat check` for stranger.js, which is ready at once and never varies."""
    monkeypatch.setattr(finding, "_QUIET", 0)
    for name, value in {"_LOADS": 1, "_LEVEL": 2, "_ARRIVAL": 1}.items():
        monkeypatch.setattr(scrolling, name, value)
