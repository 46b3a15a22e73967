import pytest

from steadychat.images import without_image_data

DATA = "data:image/png;base64," + "iVBOR+/w" * 5_000 + "=="


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("See ![a cat](DATA) and ![](DATA).", "See a cat and ."),
        ('![fig. [1]](<DATA> "A (big) title") next', "fig. [1] next"),
        ("![cut short](DATA", "cut short"),
        ("![a][1]\n\n[1]: DATA\n", "![a][1]\n\n[1]: \n"),
        ('<img alt="a" src="DATA">', '<img alt="a" src="">'),
        ("![a](https://a.example) metadata: image", "![a](https://a.example) metadata: image"),
    ],
)
def test_an_image_leaves_only_its_alt_text(written, left):
    assert without_image_data(written.replace("DATA", DATA)) == left
