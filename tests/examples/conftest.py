import json
import os

import pytest

from tests.examples.sites import PASSWORD, ROOT, run, uvicorn

ADD_USERS = f"""
from django.contrib.auth.models import User
from django.core.management import call_command
call_command("migrate")
for name in ("one", "two"):
    User.objects.create_user(name, password={PASSWORD!r})
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("SECRET_KEY", "only for this test")
    monkeypatch.setenv("ACCOUNTS", json.dumps({"one": PASSWORD, "two": PASSWORD}))


@pytest.fixture(params=["fastapi_sign_in:app", "django_site:application"])
def site(request):
    """Django ends a session on the server. With Starlette's, only the browser's cookie goes."""
    if request.param.startswith("django"):
        run("django_site", "shell", "--command", ADD_USERS)
    with uvicorn(request.param) as address:
        yield address
