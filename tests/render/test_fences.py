import pytest

from steadychat.fences import fences, missing_closer


@pytest.mark.parametrize(
    "block",
    [
        "```py\nx\n```",
        "~~~\n```\n~~~~",
        "````\n```\n````",
        "```md\n```sh\nx\n```\n\n```py\ny\n```\n```",
        "```markdown\nRun:\n```\nx\n```\n```",
        "```py\n'''\n    ```\n'''\n```",
        "1. ```\n   x\n   ```",
        "> ```\n> ended with its quote",
    ],
)
def test_a_block_ends_where_its_writer_meant(block):
    text = f"a ```b``` c\n{block}\n\nafter"
    assert [text[fence.start : fence.end] for fence in fences(text)] == [block]


@pytest.mark.parametrize(
    ("text", "closer"),
    [
        ("no code", ""),
        ("```\nx\n```", ""),
        ("```\nx\n```\n~~~~js\ny", "~~~~"),
        ("- ```\n  x", "  ```"),
        ("```md\n```sh\nx", "```\n```"),
    ],
)
def test_a_block_that_was_cut_off_names_its_closer(text, closer):
    assert missing_closer(text) == closer
