"""The server under size and under load: a long conversation, and 200 replies at once."""

import asyncio
import hashlib
import json
import re
import shutil
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path
from statistics import median, quantiles

from websockets.asyncio.client import connect as connect_async
from websockets.sync.client import connect

from benchmarks import servers, workload
from benchmarks.api import api
from benchmarks.install import CACHE
from benchmarks.measure import milliseconds
from benchmarks.row import Goal, Row
from benchmarks.servers import OURS
from tests.postgres import Postgres, programs

SMALL, LARGE = 200, 100_000
DATABASES = ["SQLite", "PostgreSQL"]
WORK = ["open (ms)", "page (ms)", "jump (ms)", "send (ms)", "send and reply (ms)"]
PLACES = 10

READERS = 200
ORDER = {"size": 20_000, "shape": "unique words", "speed": 1000, "every": 0.02}
LOST, P99 = "chunks lost", "history p99 (ms)"
REQUESTS_A_SECOND = 20


def case(database, count):
    return f"{database}, {count:,} messages"


def _kept(name):
    """Where a seeded database is kept, for as long as the schema and the text stand."""
    recipe = [Path(workload.__file__), *(files("steadychat.store") / "migrations").rglob("*.py")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(recipe))).hexdigest()
    kept = CACHE / f"{digest[:12]}-{name}"
    for stale in set(CACHE.glob(f"*-{name}")) - {kept}:
        stale.unlink()
    return kept


def _sqlite(stack, count):
    kept, db = _kept(f"{count}.db"), stack.enter_context(servers.scratch_db())
    if not kept.exists():
        servers.seed(db, workload.messages(count))
        shutil.move(db, kept)
    return shutil.copy(kept, db)


def _postgres(stack, count):
    def run(program, *words):
        subprocess.run([programs() / program, *words], check=True, timeout=900)

    kept, server = _kept(f"{count}.dump"), stack.enter_context(closing(Postgres()))
    if not kept.exists():
        servers.seed(source := server.new_database(), workload.messages(count))
        run("pg_dump", "--format=custom", "--file", part := kept.with_suffix(".part"), source)
        part.rename(kept)
    run("pg_restore", "--jobs=2", "--dbname", db := server.new_database(), kept)
    run("vacuumdb", "--quiet", "--analyze", db)  # Else autovacuum would, during the runs.
    return db


def length(run):
    def take(name):
        client, session, count = served[name]
        # The same number of places at either size, so that the server's cache helps both alike.
        visits[name] += 1
        question = count // 2 * (1 + visits[name] % PLACES) // (PLACES + 1)
        there = {"session_id": session, "view": "page"}
        opened = milliseconds(lambda: client.first_html(session))
        start = time.perf_counter()
        cursor = client.get("/history", question=question, **there).json()["older_cursor"]
        jumped = (time.perf_counter() - start) * 1000
        paged = milliseconds(lambda: client.get("/history", before=cursor, **there))
        return dict(zip(WORK, [opened, paged, jumped, *_send(client, session)], strict=True))

    visits, served = Counter(), {}
    for database, fill in zip(DATABASES, [_sqlite, _postgres], strict=True):
        counts = {case(database, count): count for count in (SMALL, LARGE)}
        with ExitStack() as stack:
            for name in (names := run.chosen(counts)):
                server = stack.enter_context(servers.product(fill(stack, counts[name])))
                client = stack.enter_context(api(server))
                served[name] = (
                    client,
                    client.get("/sessions").json()["items"][0]["id"],
                    counts[name],
                )
                take(name)
            run.interleave(names, take)


def _send(client, session):
    """Until the question is stored, and until a reader has its stored one-line reply."""
    with connect(client.live(session), proxy=None) as socket:
        socket.recv(30)
        start = time.perf_counter()
        client.post("/messages", session_id=session, content='{"size": 1, "every": 1}')
        sent = time.perf_counter()
        while json.loads(socket.recv(30)).get("role") != "assistant":
            pass
        return (sent - start) * 1000, (time.perf_counter() - start) * 1000


def within(database):
    def figure(s):
        small, large = case(database, SMALL), case(database, LARGE)
        return max(s.median(large, name) / s.median(small, name) for name in WORK)

    return Goal(f"Open, page, jump and send within 1.2x on {database}", figure, "x", at_most=1.2)


async def _crowd(client, sessions, reference):
    """Readers only keep their frames; these are checked when the load is over."""
    streaming, done, waits, rates = set(), set(), [], []

    async def read(session):
        async with connect_async(client.live(session), proxy=None, max_queue=None) as socket:
            await socket.recv()
            async with sending:
                post = {"session_id": session, "content": json.dumps(ORDER)}
                await asyncio.to_thread(client.post, "/messages", **post)
            streaming.add(session)
            frames, began = [], time.monotonic()
            async for frame in socket:
                frames.append(frame)
                if frame.startswith('{"type":"message"') and '"role":"assistant"' in frame[:300]:
                    break
            done.add(session)
            patches = sum(frame.startswith('{"type":"patch"') for frame in frames)
            rates.append(patches / (time.monotonic() - began))
            return frames

    async def ask(question):
        query, asked = {"session_id": reference, "question": question}, time.monotonic()
        await asyncio.to_thread(client.get, "/history", view="page", **query)
        waits.append((time.monotonic() - asked) * 1000)

    sending, start, question = asyncio.Semaphore(4), time.monotonic(), 0
    async with asyncio.timeout(120), asyncio.TaskGroup() as tasks:
        readers = [tasks.create_task(read(session)) for session in sessions]
        while not done:  # By the clock, since waiting for a slow answer would hide the next ones.
            await asyncio.sleep(1 / REQUESTS_A_SECOND)
            if len(streaming) == len(sessions):
                question = (question + 37) % workload.ROUNDS
                tasks.create_task(ask(question + 1))
    if len(waits) < 100:
        raise TimeoutError("the replies took so long to start that they hardly overlapped")
    return [reader.result() for reader in readers], waits, rates, time.monotonic() - start


def load(run):
    words = re.compile(r"w[0-9a-f]{18}").findall
    expected = words(workload.reply(ORDER["size"], ORDER["shape"]))

    def lost(frames):
        """Chunks that the stream skipped, or that the stored message at its end lacks.

        That message replaces the bubble, so it may be the first to bring the last few chunks.
        """
        streamed, stored = set(words("".join(frames[:-1]))), set(words(frames[-1]))
        return len(set(expected[: len(streamed)]) - streamed | set(expected) - stored)

    def take(_):
        with servers.scratch_db() as db:
            reference, *sessions = servers.seed(db, workload.conversation(), *[[]] * READERS)
            limits = {"max_replies": READERS, "max_connections": READERS}
            with servers.product(db, **limits) as server, api(server) as client:
                before = server.cpu()
                # In a thread, since Playwright's own event loop occupies this one.
                with ThreadPoolExecutor(1) as pool:
                    crowd = pool.submit(asyncio.run, _crowd(client, sessions, reference))
                    received, waits, rates, seconds = crowd.result()
                busy = (server.cpu() - before) / seconds
        return {
            LOST: sum(map(lost, received)),
            "history median (ms)": median(waits),
            P99: quantiles(waits, n=100, method="inclusive")[98],
            "updates a second": median(rates),
            "server CPU (% of a core)": busy * 100,
        }

    run.interleave([OURS], take)


ROWS = [
    Row("length", "100,000 messages against 200", length, 50, [*map(within, DATABASES)]),
    Row(
        "load",
        "200 replies to 200 readers, 50 chunks a second each",
        load,
        runs=1,
        goals=[
            Goal("Nothing lost", lambda s: s.worst(OURS, LOST), at_most=0),
            Goal("15 updates a second", lambda s: s.median(OURS, "updates a second"), at_least=15),
            Goal("History under 100 ms at p99", lambda s: s.median(OURS, P99), " ms", at_most=100),
        ],
    ),
]
