import pytest

from steadychat.core import keys


@pytest.mark.parametrize(
    ("press", "focus", "action"),
    [
        ("13 Enter", keys.COMPOSER, "send"),
        ("13 Shift+Enter", keys.COMPOSER, None),
        ("13 Touch+Enter", keys.COMPOSER, None),
        ("13 Touch+Mod+Enter", keys.COMPOSER, "send"),
        ("229 Enter", keys.COMPOSER, None),
        ("229 Enter", keys.EDITOR, None),
        ("229 Escape", keys.OTHER, keys.IGNORE),
        ("27 Escape", keys.OTHER, None),
        ("27 Escape", keys.EDITOR, "escape-edit"),
        ("36 Home", keys.EMPTY_COMPOSER, "start"),
        ("36 Home", keys.COMPOSER, None),
        ("40 ArrowDown", keys.THREAD, keys.DOWN),
        ("40 Touch+ArrowDown", keys.MESSAGE, "next-message"),
        ("32  ", keys.THREAD, keys.DOWN),
        ("32  ", keys.BUTTON, None),
        ("191 Shift+?", keys.MESSAGE, "open-keys"),
        ("191 Shift+?", keys.EMPTY_COMPOSER, None),
        ("undefined ", keys.OTHER, None),  # Chrome's autofill sends a keydown with no key.
    ],
)
def test_a_press_means_what_its_focus_allows(press, focus, action):
    assert keys.action(press, focus) == action


def test_the_bridge_keeps_only_the_presses_that_will_do_something():
    early = keys.early_keys()
    assert (early["13 Enter"], early["75 Mod+k"]) == ("[data-composer]", "*")
    assert "13 Touch+Enter" not in early


def test_tab_visits_a_messages_last_few_controls_unless_the_reader_has_stepped_in():
    controls = list(range(50))
    assert keys.tab_stops(controls, -1) == keys.tab_stops(controls, 47) == controls[-7:]
    assert keys.tab_stops(controls, 0) == controls
    assert keys.tab_stops([1, 2], -1) == [1, 2]
