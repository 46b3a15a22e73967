"""Correcting, marking and forking, in a short conversation and in a very long one."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks import servers, workload
from benchmarks.api import api
from benchmarks.measure import milliseconds
from benchmarks.row import Goal, Row

SIZES = {"200": 200, "100,000": 100_000}
REPEATS = 15
CORRECT = "correct a word of an early reply"


def _changes(client, session):
    items = client.get("/history", session_id=session, question=5, limit=40).json()["items"]
    reply = next(item for item in items if item["role"] == "assistant")
    path, window = f"/messages/{reply['id']}", {"first": items[0]["id"], "last": items[-1]["id"]}
    work = {
        CORRECT: lambda: client.patch(path, session_id=session, content=reply["content"] + " So."),
        "undo it": lambda: client.post(path + "/undo", session_id=session),
        "mark it": lambda: client.patch(path, session_id=session, left_out=True),
        "fetch what changed": lambda: client.get(
            "/history/changed", session_id=session, since=0, **window
        ),
    }
    rounds = [{name: milliseconds(act) for name, act in work.items()} for _ in range(REPEATS)]
    return {name: median(times[name] for times in rounds) for name in work}


def _fork(client, session, other):
    last, waits = client.get("/history", session_id=session).json()["items"][-1]["id"], []
    message = {"session_id": other, "role": "assistant", "content": "Hello"}
    with ThreadPoolExecutor(1) as pool:
        forking = pool.submit(
            milliseconds, lambda: client.post("/fork", session_id=session, message_id=last)
        )
        while not (waits and forking.done()):
            waits.append(milliseconds(lambda: client.post("/messages", **message)))
            time.sleep(0.05)
    return {"fork all of it": forking.result(), "slowest write of another meanwhile": max(waits)}


def revising(run):
    def take(name):
        with servers.scratch_db() as db:
            session, other = servers.seed(db, workload.messages(SIZES[name], ["prose"], 200), [])
            with servers.product(db) as server, api(server) as client:
                return _changes(client, session) | _fork(client, session, other)

    run.interleave(run.chosen(SIZES), take)


FLAT = Goal(
    "A correction in 100,000 messages, against one in 200",
    lambda samples: samples.median("100,000", CORRECT) / samples.median("200", CORRECT),
    "x",
    at_most=1.5,
)
ROWS = [Row("revising", "Revising, in ms, by messages", revising, 3, [FLAT], sideways=True)]
