"""Taking the replies out as a manuscript, over HTTP."""

from benchmarks import servers, workload
from benchmarks.api import api
from benchmarks.measure import milliseconds
from benchmarks.row import Goal, Row

BOOK = "a 300,000-word book"
# The number of messages, and the length of an answer.
INPUTS = {"200 messages": (200, 200), BOOK: (400, 9000), "100,000 messages": (100_000, 200)}


def manuscript(run):
    def take(name):
        count, size = INPUTS[name]
        with servers.scratch_db() as db:
            [session] = servers.seed(db, workload.messages(count, ["prose"], size))
            with servers.product(db) as server, api(server) as client:
                export = f"/sessions/{session}/export"
                work = {
                    "Markdown": lambda: client.get(export, format="manuscript"),
                    "Word": lambda: client.get(export, format="word"),
                    "printable page": lambda: client.get(f"{server.address}/manuscript/{session}"),
                    "Word, ten replies": lambda: client.get(
                        export, format="word", first=5, last=14
                    ),
                }
                return {form: milliseconds(act) for form, act in work.items()}

    run.interleave(run.chosen(INPUTS), take)


GOAL = Goal("The book as Word", lambda samples: samples.median(BOOK, "Word"), "ms", at_most=5000)
ROWS = [Row("manuscript", "A manuscript, in ms", manuscript, runs=3, goals=[GOAL], sideways=True)]
