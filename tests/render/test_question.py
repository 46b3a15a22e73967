import pytest

from steadychat.render import question_to_html
from tests.render.dom import parse


def blocks(text):
    return [(node.tag, node.text) for node in parse(question_to_html(text)).children]


@pytest.mark.parametrize(
    "text",
    [
        "# class\n    def __init__(s):\n\treturn 2*w*h\n\n\n- *a* $x$ \\* <b> &amp; [a](b) [1]",
        "  Title\n~~~~~\n> it`s | a |\n|---|",
        "```print(1) and more\nx\n```",
    ],
)
def test_a_question_shows_as_it_was_typed(text):
    (paragraph,) = parse(question_to_html(text)).children
    assert [node.data for node in paragraph.children] == [text]


def test_fences_are_code_blocks_closed_or_not():
    text = "Why\n\n  ```py\n  if a:\n    b\n  ```\nand\n```\nc\nd"
    assert blocks(text) == [("p", "Why"), ("div", "if a:\n  b"), ("p", "and"), ("div", "c\nd")]


def test_backticks_addresses_and_embedded_images_are_formatted():
    image = "data:image/png;base64," + "A" * 20_000
    root = parse(question_to_html(f"`https://a.example` 见https://b.example/a_b。![c]({image})"))
    assert [code.text for code in root.all("code")] == ["https://a.example"]
    assert [link.attributes["href"] for link in root.all("a")] == ["https://b.example/a_b"]
    assert [img.attributes["src"] for img in root.all("img")] == [image]


def test_each_paragraph_has_its_own_direction():
    root = parse(question_to_html("API چیست و چرا\n\nIn English\n\nplease"))
    assert [p.attributes["dir"] for p in root.children] == ["rtl", "auto"]
