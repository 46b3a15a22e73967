"""A question, shown as it was typed."""

from steadychat.render.document import to_html


def question_to_html(text: str) -> str:
    """Safe HTML for a question."""
    return to_html(text)
