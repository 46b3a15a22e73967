"""Conversations in from other products' exports, and out as JSON or Markdown."""

from steadychat.transfer.exporting import export
from steadychat.transfer.files import MAX_FILE_BYTES
from steadychat.transfer.importing import Imported, Skipped, import_file

__all__ = ["MAX_FILE_BYTES", "Imported", "Skipped", "export", "import_file"]
