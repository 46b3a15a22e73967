"""Runs in the browser. Phone numbers are masked before a message leaves the reader's machine.

steadychat serve --extension examples/page_extension.py --package phonenumberslite
"""

from phonenumbers import PhoneNumberMatcher

REGION = "US"  # For numbers written without a country code.
WORDS_A_MINUTE = 230


def before_send(text):
    for match in reversed(list(PhoneNumberMatcher(text, REGION))):
        text = text[: match.start] + "[phone number]" + text[match.end :]
    return text


def bubble_entered(bubble):
    if minutes := len(bubble.text.split()) // WORDS_A_MINUTE:
        bubble.note(f"{minutes} min read")


def count_words(bubble):
    bubble.note(f"{len(bubble.text.split()):,} words")


ACTIONS = [("Count words", count_words)]
