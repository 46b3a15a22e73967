"""Runs the examples as their docstrings say, and signs in to those that have users."""

import subprocess
import sys
from pathlib import Path

from tests.library.visitor import running

ROOT = Path(__file__).parents[2]
PASSWORD = "open sesame"


def uvicorn(app):
    return running(
        sys.executable, "-m", "uvicorn", f"examples.{app}", "--port=0", "--no-access-log"
    )


def run(module, *arguments):
    subprocess.run([sys.executable, "-m", f"examples.{module}", *arguments], check=True)


def sign_in(page, name, password=PASSWORD):
    """On the form, which the page must be showing."""
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()


def sign_out(page, site):
    page.goto(f"{site}/sign-out")
    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").click()
