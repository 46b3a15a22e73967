"""Every shipped translation is whole. `python -m tests.server.messages de` lists what one lacks."""

from string import Formatter

import pytest

from steadychat.server.strings import STRINGS, fits, translation
from tests.server.messages import found_in, needed

each_language = pytest.mark.parametrize("language", ["ar", "de", "es", "ja", "zh"])


def values_in(text):
    return len(
        {
            name or index
            for index, (_, name, _, _) in enumerate(Formatter().parse(text))
            if name is not None
        }
    )


@each_language
def test_every_string_and_message_is_translated(language):
    assert sorted(needed() - translation(language).keys()) == []


@each_language
def test_nothing_is_translated_that_the_source_no_longer_says(language):
    assert sorted(translation(language).keys() - needed()) == []


@each_language
def test_a_translation_shows_each_value_of_its_english(language):
    for key, text in translation(language).items():
        assert fits(key, text), key
        assert values_in(text) == STRINGS.get(key, key).count("{}"), key


def test_a_message_is_found_however_it_is_raised_but_a_log_line_is_not():
    source = """
GONE = "It is gone."
def check(limit):
    "Only a docstring."
    log.warning("Only a log line.")
    raise TooLarge(f"It may have {limit:,} bytes at most.")
"""
    assert found_in(source) == ["It is gone.", "It may have {} bytes at most."]
