from contextlib import closing

import pytest

from steadychat.store import Store
from steadychat.transfer import jsonstream
from tests.transfer.helpers import Desk


@pytest.fixture
def desk(store):
    """On each database, for what the SQL decides."""
    return Desk(store)


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("transfer") / "chat.db")) as store:
        yield store


@pytest.fixture(params=["in memory", "spooled"])
def reader(request, sqlite, monkeypatch):
    """For what the readers decide: a record must read the same when it outgrows the window."""
    if request.param == "spooled":
        monkeypatch.setattr(jsonstream, "WINDOW", 32)
    return Desk(sqlite, request.node.name)
