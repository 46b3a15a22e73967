"""`steadychat serve`: its flags. `serving.py` does the work, and is imported only to do it."""

from typing import Any

import click

from steadychat.cli.options import clear_errors, db_option


@click.command("serve", context_settings={"show_default": True})
@db_option
@click.option("--host", default="127.0.0.1", help="Beyond loopback, a token is always required.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--demo", is_flag=True, help="Seed 1,000 rounds, once, in a file of its own.")
@click.option(
    "--base-url", envvar="OPENAI_BASE_URL", show_envvar=True, help="An OpenAI-compatible server."
)
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="The model's name there. Repeat it for a picker. Without it, a demo responder answers.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    default=600,
    help="How long the model's server may stay silent.",
)
@click.option("--system-prompt", default="", help="Sent to the model before the conversation.")
@click.option(
    "--context-tokens",
    type=int,
    help="The most that a prompt may hold. Default: what the model's server reports, less room for "
    "the reply, up to 32,000; else 8,000.",
)
@click.option(
    "--recall/--no-recall", default=True, help="Send earlier passages that fit a question."
)
@click.option(
    "--runtime",
    type=click.Choice(["micropython", "pyodide"]),
    help="The page's Python. Default: micropython, or pyodide with --package.",
)
@click.option(
    "--extension",
    type=click.Path(exists=True, dir_okay=False),
    help="A Python module of hooks to run in the page.",
)
@click.option(
    "--package",
    "packages",
    metavar="WHEEL_OR_NAME",
    multiple=True,
    help="A pure-Python package for the extension.",
)
@click.option(
    "--language", metavar="CODE", help="ar, de, en, es, ja or zh. Default: the browser's."
)
@click.option("--page-size", type=int, default=10, help="Messages per request.")
@click.option("--window-max", type=int, default=40, help="Messages kept in the page.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Server processes.")
def serve_command(**flags: Any) -> None:
    """Serve the chat page.

    OPENAI_API_KEY is the model server's key. STEADYCHAT_TOKEN sets the sign-in token, and makes it
    required on loopback too, as a reverse proxy needs.
    """
    from steadychat.cli.serving import serve

    source = click.get_current_context().get_parameter_source
    if flags["demo"] and source("db") == click.core.ParameterSource.ENVIRONMENT:
        flags["db"] = None  # The variable names the real database.
    if source("base_url") == click.core.ParameterSource.COMMANDLINE and not flags["models"]:
        raise click.UsageError("--base-url needs --model, the model's name on that server.")
    with clear_errors():
        serve(**flags)
