"""The library's calls, and the first start on a database of the first release."""

import gzip
import sqlite3
from contextlib import closing
from itertools import accumulate
from statistics import median

from benchmarks import servers, workload
from benchmarks.install import HERE
from benchmarks.measure import milliseconds
from benchmarks.row import Row
from steadychat import Chat

SIZES = {"200": 200, "100,000": 100_000}
RELEASED = HERE.parent / "tests" / "store" / "released" / "sqlite.db.gz"
PK, SESSION, REPEATS = 1000, "long", 9


def _write_released(db, messages):
    """Adds a conversation to a database that 0.1.0 wrote. The upgrade makes its index anew."""
    db.write_bytes(gzip.decompress(RELEASED.read_bytes()))
    reaches = accumulate(len(message["content"].encode()) + 16 for message in messages)
    rows = [
        {"conversation": PK, "seq": seq, "reach": reach, **message}
        for seq, (message, reach) in enumerate(zip(messages, reaches, strict=True), 1)
    ]
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(
            "INSERT INTO conversations VALUES (?, ?, 'ann', '', 0, 0, ?, ?, 0, 0, NULL, NULL)",
            (PK, SESSION, len(rows), len(rows)),
        )
        connection.executemany(
            "INSERT INTO messages VALUES (:conversation + :seq, 'm' || :seq, :conversation, :seq,"
            " :seq - 1, 0, :seq, (:seq + 1) / 2, :reach, 0, :role, 'complete', NULL, NULL)",
            rows,
        )
        connection.executemany(
            "INSERT INTO bodies VALUES (:conversation + :seq, :content, '')", rows
        )


def _calls(chat):
    numbers = iter(range(REPEATS))
    work = {
        "`read`": lambda: chat.read(SESSION, user="ann"),
        "`search`": lambda: chat.search("copper bridge", user="ann"),
        "`append`": lambda: chat.append(SESSION, "Hello", user="ann"),
        "`update`": lambda: chat.update(SESSION, "m10", f"Text {next(numbers)}", user="ann"),
        "`fork` at message 100": lambda: chat.fork(SESSION, "m100", user="ann"),
    }
    return {name: median(milliseconds(act) for _ in range(REPEATS)) for name, act in work.items()}


def library(run):
    def take(name):
        messages = list(workload.messages(SIZES[name], ["prose", "Chinese"], 200))
        with servers.scratch_db() as db:
            _write_released(db, messages)
            upgrade = milliseconds(lambda: Chat(lambda turn: (), db).close())
            with closing(Chat(lambda turn: (), db)) as chat:
                return {"upgrade from 0.1.0": upgrade} | _calls(chat)

    run.interleave(run.chosen(SIZES), take)


ROWS = [Row("library", "The library, in ms, by messages", library, runs=2, sideways=True)]
