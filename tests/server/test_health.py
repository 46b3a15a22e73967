"""A database that has run out of room. tests/cli has the same under a real limit."""

import errno
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from steadychat.server import failures, health


def test_the_trial_write_after_a_full_disk_leaves_nothing_behind(store):
    checker, tables = health.Health(store), sa.inspect(store.engine).get_table_names()
    checker._ran_out = True
    checker.check()
    assert (checker._ran_out, sa.inspect(store.engine).get_table_names()) == (False, tables)


@pytest.mark.parametrize("backend", ["postgresql"])
def test_postgresqls_full_disk_is_recognised(store):
    checker = health.Health(store)
    with pytest.raises(sa.exc.OperationalError) as full, store.transaction() as connection:
        connection.exec_driver_sql("DO $$ BEGIN RAISE disk_full; END $$")
    assert (checker._ran_out, "disk is full" in str(failures.explain(full.value))) == (True, True)


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_full_disk_fails_the_check_before_any_write_has(store, monkeypatch):
    monkeypatch.setattr(health.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
        health.Health(store).check()
