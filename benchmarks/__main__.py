"""python -m benchmarks [ROW]..."""

import time

import click
from playwright.sync_api import sync_playwright

from benchmarks import report
from benchmarks.install import CACHE
from benchmarks.row import Run
from benchmarks.rows import ROWS
from steadychat.testing import launch_chromium


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice([*ROWS, "all"]))
@click.option("--runs", type=click.IntRange(1), help="Runs of each subject, if not the row's own.")
@click.option("--only", multiple=True, help="A subject's name, or a part of it between commas.")
@click.option("--trace", is_flag=True, help="Say where the main thread's time went; keep nothing.")
@click.option("--docs", is_flag=True, help="Write docs/performance.md from the kept results.")
def main(rows, runs, only, trace, docs):
    """Measures the named rows and prints them, beside the kept results of subjects left out."""
    if not rows and not docs:
        raise click.UsageError("Name some rows, or all.")
    CACHE.mkdir(exist_ok=True)
    for name in ROWS if "all" in rows else rows:
        row, start = ROWS[name], time.monotonic()
        click.secho(row.title, bold=True)
        with sync_playwright() as playwright, launch_chromium(playwright) as browser:
            run = Run(browser, runs or (1 if trace else row.runs), only, trace, bool(runs))
            row.measure(run)
            if not trace:
                samples = report.keep(name, run.samples, browser)
                click.echo(f"\n{report.figures(name, samples)}\n")
                click.echo(report.goals({name: samples}) if row.goals else "")
        click.echo(f"That took {time.monotonic() - start:.0f} s.\n")
    if docs:
        report.write_doc()


main()
