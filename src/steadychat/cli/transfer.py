"""`steadychat import` and `steadychat export`. Slow imports wait until a command runs."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

import click

from steadychat.cli.options import clear_errors, db_option, default_db, user_option
from steadychat.model import ChatError

if TYPE_CHECKING:
    from steadychat.store import Store
    from steadychat.transfer import Format

QUESTION = click.IntRange(1, 2**31 - 1)
CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


@click.command("import")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
@db_option
@user_option
def import_command(files: tuple[str, ...], db: str | None, user: str) -> None:
    """Import other products' exports, or steadychat's own, zipped or not.

    Reads ChatGPT, Claude, DeepSeek, Google AI Studio, Grok, Open WebUI, SillyTavern, ShareGPT and
    OpenAI files.

    Prints a line for each conversation: its id, number of messages and title, separated by tabs.
    Importing a newer export adds only what is new. A file named - is standard input.
    """
    from steadychat.store import Store

    failures = []
    with clear_errors(), closing(Store(db or default_db())) as store:
        for path in files:
            name = click.format_filename(path)
            try:
                _import(store, user, path, name)
            except BrokenPipeError:
                raise
            except (ChatError, OSError) as error:
                failures.append(f"Error: {name}: {error}")
    for failure in failures:  # Last, where the other files' lines cannot push them out of view.
        _note(failure)
    sys.exit(1 if failures else 0)


@click.command("export")
@click.argument("session_id")
@click.option(
    "--format",
    type=click.Choice(["json", "markdown", "manuscript", "word"]),
    default="json",
    show_default=True,
    help="JSON has every earlier version too, and imports back whole. A manuscript is the replies"
    " alone, as Markdown; word is the same as a .docx file.",
)
@click.option("--first", type=QUESTION, metavar="N", help="Begin a manuscript at question N.")
@click.option("--last", type=QUESTION, metavar="N", help="End it with the reply to question N.")
@click.option(
    "--output",
    type=click.File("wb", lazy=True),
    default="-",
    metavar="FILE",
    help="Write here. Use it in Windows PowerShell, whose > changes the bytes.",
)
@db_option
@user_option
def export_command(
    session_id: str,
    format: "Format",
    first: int | None,
    last: int | None,
    output: IO[bytes],
    db: str | None,
    user: str,
) -> None:
    """Write a conversation to standard output or a file. Text is in UTF-8."""
    from steadychat.store import Store
    from steadychat.transfer import Range, export

    if format == "word" and output.name == "-" and sys.stdout.isatty():
        raise click.UsageError("A Word document is not text. Add --output book.docx")
    db = db or default_db()
    if "://" not in db and not Path(db).expanduser().exists():  # Opening it would create it.
        raise click.ClickException(f"There is no database at {db}.")
    with clear_errors(), closing(Store(db)) as store:
        for chunk in export(store, user, session_id, format, Range(first, last)):
            click.echo(chunk, output, nl=False)


def _import(store: "Store", user: str, path: str, name: str) -> None:
    from steadychat.transfer import Imported, Skipped, import_file

    chats = added = skipped = 0
    with _seekable(path) as file, _progress(name) as advance:
        for event in import_file(store, user, file, "" if path == "-" else Path(name).name):
            advance(event.progress)
            if isinstance(event, Skipped):
                _note(f"{name}: skipped {event.what}: {event.why}.")
                skipped += event.count
            if not isinstance(event, Imported):
                continue
            chat, chats, added = event.conversation, chats + 1, added + event.added
            print(chat.id, chat.length, CONTROL.sub(" ", chat.title), sep="\t", flush=True)
            if event.set_aside:
                _note(
                    f"{name}: “{chat.title}” differs here, so what is new ({event.set_aside:,} in"
                    " all) is kept as another version, at the message where the two part."
                )
    _note(f"{name}: conversations: {chats:,}; new messages: {added:,}; skipped: {skipped:,}.")


def _note(text: str) -> None:
    """Titles and member names are other people's text, and must not steer the terminal."""
    print(CONTROL.sub(" ", text), file=sys.stderr)


@contextmanager
def _seekable(path: str) -> Iterator[IO[bytes]]:
    with click.open_file(path, "rb") as file:
        if file.seekable():
            yield file
        else:
            with TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


@contextmanager
def _progress(name: str) -> Iterator[Callable[[float], None]]:
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, SpinnerColumn

    columns = SpinnerColumn(), *Progress.get_default_columns()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(escape(name), total=1)
        yield lambda share: bar.update(task, completed=share)
