"""Rendering never changes the meaning. Each case is also streamed a character at a time."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadychat.render import to_html
from tests.render.dom import Node, chunks, parse, updates


def render(text, size=1):
    streamed = Node("root")
    for patches in updates(chunks(text, size)):
        streamed.apply(patches)
    assert streamed == parse(to_html(text))
    return streamed


def texts(root, tag):
    return [node.text for node in root.all(tag)]


def formulas(root):
    return [node.attributes["data-tex"] for node in root.all("math")]


AS_WRITTEN = r"""
It takes 3~5 days, or ~10 to ~20, 好的~谢谢~ and 3~~5 or 10~~20.
2*3*4, 2**10 or 3**4, x**2 + y**2, w*h*d, (a+b)*(c+d)*2, 1.5*2*10%*3 and 长3*4米，宽5*6米
C:\Users\me\.ssh\_old\(1)\#a and D:\*.txt
\\server\share\.git, .\.venv\Scripts and ..\..\_build
%APPDATA%\.minecraft, ~\.config, src\pkg\__init__.py, node_modules\.bin
C:\Program Files\_tools and C:\
Edit __init__.py and call __len__()
$5, $10 and $5-$10, $5/$6, $5+$6 and 5$ or 6$, 5 $ or 6 $, $ 5 - $ 10, $ 5 and $ 6
$1.5M–$2M, US$5/A$7, R$ 10 e R$ 20, $20 (in $), $5k to 10k$, 从$5到10$
Cheap ($), fair ($$), dear ($$$); $ to $$$$; $$ or $$$; $$-$$$; $/$$/$$$; $$ and $$
$HOME/$USER, ${A}${B}, $(pwd)/$(date), $a$b, $x = $y + $z, "$a" "$@", $? and $!, $1,$2
$this->a = $b; $_GET['a'].$_POST['b']; $env:PATH;$PWD, $a[$i], $$var and $$other
=SUM($A$1:$B$9), A$1:B$2, $A1:$C1, $A:$A, Sheet1!$B$2
5 $ x 3 = 15 $, $ 5 $ 6 and 10 $ 20 $
3米*4米*5米, src/**/*.py and lib/*.js or lib/*/a
The $ sign and the $ key
a[1], f(x)[2], m[0][1], [0] and [1234]
<sub class="a">b</sub>, <sup>never closed and a </kbd>
handlers[i](event), fns[0](5), f[x](y), a[i]() and [notes](notes.md "mine")
COUNT(*) or COUNT(*)
^.*foo.*$
import a.*; import b.*;
char *p; int* q;
Node *a; Tree* b;
f(char *a, int* b)
rm *.txt and *.log; SELECT COUNT(*), SUM(*)
f**k s**t
f***ing s***ty, x**n + y**n
2*w*h
a*b + c*d
SELECT t.*, u.* FROM t
[a-z]*x[0-9]* and (a*)(b*)
Use "*" or "*", '*' or '*'
/* a */ and /* b */ or /*c*/
ls *draft*.txt, *_test.go or tmp*
*/5 * * * * and Accept: */*
138****1234，139****5678 and 4111-****-****-1234
长*宽*高，张**、李**
__init__, __slots__, __post_init__, __FILE__, a.__custom__ and __custom__()
_private and snake_case_
_snake_case_ and self._a or b_
_key or class_
^_^ and ^_^, -_- or -_-
D:\#1\[x]
¯\_(ツ)_/¯ and ¯\_(ツ)_/¯
Say \"hi\", match \.txt or a\/b, and end a row with \\ here
c **= 2; d**=3
int **a; char** c
*.test.* and |a|*|b|*|c|
(*^_^*) and *_*
>= 5
>50% agree
>>> print(1)
""".strip().split("\n")


@pytest.mark.parametrize("text", AS_WRITTEN)
def test_what_only_looks_like_syntax_shows_as_written(text):
    (paragraph,) = render(text).children
    assert [node.data for node in paragraph.children] == [text]


@pytest.mark.parametrize(
    ("text", "tag", "marked"),
    [
        ("~~gone~~ 是~~“旧”~~的", "del", ["gone", "“旧”"]),
        ("the *n*th, *f*(x), 第*3*章 and *2*3* too", "em", ["n", "f", "3", "2*3"]),
        (
            "a**b**c **2*3** **$5** 共**100**元 __bold__",
            "strong",
            ["b", "2*3", "$5", "100", "bold"],
        ),
        ("**C:\\Users\\me\\.ssh** and **D:\\a\\**", "strong", ["C:\\Users\\me\\.ssh", "D:\\a\\"]),
        ("用**`code`**和**(x)**来，**50%**的", "strong", ["code", "(x)", "50%"]),
        (
            "**重点**：这是**a**，**b** and **+**, (**.env**)",
            "strong",
            ["重点", "a", "b", "+", ".env"],
        ),
        (
            "这是*强调*的 *Yes, sir.* (*a*) _b c_ ***d***",
            "em",
            ["强调", "Yes, sir.", "a", "b c", "d"],
        ),
        ('"*Hi*" *"so"* *use COUNT(*) here*', "em", ["Hi", '"so"', "use COUNT(*) here"]),
        ("*one; two* and **_a_** _**b**_ *.NET*", "em", ["one; two", "a", "b", ".NET"]),
        ("¯\\\\\\_(ツ)\\_/¯", "p", ["¯\\_(ツ)_/¯"]),
        ("Sizes\n- 1\n- 2\n\n2024\n- 5 launches", "li", ["1", "2", "5 launches"]),
        ("H<sub>2</sub>O <SUB>*a*</SUB>", "sub", ["2", "a"]),
        ("<kbd>Ctrl</kbd>+<kbd>\\</kbd>", "kbd", ["Ctrl", "\\"]),
        ("<sup>\n1</sup>", "sup", ["1"]),
        (
            "`$a$` ``a ` ~b~ <c>`` `2*3*4` `C:\\.a\\`",
            "code",
            ["$a$", "a ` ~b~ <c>", "2*3*4", "C:\\.a\\"],
        ),
        (
            "1\\. \\*a\\* my\\_var \\$5 \\[1\\] \\[sic\\] C:\\\\a",
            "p",
            ["1. *a* my_var $5 [1] [sic] C:\\a"],
        ),
    ],
)
def test_real_syntax_still_counts(text, tag, marked):
    assert texts(render(text), tag) == marked


@pytest.mark.parametrize(
    "text",
    [
        "3 * 4\n+ 5\n- 2\n= 15",
        "12\n+ 2*3\n----\n18",
        "So y = 2\n- x\n* (1 + 2)",
        "ls \\\n-l",
        "$90\n- $9 tax",
    ],
)
def test_a_sum_or_command_over_several_lines_keeps_its_signs(text):
    (paragraph,) = render(text).children
    assert "".join(node.data or "\n" for node in paragraph.children) == text


def test_a_list_of_plus_signs_differs_from_one_of_dashes():
    lists = render("+ quick\n- dear").all("ul")
    assert ["data-plus" in each.attributes for each in lists] == [True, False]


MATHS = [
    *[
        "$x$",
        "$2$",
        "$ r = 3 $",
        "$ x $",
        "$ AB $",
        "$ -0.5 $",
        "$ \\pi r^2 $",
        "$ a + b $",
        "$x = 3 $",
        "$2x + 1$",
    ],
    *["$a*b*c$", "$a_1 + b_1$", "$f(x)$", "$[a,b[$", "$|x|$", "$a<b>c$", "$\\$5$", "$15%$", "$-1$"],
    *["$\\cancel{x}$", "$\\cancelto{0}{x}$", "$ABCD$", "$x^*$", "$\\{1\\}$", "$1, 2, 3$", "$.5$"],
    *["\\(x\\)", "\\( a_1 * b_1 \\)", "$$x$$", "$$ a + b $$", "\\[ a = b \\]", "$$a\n= b$$"],
    *["$ \\text{cost per day} = 5 $", "$\\begin{pmatrix}1\\\\2\\end{pmatrix}$", "$ P(A|B) $"],
]


@pytest.mark.parametrize("around", ["So %s, for $5.", "$5 or **%s**", "当%s时", "- (%s)"])
def test_maths_is_typeset_and_keeps_its_source(around):
    for source in MATHS:
        assert formulas(render(around % source)) == [source]


def test_maths_may_touch_a_word():
    text = "H$_2$O, 5$\\times$3, the $n$th, 10$^{-3}$ $\\mu$m"
    assert formulas(render(text)) == ["$_2$", "$\\times$", "$n$", "$^{-3}$", "$\\mu$"]


@pytest.mark.parametrize("name", ["align", "align*", "aligned", "cases", "split", "eqnarray*"])
@pytest.mark.parametrize("margin", ["", "> ", "   "])
def test_a_bare_environment_is_maths(name, margin):
    lines = [f"\\begin{{{name}}}", "a &= 1 \\\\", "", "- b &= 2", f"\\end{{{name}}}"]
    root = render("1. So\n" + "".join(f"{margin}{line}\n" for line in lines))
    assert len(root.all("mtr")) == 2


def test_a_bare_per_cent_sign_hides_nothing():
    assert render("$$\n% why\n15% + 5\\% = \\text{20% off}\n$$").text == "15%+5%=20%\xa0off"


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| `a || b` | $|c|$ |", ["a || b", "|c|"]),
        ("| `a \\| b` | c \\| d |", ["a | b", "c | d"]),
        ("| $5 | $6 |", ["$5", "$6"]),
        ("|5$|6$|", ["5$", "6$"]),
        ("| $ | $ |", ["$", "$"]),
        ("| $$ | $$ |", ["$$", "$$"]),
        ("| $$ | 4.5 | $$$ |", ["$$", "4.5", "$$$"]),
        ("| 1 | 2 | **3** | 4", ["1", "2", "3", "4"]),
    ],
)
def test_a_row_keeps_its_cells(row, cells):
    assert texts(render(f"Look:\na | b\n--|--\n{row}\n"), "td") == cells


FILE = "# Title\n\n```sh\nmake\n```\n\nOr:\n```\nmake all\n```\n\n## End"


@pytest.mark.parametrize(
    "file", [FILE, "\n".join([FILE] * 99), "```sh\n" + "make\n" * 2_000 + "```\n# End"], ids=len
)
def test_a_markdown_file_fenced_around_fences_is_one_block(file):
    root = render(f"```markdown\n{file}\n```\n\n**After**\n```\nx\n```", size=len(file) // 50)
    assert texts(root, "pre") == [file, "x"]
    assert texts(root, "strong") == ["After"]


@pytest.mark.parametrize(
    "text",
    [
        "1. a\n  - b\n    - c\n2. d",
        "1. a\n\n  * b\n    * c\n\n2. d",
        "10. a\n   - b\n     - c\n11. d",
    ],
)
def test_bullets_indented_too_little_nest(text):
    (outer,) = render(text).children
    assert texts(outer, "li") == ["abc", "bc", "c", "d"]


def test_a_list_shows_the_numbers_that_were_written():
    items = render("1. a\n1. b\n7. c\n8. d\n2024. e").all("li")
    assert [item.attributes.get("value") for item in items] == [None, None, "7", None, "2024"]


@pytest.mark.parametrize(
    "around",
    [
        "【%s】里",
        "见%s。好",
        "（%s）",
        "“%s”",
        "%s、%s",
        "(%s).",
        "**%s**",
        "%s, so",
        "<%s>",
        "%s…",
    ],
)
@pytest.mark.parametrize("address", ["https://a.example", "http://a.example/_a_/~b~/c_(d)?e=$f$#g"])
def test_a_bare_address_ends_where_the_sentence_goes_on(around, address):
    links = render(around.replace("%s", address)).all("a")
    assert {(link.text, link.attributes["href"]) for link in links} == {(address, address)}


def test_own_paths_and_mail_addresses_are_links():
    links = render("[a](/files/a.pdf) [b](<../c/d e>) me@a.example, www.a.example.").all("a")
    assert [link.attributes["href"] for link in links] == [
        *["/files/a.pdf", "../c/d%20e", "mailto:me@a.example", "http://www.a.example"]
    ]


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Python یک زبان ساده است", "rtl"),
        ("שלום is how they say hello", "ltr"),
        ("- `a_very_long_name_in_code` اسم https://a.example/long/path", "rtl"),
        ("| API | توضیحات |\n|-|-|", "rtl"),
    ],
)
def test_a_block_runs_as_most_of_its_letters_do(text, direction):
    assert render(text).children[0].attributes["dir"] == direction


def test_a_number_in_brackets_is_a_citation_only_in_prose():
    root = render("So [1], it is.[2][13] 是[4] `[5]` $[6]$ [x [7]](/a) [8](/a) a[9]")
    cited = [(a.attributes, a.text) for a in root.all("a") if "href" not in a.attributes]
    assert cited == [({"data-cite": n}, f"[{n}]") for n in ("1", "2", "13", "4")]


def test_each_number_in_a_list_or_range_is_a_citation():
    root = render(text := "So [1, 2] and [3-5][6], 是[7，8] but a[1, 2], [0, 1] and [1,000]")
    assert [a.attributes["data-cite"] for a in root.all("a")] == list("1235678")
    assert root.text == text


@pytest.mark.parametrize("written", ["- ![a](%s) z", "![a][1] z\n\n[1]: <%s>"])
@pytest.mark.parametrize("kind", ["png", "jpeg;charset=utf-8"])
def test_an_embedded_image_of_any_size_is_an_image(written, kind):
    address = f"data:image/{kind};base64," + "iVB+/w0K" * 20_000
    root = render(written % address, size=13)
    assert [image.attributes for image in root.all("img")] == [{"src": address, "alt": "a"}]
    assert root.text == " z"


def test_image_data_in_code_is_kept():
    code = "url(data:image/png;base64," + "A" * 9_000 + ")"
    assert texts(render(f"```css\n{code}\n```", size=7), "pre") == [code]


numbers = st.integers(0, 999).map(str)
words = st.sampled_from(["tea", "Pot", "a", "天", "元", "שלום", "é"])
signs = st.sampled_from([*"~*_$%|\\^<>[]()#&:/-+=,.，。 ", " ", " ", "**", "~~", " $", "$ "])


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.tuples(numbers | words, signs), min_size=1, max_size=20))
def test_every_letter_and_digit_of_prose_shows_in_order_and_no_numbers_merge(parts):
    def shown(node):
        if node.tag == "math":  # Typesetting sets numbers apart in ways that text cannot show.
            return node.attributes["data-tex"]
        return node.data + "".join(map(shown, node.children))

    text = "So " + "".join(word + sign for word, sign in parts)
    token = re.compile(r"\d+|[^\W\d_]")
    assert token.findall(shown(parse(to_html(text)))) == token.findall(text)
