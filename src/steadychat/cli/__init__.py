"""The `steadychat` command."""

import io
import sys

import click

from steadychat.cli.check import check_command
from steadychat.cli.serve import serve_command
from steadychat.cli.transfer import export_command, import_command


@click.group(commands=[serve_command, import_command, export_command, check_command])
@click.version_option(package_name="steadychat")
def main() -> None:
    """The chat page that holds still."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot take every character.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
