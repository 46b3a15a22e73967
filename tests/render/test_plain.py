from steadychat.render import headings, plain_text
from tests.render.dom import SHAPES

REPLY = """\
# The *first* `one`

A [link](https://a.example), 2*3 and $x^2$ ![cat](data:image/png;base64,AAAA)

```md
# code
```

Second
------

| a | b |
|---|---|
| 1 | 2 |

> - ### Third ###
"""


def test_plain_text_is_what_the_reader_sees():
    assert (
        plain_text(REPLY)
        == "The first one\nA link, 2*3 and x^2 cat\n# code\nSecond\na b\n1 2\nThird"
    )


def test_headings_come_in_order_with_plain_titles():
    expected = [(1, "The first one"), (2, "Second"), (3, "Third")]
    assert headings(REPLY) == expected
    assert headings(REPLY + "\n" + SHAPES["list"](9_000) + "\n" + REPLY) == expected * 2
    assert headings("Only\n===") == [(1, "Only")]
    assert headings("C# and #tags") == []
