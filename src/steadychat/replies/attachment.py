"""What `turn.files` holds."""

from functools import cached_property

from steadychat.store import Store, files


class Attachment:
    """A file of the question. Its bytes and text are read from the database when first used."""

    def __init__(self, store: Store, stored: files.StoredFile) -> None:
        self._store = store
        self.stored = stored
        self.name = stored.name
        self.media_type = stored.media_type

    def __repr__(self) -> str:
        return f"Attachment({self.name!r}, {self.media_type!r})"

    @cached_property
    def data(self) -> bytes:
        return b"".join(files.read(self._store, self.stored))

    @cached_property
    def text(self) -> str | None:
        """That of a document, or else None."""
        with self._store.snapshot() as connection:
            return files.text(connection, self.stored.id)
