"""Keeps docs/command-line.md current. Run this file with Python to write that page again."""

from pathlib import Path

from click.testing import CliRunner

from steadychat.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "command-line.md"
INTRODUCTION = """\
# Command line

This page is what `--help` prints; `python tests/cli/test_reference.py` writes it.
"""


def reference():
    sections = [INTRODUCTION]
    for name in main.commands:
        shown = CliRunner().invoke(
            main, [name, "--help"], prog_name="steadychat", terminal_width=96
        )
        sections.append(f"## steadychat {name}\n\n```\n{shown.stdout}```\n")
    return "\n".join(sections)


def test_the_reference_is_what_help_prints():
    assert PAGE.read_text("utf-8") == reference(), f"Run: python {__file__}"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
