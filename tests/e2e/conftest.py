import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from steadychat.testing import serve_chat
from tests.e2e.tab import Tab

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=15_000)


@pytest.fixture
def runtime():
    """Tests that hold for both runtimes are parametrized over this."""
    return "micropython"


@pytest.fixture(scope="session")
def thousand_rounds(tmp_path_factory):
    """A database to copy, which is quicker than seeding one, and its conversation's id."""
    db = tmp_path_factory.mktemp("seeded") / "chat.db"
    with serve_chat(db=db) as served:
        return db, served.session_id


@pytest.fixture
def serve_seeded(steady_serve, thousand_rounds, tmp_path_factory):
    def serve(messages, **settings):
        if messages is not None or "db" in settings:
            return steady_serve(messages, **settings)
        db, session_id = thousand_rounds
        served = steady_serve([], db=shutil.copy(db, tmp_path_factory.mktemp("copy")), **settings)
        served.chat.delete(served.session_id)
        return replace(served, session_id=session_id)

    return serve


@pytest.fixture
def new_tab(serve_seeded, steady_new_page, runtime):
    """Serves a conversation, or takes a served one, and gives a tab that has not opened it yet."""
    tabs = []

    def new(messages=None, *, served=None, device=DESKTOP, **settings):
        served = served or serve_seeded(messages, runtime=runtime, **settings)
        tabs.append(Tab(steady_new_page(**device), served))
        return tabs[-1]

    yield new
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def tab(new_tab):
    """The 1,000-round conversation, open at its latest page."""
    return new_tab().open()
