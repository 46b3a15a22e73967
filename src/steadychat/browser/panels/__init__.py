"""What lies around the thread: the navigator, the list of conversations and the dialogs."""
