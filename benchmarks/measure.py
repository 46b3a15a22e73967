"""A browser tab and everything that is measured in it, in the same way for every contestant."""

import json
import time
from contextlib import closing, contextmanager, nullcontext

import psutil
from playwright.sync_api import TimeoutError as NoAnswer

from benchmarks import trace
from benchmarks.install import HERE

PROBE = (HERE / "probe.js").read_text()
MB = 2**20
SLOW_NETWORK = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1_600_000 / 8,
    "uploadThroughput": 750_000 / 8,
}


class Tab:
    """A page in a new browser context, so with nothing cached."""

    def __init__(self, browser, tracing=False):
        self.browser, self.tracing = browser, tracing
        self.page = browser.new_page(viewport={"width": 1280, "height": 800})
        self.cdp = self.page.context.new_cdp_session(self.page)
        self.cdp.send("Performance.enable", {"timeDomain": "threadTicks"})
        self._reports = {}
        self.page.on("console", self._hear)
        self.rest()  # The new renderer's own start is no part of any contestant's time.

    def close(self):
        self.page.close()

    def _hear(self, message):
        if message.text.startswith("bench "):
            name, value = json.loads(message.text.removeprefix("bench "))
            self._reports[name] = value

    def rest(self, seconds=0.3):
        self.page.wait_for_timeout(seconds * 1000)

    def when(self, name, seconds=30):
        """Milliseconds from the start of the navigation until the probe saw `name`."""
        deadline = time.monotonic() + seconds
        while name not in self._reports:
            if time.monotonic() > deadline:
                raise TimeoutError(f"timed out after {seconds} s")
            self.rest(0.05)
        return self._reports.pop(name)

    def slow_down(self):
        self.cdp.send("Network.enable")
        self.cdp.send("Network.emulateNetworkConditions", SLOW_NETWORK)
        self.cdp.send("Emulation.setCPUThrottlingRate", {"rate": 4})

    def open(self, url, marker, python, seconds=60):
        """When `marker` was first painted in view and, with `python`, when Python was ready."""
        watch = f"bench.see({marker!r}); {'bench.seeReady()' if python else ''}"
        self.page.add_init_script(f"if (window === top) {{ {PROBE}; {watch} }}")
        try:
            self.page.goto(url, wait_until="commit", timeout=seconds * 1000)
        except NoAnswer:
            raise TimeoutError(f"timed out after {seconds} s") from None
        times = {"visible (ms)": self.when(marker, seconds)}
        return times | ({"Python ready (ms)": self.when("ready", seconds)} if python else {})

    def type(self, selector, text):
        self.page.evaluate("selector => document.querySelector(selector).focus()", selector)
        self.page.keyboard.insert_text(text)

    def enter(self, marker):
        """Milliseconds from pressing Enter until `marker` is painted in view."""
        return self._answer("keydown", lambda: self.page.keyboard.press("Enter"), marker)

    def click(self, selector, marker):
        return self._answer("click", lambda: self.page.click(selector), marker)

    def _answer(self, event, act, marker):
        self.page.evaluate("([type, marker]) => bench.seeAfter(type, marker)", [event, marker])
        act()
        return self.when(marker) - self.when("input")

    def traced(self):
        return trace.printed(self.browser, self.page) if self.tracing else nullcontext()

    @contextmanager
    def working(self):
        """Gives a dict that afterwards says what the main thread spent on the block."""
        spent = {}
        self.page.evaluate("bench.countLongTasks()")
        with self.traced():
            before = self._metric("ThreadTime")
            yield spent
            spent["main-thread CPU (ms)"] = (self._metric("ThreadTime") - before) * 1000
        spent["tasks over 50 ms"] = self.page.evaluate("bench.longTasks.length")

    def _metric(self, name):
        metrics = self.cdp.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == name)

    def renderer_memory(self):
        """Resident megabytes of the largest renderer, which is this tab's, after a collection."""
        self.cdp.send("HeapProfiler.collectGarbage")
        session = self.browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        renderers = [psutil.Process(p["id"]) for p in processes if p["type"] == "renderer"]
        sizes = max((renderer.memory_full_info() for renderer in renderers), key=lambda s: s.rss)
        return {"renderer (MB)": sizes.rss / MB, "of which private (MB)": sizes.uss / MB}

    def heaps(self):
        """Megabytes in use after a collection."""
        wasm = self.page.evaluate("bench.wasmBytes()")
        self.cdp.send("HeapProfiler.collectGarbage")
        usage = self.cdp.send("Runtime.getHeapUsage")
        sizes = {
            "JavaScript (MB)": usage["usedSize"] / MB,
            "DOM (MB)": usage["embedderHeapUsedSize"] / MB,
            "WebAssembly (MB)": wasm / MB,
        }
        return {"in all (MB)": sum(sizes.values()), **sizes}


def tab(browser, tracing=False):
    return closing(Tab(browser, tracing))


def milliseconds(act):
    start = time.perf_counter()
    act()
    return (time.perf_counter() - start) * 1000
