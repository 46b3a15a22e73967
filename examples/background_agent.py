"""An agent in a process of its own. It posts to the latest conversation, and open pages show it.

Beside `uvicorn examples.smallest:chat`, run `python -m examples.background_agent FILE…`.
"""

import hashlib
import sys
from contextlib import closing
from pathlib import Path

from examples.smallest import chat

with closing(chat):
    recent = chat.conversations(limit=1).items
    conversation = recent[0] if recent else chat.create("Reports")
    for path in map(Path, sys.argv[1:]):
        text = path.read_text("utf-8")
        report = f"`{path.name}` has {len(text.split()):,} words."
        # With a client_id, running the agent again posts nothing twice.
        once = hashlib.sha256((report + text).encode()).hexdigest()
        chat.append(conversation.id, report, client_id=once)
