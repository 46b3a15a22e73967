"""What a reader can do to a stored message: correct it, rate it, mark it, branch from it."""
