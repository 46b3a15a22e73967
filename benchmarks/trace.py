"""Says where a page's main thread spent its time, from a Chromium trace."""

import json
from collections import Counter
from contextlib import contextmanager

from benchmarks.install import CACHE

CATEGORIES = ["devtools.timeline", "disabled-by-default-devtools.timeline", "v8", "v8.execute"]
FILE = CACHE / "trace.json"


@contextmanager
def printed(browser, page):
    browser.start_tracing(page=page, path=FILE, categories=CATEGORIES)
    try:
        yield
    finally:
        events = json.loads(browser.stop_tracing())["traceEvents"]
    tasks = _tasks(_main_thread(events))
    total, calls = Counter(), Counter()
    for _, own, counts in tasks:
        total.update(own)
        calls.update(counts)
    print(f"\nMain thread: {total.total():.0f} ms of CPU. DevTools opens {FILE}")
    print(f"{'self ms':>9} {'calls':>7}")
    for name, spent in total.most_common(22):
        print(f"{spent:9.1f} {calls[name]:7} {name}")
    print(f"Longest tasks\n{'at ms':>9} {'wall':>7} {'CPU':>7}")
    for task, own, _ in sorted(tasks, key=lambda task: -task[1].total())[:8]:
        at = (task["ts"] - tasks[0][0]["ts"]) / 1000
        parts = ", ".join(f"{name} {spent:.0f}" for name, spent in own.most_common(4))
        print(f"{at:9.0f} {task['dur'] / 1000:7.1f} {own.total():7.1f} {parts}")


def _main_thread(events):
    """The timed events of the busiest renderer's main thread, parents before their children."""
    named = [e for e in events if e["args"].get("name") == "CrRendererMain"]
    threads = {(e["pid"], e["tid"]): [] for e in named}
    for event in events:
        if event["ph"] == "X" and "dur" in event and (event["pid"], event["tid"]) in threads:
            threads[event["pid"], event["tid"]].append(event)
    return sorted(max(threads.values(), key=len), key=lambda e: (e["ts"], -e["dur"]))


def _tasks(events):
    """Each outermost event, with the self time and the count of all that ran in it, by name."""
    tasks, stack = [], []
    for event in events:
        while stack and stack[-1]["ts"] + stack[-1]["dur"] <= event["ts"]:
            stack.pop()
        if not stack:
            tasks.append((event, Counter(), Counter()))
        _, own, counts = tasks[-1]
        name, spent = _name(event), event.get("tdur", 0) / 1000
        own[name] += spent
        counts[name] += 1
        if stack:
            own[_name(stack[-1])] -= spent
        stack.append(event)
    return tasks


def _name(event):
    data = event["args"].get("data") or {}
    detail = data.get("functionName") or (event["name"] == "EventDispatch" and data["type"])
    return f"{event['name']} {detail}" if detail else event["name"]
