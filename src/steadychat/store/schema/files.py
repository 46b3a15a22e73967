"""Files, and the messages that they belong to."""
