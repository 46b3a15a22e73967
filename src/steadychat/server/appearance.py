"""The reader's choices in the "Aa" menu. They come in a cookie, so the first paint has them."""

from typing import ClassVar


class Appearance(dict[str, str]):
    """The attributes of `<html>`. What is "standard" is left to the theme."""

    CHOICES: ClassVar = {
        "size": ("smaller", "standard", "large", "larger", "largest"),
        "typeface": ("standard", "sans", "mono"),
        "width": ("narrow", "standard", "wide"),
        "scheme": ("standard", "light", "dark"),
    }


def read(cookie: str) -> Appearance:
    """From a cookie such as "size:large/scheme:dark". Whatever else it holds is ignored."""
    pairs = (pair.partition(":") for pair in cookie.split("/"))
    known = Appearance.CHOICES
    return Appearance({f"data-{name}": v for name, _, v in pairs if v in known.get(name, ())})
