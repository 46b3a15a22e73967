"""What one user's import or deletion of a very long conversation costs another's requests."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from statistics import median

import httpx

from benchmarks import servers, workload
from benchmarks.api import PREFIX, api
from benchmarks.measure import milliseconds
from benchmarks.row import Goal, Row
from tests.postgres import Postgres

MESSAGES = 100_000
DATABASES = ["SQLite", "PostgreSQL"]
JOBS = ["import", "delete"]
PAUSE_SECONDS = 0.05
SHORT_REPLY = json.dumps({"size": 1, "every": 1})


def _beside(name, job, client, session):
    """Sends and reads in one conversation for as long as `job` runs."""
    sends, reads = [], []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(milliseconds, job)
        while not running.done():
            ask = {"session_id": session, "content": SHORT_REPLY}
            sends.append(milliseconds(lambda ask=ask: client.post("/messages", **ask)))
            reads.append(milliseconds(lambda: client.get("/history", session_id=session)))
            client.post("/stop", session_id=session)
            time.sleep(PAUSE_SECONDS)
    return {
        f"{name} (s)": running.result() / 1000,
        f"{name}: median send (ms)": median(sends),
        f"{name}: slowest send (ms)": max(sends),
        f"{name}: median read (ms)": median(reads),
        f"{name}: slowest read (ms)": max(reads),
    }


def contention(run):
    export = json.dumps(list(workload.messages(MESSAGES, ["prose", "Chinese"], 200))).encode()

    def take(database):
        with ExitStack() as stack:
            if database == "SQLite":
                db = stack.enter_context(servers.scratch_db())
            else:
                db = stack.enter_context(closing(Postgres())).new_database()
            [session] = servers.seed(db, workload.messages(20))
            server = stack.enter_context(servers.product(db))
            client, other = (stack.enter_context(api(server)) for _ in range(2))
            _beside("warm up", lambda: time.sleep(1), client, session)

            def upload():
                address = f"{server.address}{PREFIX}/import"
                httpx.post(address, content=export, timeout=600, trust_env=False).raise_for_status()

            figures = _beside("import", upload, client, session)
            [long] = (c for c in other.get("/sessions").json()["items"] if c["length"] == MESSAGES)
            address = f"/sessions/{long['id']}"
            return figures | _beside("delete", lambda: other.delete(address), client, session)

    run.interleave(run.chosen(DATABASES), take)


def _slowest_send(job):
    def figure(samples):
        return max(samples.worst(db, f"{job}: slowest send (ms)") for db in samples.values)

    return Goal(f"Another's send under 250 ms during a long {job}", figure, " ms", at_most=250)


ROWS = [
    Row(
        "contention",
        "Another user's requests while 100,000 messages are imported and deleted",
        contention,
        runs=1,
        goals=[*map(_slowest_send, JOBS)],
        sideways=True,
    )
]
