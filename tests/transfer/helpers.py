"""Small exports in each product's shape, and ways to look at what an import stored."""

import io
import json
import zipfile

from PIL import Image

from steadychat.model import NewMessage
from steadychat.store import cuts, history
from steadychat.transfer import Imported, Range, Skipped, export, import_file

OWNER = "reader"


def encoded(data):
    return data if isinstance(data, bytes) else json.dumps(data).encode()


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, encoded(data))
    return file.getvalue()


def picture(format="PNG", size=(3, 2)):
    Image.new("RGB", size, "teal").save(file := io.BytesIO(), format)
    return file.getvalue()


def turns(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def gpt_message(role, *parts, kind="text", **fields):
    content = {"content_type": kind, "parts": list(parts)}
    return {"author": {"role": role}, "content": content, **fields}


def gpt_chat(*messages, **fields):
    """A ChatGPT conversation. Plain strings take turns as the user and the assistant."""
    mapping = {"0": {"parent": None, "message": None}}
    for n, message in enumerate(messages, 1):
        if isinstance(message, str):
            message = gpt_message("user" if n % 2 else "assistant", message)
        mapping[str(n)] = {"parent": str(n - 1), "message": message}
    return {"id": "one", "mapping": mapping, "current_node": str(len(messages)), **fields}


class Desk:
    """One user's view of a store."""

    def __init__(self, store, owner=OWNER):
        self.store, self.owner = store, owner

    def events(self, data):
        return import_file(self.store, self.owner, io.BytesIO(encoded(data)))

    def load(self, data):
        events = list(self.events(data))
        self.skipped = [f"{e.what}: {e.why}" for e in events if isinstance(e, Skipped)]
        return [event for event in events if isinstance(event, Imported)]

    def one(self, data):
        [imported] = self.load(data)
        self.id = imported.conversation.id
        return imported

    def read(self, data):
        self.one(data)
        return self.messages()

    def messages(self):
        with self.store.reading(self.owner, self.id) as thread:
            return history.page(thread, 10_000).items

    def texts(self, data=None):
        return [m.content for m in (self.messages() if data is None else self.read(data))]

    def say(self, *texts):
        self.write(*(NewMessage(**turn) for turn in turns(*texts)))

    def write(self, *messages):
        with self.store.writing(self.owner, self.id) as thread:
            return thread.append(messages)

    def cut(self, index):
        message = self.messages()[index]
        with self.store.writing(self.owner, self.id) as thread:
            return cuts.truncate(thread, message.id)

    def restore(self, cut_id):
        with self.store.writing(self.owner, self.id) as thread:
            cuts.restore(thread, cut_id)

    def export(self, format="json", *ends):
        data = b"".join(export(self.store, self.owner, self.id, format, Range(*ends)))
        return data if format == "word" else data.decode()
