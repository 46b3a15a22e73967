import gc
from contextlib import closing

import pytest
from hypothesis import settings

from steadychat.store import Store
from steadychat.testing import find_chromium
from tests.postgres import Postgres, memory_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

gc.set_threshold(20_000)  # The default spends a tenth of the run on collections.


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keeps the tests, and the programs that they start, out of the user's data and caches."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "STEADYCHAT_CACHE", "PIP_CACHE_DIR", "npm_config_cache"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        patch.delenv("STEADYCHAT_DB", raising=False)
        yield


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres(memory_folder())) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    return request.param


@pytest.fixture
def db(backend, request, tmp_path):
    """The address of an empty database of each kind."""
    if backend == "sqlite":
        yield str(tmp_path / "chat.db")
    else:
        with request.getfixturevalue("postgres").database() as address:
            yield address


@pytest.fixture
def store(db):
    with closing(Store(db)) as store:
        yield store


@pytest.fixture
def caching_browser(steady_playwright):
    """A Chromium whose back-forward cache is on. Playwright's headless shell has none."""
    with steady_playwright.chromium.launch(
        executable_path=find_chromium(),
        channel="chromium",
        ignore_default_args=["--disable-back-forward-cache"],
    ) as browser:
        yield browser
