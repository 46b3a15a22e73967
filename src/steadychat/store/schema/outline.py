"""The headings in replies."""
