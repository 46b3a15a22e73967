"""Puts a failure of the database or the disk into words that are fit to show the user."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from steadychat.model import ChatError

log = logging.getLogger("steadychat")

NO_SPACE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# SQLite reports a quota or a file size limit only as a write that failed.
SQLITE_NO_SPACE = {"SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"}
POSTGRESQL_DISK_FULL = "53100"


class Unavailable(ChatError):
    status = 503


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in NO_SPACE
        or getattr(cause, "sqlite_errorname", None) in SQLITE_NO_SPACE
        or getattr(cause, "sqlstate", None) == POSTGRESQL_DISK_FULL
    )


def explain(error: Exception) -> ChatError:
    """Also logs the cause, which may name files or hosts and so is not for the user."""
    if is_disk_full(error):
        said = "The server's disk is full. Try again once it has room."
    elif isinstance(error, OSError):
        said = "The server could not read or write a file. Try again shortly."
    else:
        said = "The database is unavailable. Try again shortly."
    log.warning("%s (%s)", said, getattr(error, "orig", error))
    return Unavailable(said)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
        raise explain(error) from error
