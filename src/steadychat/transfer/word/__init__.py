"""A Word document, from Markdown as the page renders it."""

from steadychat.transfer.word.package import write

__all__ = ["write"]
