"""Writing: the composer, editors, and sending what they hold."""
