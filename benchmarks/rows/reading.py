"""Finding one's way in a long conversation: the outline, and stepping through matches."""

from statistics import median

from benchmarks import servers, workload
from benchmarks.api import api
from benchmarks.measure import milliseconds
from benchmarks.row import Row

# The number of messages, and how many of them there are to a heading.
INPUTS = {
    "200, many headings": (200, 2),
    "100,000, many headings": (100_000, 2),
    "100,000, two headings": (100_000, 50_000),
}
REPEATS = 9


def _book(count, every):
    for index, message in enumerate(workload.messages(count)):
        if index % every == 1:
            message["content"] = f"# Chapter {index}\n\n{message['content']}"
        yield message


def _times(client, session, count):
    def get(path, **query):
        return client.get(path, session_id=session, **query).json()

    middle = get("/history", question=count // 4)["items"][0]["id"]
    work = {
        "outline, latest page": lambda: get("/outline", view="page"),
        "outline, at the middle": lambda: get("/outline", view="page", around=middle),
        "a page of messages, with dates": lambda: get("/history", view="page", around=middle),
        "search, with its count": lambda: get("/search", q="harbour "),
        "search, oldest first": lambda: get("/search", q="harbour ", order="oldest"),
        "next match, common": lambda: get(
            "/search/marked", q="harbour ", message_id=middle, step=1
        ),
        "next match, rare": lambda: get("/search/marked", q="Q7 ", message_id=middle, step=1),
    }
    return {name: median(milliseconds(act) for _ in range(REPEATS)) for name, act in work.items()}


def reading(run):
    def take(name):
        count, every = INPUTS[name]
        with servers.scratch_db() as db:
            [session] = servers.seed(db, _book(count, every))
            with servers.product(db) as server, api(server) as client:
                return _times(client, session, count)

    run.interleave(run.chosen(INPUTS), take)


ROWS = [Row("reading", "Outline and search, in ms, by messages", reading, runs=3, sideways=True)]
