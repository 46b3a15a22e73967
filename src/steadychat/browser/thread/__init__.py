"""The column of bubbles, and the ways to move about in it."""
