"""Each example runs as its docstring says, in an empty folder, and is used through a browser."""

import sys
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.examples.sites import ROOT, run, sign_in, sign_out, uvicorn
from tests.library.visitor import ask, expect_last, running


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


def test_each_user_signs_in_to_their_own_chat_and_out_again(site, steady_page):
    page = steady_page
    page.goto(f"{site}/chat")
    sign_in(page, "one", "wrong")
    sign_in(page, "one")
    ask(page, "Hello")
    expect(page.locator("[data-role=assistant]")).to_contain_text("Hello, ")
    own = page.url.partition("#")[0]
    sign_out(page, site)
    page.goto(own)
    with page.expect_response(own) as stranger:
        sign_in(page, "two")
    assert stranger.value.status == 404
    sign_out(page, site)
    page.goto(own)
    sign_in(page, "one")
    expect(page.locator("[data-role=user]")).to_contain_text("Hello")


def as_a_wheel(name):
    """Packs up an installed package, so that pip finds it with no registry."""
    package = distribution(name)
    with ZipFile(f"{name}-{package.version}-py3-none-any.whl", "w") as wheel:
        for file in package.files:
            if file.suffix != ".pyc":
                wheel.write(file.locate(), file)


def test_the_extension_masks_phone_numbers_with_a_package_that_pip_finds(steady_page, monkeypatch):
    as_a_wheel("phonenumberslite")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", Path.cwd().as_uri())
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
