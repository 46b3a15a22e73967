import pytest
from playwright.sync_api import expect

from tests.e2e.tab import Tab

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=15_000)


@pytest.fixture
def runtime():
    """Tests that hold for both runtimes are parametrized over this."""
    return "micropython"


@pytest.fixture
def new_tab(steady_serve, steady_new_page, runtime):
    """Serves a conversation, or takes a served one, and gives a tab that has not opened it yet."""
    tabs = []

    def new(messages=None, *, served=None, device=DESKTOP, **settings):
        served = served or steady_serve(messages, runtime=runtime, **settings)
        tabs.append(Tab(steady_new_page(**device), served))
        return tabs[-1]

    yield new
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def tab(new_tab):
    """The 1,000-round conversation, open at its latest page."""
    return new_tab().open()
