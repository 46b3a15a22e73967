"""Each example runs as its docstring says, in an empty folder, and is used through a browser."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.library.visitor import ask, expect_last, running

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("SECRET_KEY", "only for this test")


def uvicorn(app):
    return running(
        sys.executable, "-m", "uvicorn", f"examples.{app}", "--port=0", "--no-access-log"
    )


def run(module, *arguments):
    subprocess.run([sys.executable, "-m", f"examples.{module}", *arguments], check=True)


def test_the_smallest_app_answers_and_shows_an_agents_posts_once(steady_page):
    Path("one.txt").write_text("a b c")
    Path("two.txt").write_text("a b")
    with uvicorn("smallest:chat") as address:
        steady_page.goto(address)
        ask(steady_page, "Hello")
        expect_last(steady_page, "You said: Hello")
        run("background_agent", "one.txt", "one.txt", "two.txt")
        expect_last(steady_page, "two.txt has 2 words.")
        expect(steady_page.get_by_text("one.txt has 3 words.")).to_have_count(1)


def test_fastapi_gives_each_signed_in_user_their_own_chat(steady_new_page, monkeypatch):
    monkeypatch.setenv("ACCOUNTS", '{"one": "first", "two": "second"}')

    def visit(address, name, password):
        page = steady_new_page(http_credentials={"username": name, "password": password})
        return page, page.goto(address).status

    with uvicorn("fastapi_sign_in:app") as address:
        one, _ = visit(address, "one", "first")
        ask(one, "Hello")
        expect_last(one, "Hello, one.")
        two, _ = visit(address, "two", "second")
        assert two.goto(one.url).status == 404
        stranger, status = visit(address, "one", "second")
        assert status == stranger.goto(one.url).status == 401


def test_django_shares_its_sign_in_with_the_chat(steady_page, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", "first")
    run("django_site", "migrate")
    run("django_site", "createsuperuser", "--noinput", "--username=one", "--email=a@example.com")
    with uvicorn("django_site:application") as address:
        assert steady_page.goto(f"{address}/chat/").status == 401
        steady_page.goto(address)
        steady_page.get_by_label("Username").fill("one")
        steady_page.get_by_label("Password").fill("first")
        steady_page.get_by_role("button").click()
        ask(steady_page, "Hello")
        expect_last(steady_page, "Hello, user 1.")
        steady_page.goto(f"{address}/chat")
        expect_last(steady_page, "Hello, user 1.")


def test_the_extension_masks_phone_numbers_with_a_package_from_pypi(steady_page):
    requests = []
    steady_page.on("request", lambda request: requests.append(request.url))
    flags = ["--extension", ROOT / "examples/page_extension.py", "--package", "phonenumberslite"]
    serve = [Path(sys.executable).with_name("steadychat"), "serve", "--db=chat.db", "--port=0"]
    with running(*serve, *flags) as address:
        steady_page.goto(address)
        ask(steady_page, "Call (202) 555-0123 or +44 20 7946 0958 about order 12345." + " x" * 230)
        question = steady_page.locator('[data-role="user"]')
        expect(question).to_contain_text("Call [phone number] or [phone number] about order 12345.")
        expect(question.locator(".note")).to_have_text("1 min read")
        question.get_by_role("button", name="Count words").click()
        expect(question.locator(".note")).to_have_text("239 words")
    assert all(url.startswith(address) for url in requests)
