"""Conversations in from other products' exports, and out as JSON, Markdown or a manuscript."""

from steadychat.transfer.exporting import Format, export
from steadychat.transfer.files import MAX_FILE_BYTES
from steadychat.transfer.importing import Imported, Skipped, import_file
from steadychat.transfer.manuscript import Range

__all__ = ["MAX_FILE_BYTES", "Format", "Imported", "Range", "Skipped", "export", "import_file"]
