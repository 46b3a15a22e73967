"""Puts a failure of the database or the disk into words that are fit to show the user."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from steadychat.model import ChatError, DiskFull, Unavailable

log = logging.getLogger("steadychat")

NO_SPACE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def explain(error: Exception) -> ChatError:
    """Also logs the cause, which may name files or hosts and so is not for the user."""
    if not isinstance(error, OSError):
        said = Unavailable("The database is unavailable. Try again shortly.")
    elif error.errno in NO_SPACE:
        said = DiskFull("The server's disk is full. Free some space and try again.")
    else:
        said = Unavailable("The server could not reach a file or service. Try again shortly.")
    log.warning("%s (%s)", said, getattr(error, "orig", error))
    return said


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
        raise explain(error) from error
