"""`steadychat check`."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

_SCREENS = ("desktop", "phone", "fractional")
_COLOURS = {"passed": "green", "failed": "red", "could not judge": "yellow"}


class _CannotCheck(click.ClickException):
    exit_code = 2  # 1 would say that the page is at fault.


def _address(_: click.Context, __: click.Parameter, url: str) -> str:
    if "://" in url:
        return url
    return Path(url).resolve().as_uri() if Path(url).is_file() else f"http://{url}"


def _storage_state(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    try:
        if path and not {"cookies", "origins"} & json.loads(path.read_text("utf-8")).keys():
            raise ValueError("it has neither cookies nor origins")
    except (ValueError, AttributeError, RecursionError) as error:
        raise click.BadParameter(f"This is not Playwright's storage state: {error}") from error
    return path


@click.command("check")
@click.argument("url", callback=_address)
@click.option("--scroller", metavar="CSS", help="The element that scrolls, if it is not found.")
@click.option("--bubbles", metavar="CSS", help="The messages in it, if they are not found.")
@click.option("--composer", metavar="CSS", help="Where to type, if it is not found.")
@click.option(
    "--send",
    metavar="TEXT",
    help="Send this, once on each screen, to check following and the selection. "
    "Ask for a long answer.",
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="steadychat-report.html",
    show_default=True,
    help="Where the HTML report goes.",
)
@click.option(
    "--storage-state",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_storage_state,
    help="Playwright's storage state, for a page that needs signing in.",
)
@click.option(
    "--screen",
    "screens",
    type=click.Choice(_SCREENS),
    multiple=True,
    help="Only this screen; repeat it for more. Default: all.",
)
@click.option(
    "--max-bubbles",
    type=click.IntRange(1),
    metavar="N",
    default=150,
    show_default=True,
    help="The most that a bounded DOM holds.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    metavar="SECONDS",
    default=15,
    show_default=True,
    help="How long the page may take to open, or a reply to grow.",
)
def check_command(report: Path, screens: tuple[str, ...], **options: Any) -> None:
    """Check that a chat page, in any framework, holds still.

    Exits with 0 if it does, 1 if it does not, and 2 if it could not be judged. Without --send it
    only scrolls.
    """
    if not find_spec("playwright"):
        raise _CannotCheck(
            "This needs Playwright: install steadychat's [testing] extra, or `pip install "
            "playwright`. With no Chromium on PATH, also run `playwright install chromium`."
        )
    if not report.parent.is_dir():
        raise click.BadParameter(f"There is no folder {report.parent}", param_hint="--report")
    if options["send"] is not None and not options["send"].strip():
        raise click.BadParameter("There is nothing to send", param_hint="--send")

    from playwright.sync_api import Error, sync_playwright

    from steadychat.testing.checking.finding import Target
    from steadychat.testing.checking.screens import trials
    from steadychat.testing.verdicts import HEADLINES, exit_status, html

    target, done = Target(**options), []
    try:
        with sync_playwright() as playwright:
            for trial in trials(playwright, target, list(dict.fromkeys(screens or _SCREENS))):
                done.append(trial)
                click.echo(f"{click.style(trial.screen.capitalize(), bold=True)}. {trial.found}")
                for verdict in trial.verdicts:
                    outcome = click.style(f"{verdict.outcome:9}", _COLOURS.get(verdict.outcome))
                    click.echo(f"  {verdict.rule:16} {outcome}  {verdict.reason}")
        report.write_text(html(_without_secrets(target.url), done), "utf-8", "replace")
    except Error as error:
        cause = error.message.partition("\n")[0]
        hint = "Run `playwright install chromium`, or name a browser in STEADYCHAT_CHROMIUM."
        raise _CannotCheck(f"The browser failed: {cause}\n{hint}") from error
    except OSError as error:
        raise _CannotCheck(str(error)) from error
    status = exit_status(done)
    click.echo(f"{HEADLINES[status]} Report: {report}")
    raise click.exceptions.Exit(status)


def _without_secrets(url: str) -> str:
    """Reports get passed around, and an address may carry a password or a token."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
