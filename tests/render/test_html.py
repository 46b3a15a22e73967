import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadychat.render import highlight, to_html
from tests.render.dom import FRAGMENTS, SHAPES, parse


def render(text):
    return parse(to_html(text))


def texts(root, tag):
    return [node.text for node in root.all(tag)]


def colours(text):
    spans = render(text).all("span")
    return [(s.attributes["class"], s.text) for s in spans if s.attributes["class"] != "lines"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<mpy-script>print(1)</mpy-script> <b py-click="x" id="y">z</b>',
        "<img src=x onerror=alert(1)>",
        "<!-- a comment --> <?php ?> <std::vector>",
        "[Ann]: Hello",
        "It costs $5 and $10, or $5-$10 per day, 从$5到$10，US$5/US$10 or more",
        "From 5$-10$, and $5 or 6$.",
        "Match [^abc] there",
    ],
)
def test_what_is_not_markdown_stays_text(text):
    (paragraph,) = render(text).children
    assert [node.data for node in paragraph.children] == [text]


def test_markdown_inside_raw_html_still_counts():
    assert texts(render("<think>\n**so**\n</think>"), "strong") == ["so"]


ATTACKS = [
    '" onclick="x',
    '[a](https://a.example "t\\" id=\\"x")',
    '![" style="x](https://a.example/"x)',
    '\n```" py-click="x\n',
    "[a](javascript:alert(1))",
    "$\\text{</math><script>}$",
    '$\\text{ style="color:#f" id="x"}$',
    "$$\\begin{align}a\\label{x}\\\\\\color{red}\\eqref{x}\\end{align}$$",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS + ATTACKS * 3), min_size=5, max_size=40).map("".join))
def test_a_message_cannot_name_style_or_script_anything(text):
    for node in render(text).walk():
        assert node.tag not in ("script", "img", "input")
        assert not [
            a for a in node.attributes if a.startswith(("id", "name", "style", "on", "py-"))
        ]
        if "href" in node.attributes:
            assert node.attributes["href"].startswith(("http://", "https://", "mailto:", "/"))


@pytest.mark.parametrize(
    "address", ["javascript:x", "a.md", "/\\a.example", "#top", "//a.example", "data:,x"]
)
def test_only_web_mail_and_own_addresses_become_links_or_images(address):
    text = f"[a]({address}) ![b]({address})"
    assert to_html(text) == f'<p dir="auto">{text}</p>'


def test_a_link_opens_apart_from_the_page():
    (link,) = render("见https://a.example/x，再说").all("a")
    assert link.attributes == {
        "href": "https://a.example/x",
        "target": "_blank",
        "rel": "noopener noreferrer",
    }


def test_a_remote_image_waits_behind_a_button_that_names_its_host():
    assert to_html("![cat](https://me@a.example/c.png)") == (
        '<p dir="auto"><span class="image"><button type="button" data-action="show-image" '
        'aria-describedby="show-image-label" '
        'data-src="https://me@a.example/c.png" data-alt="cat">cat (a.example)</button></span></p>'
    )


def test_only_embedded_bitmaps_are_shown_at_once():
    root = render("![a](data:image/png;base64,AA) ![b](data:image/svg+xml;base64,AA)")
    assert [image.attributes["alt"] for image in root.all("img")] == ["a"]


def test_a_code_block_has_its_frame():
    assert to_html("```python\nif x: 1\n```") == (
        '<div class="code" data-language="python"><button type="button" data-action="copy-code" '
        'aria-labelledby="copy-code-label"></button><pre tabindex="0"><code>'
        '<span class="k">if</span> x: '
        '<span class="n">1</span></code></pre></div>'
    )


CODE = '\n\tif a<b && c[0]: "<br>"\n\n$$\n- x\n$$\n[a]: b https://a.example，/* é\n\f*/ end  \n'


@pytest.mark.parametrize("language", [*highlight.LANGUAGES, "unheard-of"])
def test_colouring_keeps_every_character(language):
    assert texts(render(f"```{language}\n{CODE}\n```"), "pre") == [CODE]


@pytest.mark.parametrize(
    ("start", "indent"),
    [("```py", ""), ("- ```py", "  "), ("> 1. a\n>    ```", ">    "), ("", "    ")],
)
@pytest.mark.parametrize(
    "code", ["a = 1\n\n    b\n" * 500 + "c", "word " * 3_000, "x" * 20_000], ids=len
)
def test_huge_code_is_one_block_in_chunks(start, indent, code):
    root = render(start + "\n" + "".join(f"{indent}{line}\n" for line in code.split("\n")))
    assert texts(root, "pre") == [code]
    assert {"class": "lines"} in [span.attributes for span in root.all("span")]


def test_strings_and_comments_run_over_lines_and_chunks():
    body = "if not\n" * 500
    assert {kind for kind, _ in colours(f'```py\n"""\n{body}"""\n```')} == {"s"}
    assert colours("```js\n/* a\nif */ 1\n```") == [("c", "/* a\nif */"), ("n", "1")]
    assert colours('```py\n# """\n1\n```') == [("c", '# """'), ("n", "1")]


def test_a_diff_marks_its_lines():
    assert colours("```diff\n-a\n+b\n```") == [("gd", "-a"), ("gi", "+b")]


def test_a_table_has_alignment_and_line_breaks():
    assert to_html("| a |\n|--:|\n| b<br>`<br>` |") == (
        '<div class="wide" tabindex="0" dir="auto"><table><thead><tr><th align="right">a</th></tr>'
        '</thead><tbody><tr><td align="right">b<br><code>&lt;br&gt;</code></td></tr></tbody>'
        "</table></div>"
    )


def test_a_huge_table_repeats_its_head_and_keeps_every_row():
    root = render("| n |\n|---|\n" + "".join(f"| row {n} |\n" for n in range(1_000)))
    assert texts(root, "td") == [f"row {n}" for n in range(1_000)]
    assert 1 < len(root.all("table")) <= 5
    assert texts(root, "th") == ["n"] * len(root.all("table"))


@pytest.mark.parametrize("shape", ["list", "nested list", "quote"])
def test_a_long_list_or_quote_shows_no_seams(shape, monkeypatch):
    text = SHAPES[shape](3_000)
    cut = to_html(text)
    monkeypatch.setattr("steadychat.render.pieces.PIECE", len(text))
    assert cut == to_html(text)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_element_gets_more_blocks_as_a_reply_grows(shape):
    containers = ("root", "div", "ul", "ol", "blockquote", "tbody")
    nodes = render(SHAPES[shape](100_000)).walk()
    assert max(len(node.children) for node in nodes if node.tag in containers) < 300


def test_a_huge_list_counts_on_from_part_to_part():
    first, *rest = render("7. a line of a list\n" * 500).children
    number = 7 + len(first.children)
    for part in rest:
        assert part.attributes == {"dir": "auto", "start": str(number), "class": "continued"}
        number += len(part.children)
    assert rest
    assert number == 507


def test_a_huge_paragraph_is_continued_between_sentences():
    first, *rest = render(SHAPES["marked paragraph"](20_000)).children
    assert {paragraph.attributes["class"] for paragraph in rest} == {"continued"}
    for paragraph in first, *rest:
        assert paragraph.text.endswith("out.")
        assert "*" not in paragraph.text


@pytest.mark.parametrize("text", ["$x$", "\\(x\\)"])
def test_inline_maths_is_mathml(text):
    assert to_html(text) == f'<p dir="auto"><math data-tex="{text}"><mi>x</mi></math></p>'


@pytest.mark.parametrize(
    "text",
    [
        "$$a=b-c$$",
        "\\[a=b-c\\]",
        "$$\na\n=\nb\n- c\n$$",
        "```math\na=b-c\n```",
        "$$a=b-c\\tag{1}$$",
    ],
)
def test_display_maths_scrolls_in_its_own_box(text):
    (box,) = render(text).all("span")
    assert box.attributes == {"class": "wide", "tabindex": "0"}
    assert box.all("math")[0].text.removesuffix("(1)") == "a=b−c"


def test_maths_is_aligned_and_coloured_without_styles():
    root = render(r"$\begin{aligned}a&=\color{red}b\end{aligned}$")
    classes = [cell.attributes["class"] for cell in root.all("mtd")]
    assert classes == ["right flush-right", "left flush-left"]
    assert "#FF0000" in [node.attributes.get("mathcolor") for node in root.walk()]


@pytest.mark.parametrize(
    "tex", [r"\nonsense{<b>", "{" * 3_000 + "}" * 3_000, r"\def\a#1{#1#1}\a{\a{\a x}}"], ids=len
)
def test_bad_or_dangerous_tex_shows_its_source(tex):
    assert texts(render(f"${tex}$"), "code") == [f"${tex}$"]


def test_bold_works_beside_chinese_punctuation():
    assert texts(render("这是**“重点”**内容，**注意：**这里"), "strong") == ["“重点”", "注意："]


def test_a_poem_keeps_its_lines_and_finds_its_direction():
    assert to_html("שלום\nעולם") == '<p dir="rtl">שלום<br>עולם</p>'


def test_tasks_are_plain_characters():
    assert texts(render("- [x] done\n\n- [ ] open"), "li") == ["☑ done", "☐ open"]


def test_footnotes_are_superscripts():
    assert to_html("a[^1] b[^why]\n\n[^1]: one\n[^why]: two") == (
        '<p dir="auto">a<sup>1</sup> b<sup>why</sup></p>'
        '<p dir="auto"><sup>1</sup> one<br><sup>why</sup> two</p>'
    )


def test_a_link_definition_reaches_across_a_long_message():
    root = render("[The Docs]\n\n" + SHAPES["prose"](20_000) + "[the docs]: https://a.example")
    assert texts(root, "a") == ["The Docs"]


@pytest.mark.parametrize(
    "unit",
    [
        ">",
        "- ",
        "> 1. ",
        "*a **",
        "[",
        "![",
        "$",
        "$a",
        "$$\n",
        "\\(",
        "`",
        "<",
        "|",
        "\n",
        "${",
        "x",
    ],
)
def test_pathological_input_keeps_its_text_in_a_shallow_tree(unit):
    def depth(node):
        return 1 + max(map(depth, node.children), default=0)

    root = render(unit * 20_000 + "\n\n```\n```\n\nend")
    assert "end" in root.text
    assert depth(root) < 100


STEPS = """\
1. **First** step
   - a point
   - [x] a task
     > quoted

     ```python
     def f():
         '''One

         two.'''
         return 1
     ```
   - last

   | a | b |
   |--:|---|
   | 1 | x |
   | 2 | y |

10) ### Other
    $$
    a
    - b
    $$

> - in a quote
>
>   more
>
>       indented
>
>       code
> ~~~
>   x
> y
> ~~~
"""


def test_a_cut_at_any_line_keeps_structure_text_and_colours(monkeypatch):
    def leaves(node, path=()):
        if node.attributes.get("class") != "lines":
            path = (*path, node.tag, node.attributes.get("class"), node.attributes.get("align"))
        yield from ((path, character) for character in node.data)
        for child in node.children:
            yield from leaves(child, path)

    whole = list(leaves(render(STEPS)))
    for piece in range(1, len(STEPS)):
        monkeypatch.setattr("steadychat.render.pieces.PIECE", piece)
        assert list(leaves(render(STEPS))) == whole, piece
