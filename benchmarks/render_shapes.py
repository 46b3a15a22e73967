"""The cost of streaming each shape of reply: `python -m benchmarks.render_shapes [SHAPE]…`."""

import json
import sys
import time

from playwright.sync_api import sync_playwright

from steadychat.render import highlight
from steadychat.server.web import WEB
from steadychat.testing.chromium import launch_chromium
from tests.render.dom import APPLY, SHAPES, chunks, updates

SHORT, LONG = 30_000, 300_000
STYLES = WEB / "styles"
PLAY = f"""updates => {{
    const root = document.querySelector(".prose");
    for (const patches of JSON.parse(updates)) {{
        ({APPLY})(root, patches);
        root.offsetHeight;
    }}
}}"""


def measure(browser, text):
    """Server seconds, bytes, and seconds of the page's CPU for patching, style and layout."""
    highlight._line.cache_clear()
    started = time.process_time()
    patches = updates(chunks(text, 60))
    server = time.process_time() - started
    sent = json.dumps(patches)
    css = "".join((STYLES / name).read_text() for name in ("base.css", "prose.css"))
    page = browser.new_page()
    page.set_content(f'<!doctype html><style>{css}</style><div class="prose" style="width:44rem">')
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def thread_time():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    started = thread_time()
    page.evaluate(PLAY, sent)
    layout = thread_time() - started
    page.close()
    return server, len(sent), layout


if __name__ == "__main__":
    print("| Shape | Server, µs an update | Page, µs an update | Server | Bytes | Page |")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for name in sys.argv[1:] or SHAPES:
            updates([SHAPES[name](200)])  # Loads the lexer.
            texts = [SHAPES[name](size)[:size] for size in (SHORT, LONG)]
            runs = [[measure(browser, text) for text in texts] for _ in range(3)]
            short, long = (
                [min(figures) for figures in zip(*tries, strict=True)]
                for tries in zip(*runs, strict=True)
            )
            count = LONG / 60
            cells = [f"{long[i] / count * 1e6:.0f}" for i in (0, 2)]
            cells += [f"{b / a:.1f}x" for a, b in zip(short, long, strict=True)]
            print("|", " | ".join([name, *cells]), "|", flush=True)
