"""`steadychat check` on our page and the peers: python -m benchmarks.rows.checked [NAME]...

It gives verdicts rather than timings, so it is a command of its own. The table is for
docs/testing.md, and each page's report is left in benchmarks/.cache.
"""

import json
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks import servers, workload
from benchmarks.install import CACHE
from steadychat.testing.checking.finding import Target
from steadychat.testing.checking.screens import SCREENS, trials
from steadychat.testing.verdicts import BOUNDED, FILLED, FOLLOWS, SELECTION, STILL, html

RULES = [STILL, FILLED, BOUNDED, FOLLOWS, SELECTION]
ORDER = json.dumps({"size": 12_000, "speed": workload.SPEED})


@contextmanager
def served(name):
    """The Python peers stream no reply here, and take long to open: they get one screen."""
    if name in servers.FRAMEWORKS:
        with servers.framework(name) as server:
            yield Target(server.address, timeout=180), ["desktop"]
    else:
        with servers.pages({name}) as pages:
            yield Target(pages[name][0], send=ORDER), list(SCREENS)


def cell(rule, done):
    verdicts = [(t.screen, v) for t in done for v in t.verdicts if v.rule == rule]
    if failed := [(screen, v) for screen, v in verdicts if v.faults]:
        fault = failed[0][1].faults[0]
        if rule == BOUNDED:
            return f"**{fault.amount:,.0f} bubbles**"
        return f"**{fault.kind}** on {len(failed)} of {len(verdicts)}"
    return " / ".join(sorted({verdict.outcome for _, verdict in verdicts})) or "–"


def main(names):
    print("| Page |", " | ".join(RULES), "|")
    print("| --- " * (len(RULES) + 1) + "|")
    for name in names:
        with served(name) as (target, screens), sync_playwright() as playwright:
            began = time.monotonic()
            done = list(trials(playwright, target, screens))
        (CACHE / f"checked {name}.html").write_text(html(name, done), "utf-8", "replace")
        print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
        for trial in done:
            lines = (f"{v.rule}: {v.outcome}, {v.reason}" for v in trial.verdicts)
            print(f" {trial.screen}. {trial.found}", *lines, sep="\n  ", file=sys.stderr)
        print(f"| {name} |", " | ".join(cell(rule, done) for rule in RULES), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [servers.OURS, *servers.REACT, *servers.FRAMEWORKS])
