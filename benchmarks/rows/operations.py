"""The work that has no peer and no goal: the commands, search, cuts, deletion and the list."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks import servers, workload
from benchmarks.api import api
from benchmarks.measure import milliseconds
from benchmarks.row import Row

# The number of messages, their shapes, the length of an answer, and the other conversations.
INPUTS = {
    "200 mixed": (200, ["prose", "Chinese"], 200, 10),
    "100,000 mixed": (100_000, ["prose", "Chinese"], 200, 2000),
    "2,000 Chinese": (2000, ["Chinese"], 2000, 10),
    "2,000 code-heavy": (2000, ["code-heavy"], 2000, 10),
}
QUERIES = {"a common word": "harbour ", "a rare word": "Q7 ", "a prefix": "lant"}


def command(*words):
    line = [Path(sys.executable).with_name("steadychat"), *words]
    return milliseconds(lambda: subprocess.run(line, check=True, capture_output=True, timeout=300))


def _over_http(client, session, count, queries):
    def search(query):
        if not client.get("/search", q=query).json()["items"]:
            raise RuntimeError(f"The search for {query!r} found nothing")

    def post(path, **fields):
        answers.append(client.post(path, session_id=session, **fields).json())

    answers = []
    middle = client.get("/history", session_id=session, question=count // 4).json()["items"][0]
    work = {
        "first HTML, nothing cached": lambda: client.first_html(session),
        "list conversations": lambda: client.get("/sessions"),
        **{f"search for {kind}": lambda q=query: search(q) for kind, query in queries.items()},
        "truncate half": lambda: post("/truncate", message_id=middle["id"]),
        "restore it": lambda: post("/restore", cut_id=answers[-1]["cut_id"]),
        "delete": lambda: client.delete(f"/sessions/{session}"),
    }
    return {name: milliseconds(act) for name, act in work.items()}


def operations(run):
    def take(name):
        count, shapes, size, others = INPUTS[name]
        queries = QUERIES | ({"a Chinese word": "灯笼"} if "Chinese" in shapes else {})
        with servers.scratch_db() as db:
            file = db.with_name("conversation.json")
            file.write_text(json.dumps(list(workload.messages(count, shapes, size))))
            times = {"start the command (`--help`)": command("--help")}
            warm_up, *_ = servers.seed(db, *[[{"role": "user", "content": "Hello"}]] * others)
            times["import"] = command("import", file, "--db", db)
            with servers.product(db) as server, api(server) as client:
                session = client.get("/sessions").json()["items"][0]["id"]
                client.first_html(warm_up)
                for form in ("json", "markdown"):
                    times[f"export as {form}"] = command(
                        "export", session, "--db", db, "--format", form
                    )
                return times | _over_http(client, session, count, queries)

    run.interleave(run.chosen(INPUTS), take)


ROWS = [Row("operations", "Other work, in ms, by messages", operations, runs=3, sideways=True)]
