"""What the commands share: where the database is, and how an error is told."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
import platformdirs

from steadychat.model import LOCAL_USER, ChatError


def default_db(name: str = "chat") -> str:
    return str(platformdirs.user_data_path("steadychat", appauthor=False) / f"{name}.db")


db_option = click.option(
    "--db",
    metavar="PATH_OR_URL",
    envvar="STEADYCHAT_DB",
    show_envvar=True,
    help="A SQLite file or a postgresql:// URL. Default: a file in your user data folder.",
)
user_option = click.option(
    "--user", default=LOCAL_USER, help="Whose conversations, in a database with several users."
)


@contextmanager
def clear_errors() -> Iterator[None]:
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except DBAPIError as error:  # A full disk, say, or a lock that was never given up.
        cause = str(error.orig).partition("\n")[0]
        raise click.ClickException(f"The database failed: {cause}") from error
    except ChatError as error:
        raise click.ClickException(str(error)) from error
