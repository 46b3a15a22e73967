"""The model of the DOM, held against a real one."""

import json
import random

import pytest
from axe_playwright_python.sync_playwright import Axe

from steadychat.render import to_html
from tests.render.dom import APPLY, FRAGMENTS, SHAPES, chunks, updates


def test_patches_build_the_same_dom_as_the_whole_html(steady_page):
    rng = random.Random(1)
    replies = [
        chunks("".join(rng.choices(FRAGMENTS, k=80)), rng.choice([1, 9])) for _ in range(200)
    ]
    replies += [chunks(shape(9_000), 60) for shape in SHAPES.values()]
    cases = [(updates(parts), to_html("".join(parts))) for parts in replies]
    differing = steady_page.evaluate(
        f"""cases => JSON.parse(cases).filter(([updates, html]) => {{
            const [streamed, whole] = [0, 1].map(() => document.createElement("div"));
            for (const patches of updates) ({APPLY})(streamed, patches);
            whole.innerHTML = html;
            return !streamed.isEqualNode(whole);
        }}).map(([, html]) => html)""",
        json.dumps(cases),
    )
    assert differing == []


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "chinese paragraph"])
def test_a_selection_in_the_growing_block_survives_to_the_end(steady_page, shape):
    selected = steady_page.evaluate(
        f"""updates => {{
            document.body.replaceChildren();
            let found = false;
            for (const patches of JSON.parse(updates)) {{
                ({APPLY})(document.body, patches);
                found ||= window.find("lantern");
            }}
            return getSelection().toString();
        }}""",
        json.dumps(updates(chunks(SHAPES[shape](6_000), 7))),
    )
    assert selected == "lantern"


def test_every_kind_of_block_passes_axe(steady_page):
    html = to_html(
        "- [x] done\n\n| | b |\n|-|-|\n| 1 | 2 |\n\n```py\nx\n```\n\n$$x$$\n\n"
        "![](https://a.example/c.png) [](https://a.example) [![b](https://a.example)](https://a.example)"
    )
    steady_page.set_content(
        f'<html lang="en"><title>Reply</title><main><h1>Reply</h1>{html}</main>'
        '<span id="copy-code-label" hidden>Copy</span><i id="show-image-label" hidden>Show</i>'
    )
    assert Axe().run(steady_page).response["violations"] == []
