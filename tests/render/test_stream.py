import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadychat.render import Stream, document, pieces, syntax, to_html
from tests.render.dom import FRAGMENTS, SHAPES, Node, chunks, parse, updates

markdown = st.lists(st.sampled_from(FRAGMENTS), min_size=10, max_size=120).map("".join)


def streamed(parts):
    root = Node("root")
    for patches in updates(parts):
        root.apply(patches)
    return root


@pytest.mark.parametrize("piece", [pieces.PIECE, 24])
@settings(derandomize=True, deadline=None, max_examples=150)
@given(text=markdown, size=st.sampled_from([1, 2, 7, 60]))
def test_any_chunking_ends_as_the_whole_text_renders(piece, text, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE", piece)
        patch.setattr(pieces, "LONG_LINE", piece * 2)
        patch.setattr(pieces, "WINDOW", piece * 5)
        patch.setattr(document, "GROUP", piece // 12)
        patch.setattr(document, "FULL", dict.fromkeys(document.FULL, piece // 12))
        assert streamed(chunks(text, size)) == parse(to_html(text))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(before=markdown, after=markdown)
def test_a_page_can_attach_in_mid_reply(before, after):
    stream = Stream()
    stream.feed(before)
    root = parse(stream.html())
    root.apply(stream.feed(after) + stream.finish())
    assert root == parse(to_html(before + after))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_growing_block_only_appends(shape):
    text = SHAPES[shape](10_000)
    words = text.replace("\n", "\n\0").replace(" ", " \0").replace("。", "。\0").split("\0")
    assert [patch for patches in updates(words) for patch in patches if patch[2]] == []
    assert streamed(words) == parse(to_html(text))


@pytest.mark.parametrize("shape", SHAPES)
def test_ten_times_the_text_costs_ten_times_the_parsing_and_bytes(shape, monkeypatch):
    def cost(size):
        parsed = []
        monkeypatch.setattr(pieces, "parse", lambda s: parsed.append(len(s)) or syntax.parse(s))
        sent = len(json.dumps(updates(chunks(SHAPES[shape](size), 400))))
        return sum(parsed), sent

    for small, large in zip(cost(12_000), cost(120_000), strict=True):
        assert large < 12 * small


@pytest.mark.parametrize(
    "text",
    [
        "Some **bold** and *slanted* and `code` and ~~gone~~ words.",
        "See [the docs](https://example.com/a) now.",
        "So $x^2$ and \\(y\\) give\n\n$$\nx\n=\ny\n$$\n\nand\n\\[z\\]\nat last.",
        "Steps\n- one\n- two\n\n- loose now\n\n10. ten\n\n---\n\n## Next",
        "Look:\n| a | b |\n|---|---|\n| one<br>two | 2 |\n| three | 4 |\n\nDone.",
        "H<sub>2</sub>O is ![it](data:image/png;base64," + "A" * 999 + ") and [1] so.",
        "Then\n\n\\begin{aligned}\na &= b\n\\end{aligned}\n\nholds.",
        "- [ ] open\n- [x] done\n\n```text\nplain\n```\nafter 😀 it",
    ],
)
def test_half_written_syntax_is_never_shown_and_taken_back(text):
    *fed, finished = updates(text)
    assert [patch for patches in fed for patch in patches if patch[2]] == []
    assert finished == []


def test_a_mark_that_never_closes_does_not_hold_the_reply_back():
    stream = Stream()
    for chunk in chunks("A *star " + "and more " * 50 + "end", 5):
        stream.feed(chunk)
    assert parse(stream.html()).text.endswith("end")


def test_a_late_definition_changes_only_the_paragraph_that_uses_it():
    *_, finished = updates("Kept.\n\nSee [docs].\n\nAlso kept.\n\n[docs]: https://example.com\n")
    assert {path[0] for path, *_ in finished} == {1}
    assert 'href="https://example.com"' in finished[-1][3]
