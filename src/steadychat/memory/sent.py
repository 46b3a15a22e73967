"""One stored message as the model is sent it: whole, or shortened to a size."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from steadychat.images import without_image_data
from steadychat.memory.budget import size_of_all
from steadychat.memory.prompt import ContextMessage, excerpt, head, text_of
from steadychat.memory.steps import reply_messages
from steadychat.parts import FilePart, Part, TextPart, ToolPart, content_of
from steadychat.store import OpenConversation, files
from steadychat.store.open_conversation import MESSAGE_OVERHEAD
from steadychat.store.placed import Placed

IMAGE_SIZE = 2400
"""What an image is taken to cost: 800 tokens."""
SMALL_VALUE = 200
ONLY_AN_IMAGE = "[An image.]"
NO_TEXT = {
    "complete": "[No text.]",
    "stopped": "[The user stopped this reply before any answer.]",
    "failed": "[This reply failed before any answer.]",
}
ATTACHED = "[Attached: {}]"
DOCUMENT = "[Attached: {name}]\n{text}\n[End of {name}]"
DOCUMENT_GOES_ON = "\n[… {:,} more characters left out to fit the context …]"


class Document(NamedTuple):
    name: str
    text: str
    """Its beginning, if it is longer than any prompt."""
    characters: int


@dataclass(frozen=True, slots=True)
class Sent:
    placed: Placed
    messages: list[ContextMessage]
    """Of a user's message: its documents, if it has any, and then its text."""
    size: int
    documents: tuple[Document, ...] = ()
    images: tuple[str, ...] = ()
    """The ids of their files, which are read only once the prompt is settled."""
    omitted: int = 0
    """Characters left out to make it fit."""

    @classmethod
    def of(cls, conversation: OpenConversation, placed: Placed, room: int) -> "Sent":
        """`room` is the size of a whole prompt."""
        if placed.role == "assistant":
            return _reply(placed, placed.parts, value_size(room))
        attached = [part for part in placed.parts if isinstance(part, FilePart)]
        images = tuple(file.id for file in attached if _is_picture(file))
        documents = tuple(_document(conversation, f, room) for f in attached if not _is_picture(f))
        text = without_image_data(content := content_of(placed.parts))
        if not text.strip():
            names = ", ".join(file.name for file in attached)
            stand_in = ONLY_AN_IMAGE if content.strip() else NO_TEXT[placed.status]
            text = ATTACHED.format(names) if attached else stand_in
        messages = _user(*([_quoted(documents)[0]] if documents else []), text)
        size = size_of_all(messages) + IMAGE_SIZE * len(images)
        return cls(placed, messages, size, documents, images)

    @property
    def text(self) -> str:
        return "\n\n".join(map(text_of, self.messages))

    def shortened(self, size: int) -> "Sent":
        short = self._short_reply(size) if self.placed.role == "assistant" else self._short(size)
        return replace(short, omitted=short.omitted or max(1, len(self.text) - len(short.text)))

    def _short(self, size: int) -> "Sent":
        """The user's own words come before their documents."""
        for_images = min(IMAGE_SIZE * len(self.images), size // 2)
        left = size - for_images - MESSAGE_OVERHEAD * len(self.messages)
        text, omitted = excerpt(self.messages[-1]["content"], left // (2 if self.documents else 1))
        messages = _user(text)
        if self.documents:
            quoted, missing = _quoted(self.documents, left - len(text.encode()))
            messages, omitted = _user(quoted, text), omitted + missing
        size = size_of_all(messages) + for_images
        return replace(self, messages=messages, size=size, omitted=omitted)

    def _short_reply(self, size: int) -> "Sent":
        """Its values shrink first. Then the earliest steps go, each with its result."""
        placed = self.placed
        steps = [part for part in placed.parts if isinstance(part, ToolPart)]
        for value in (size // (2 * len(steps)), SMALL_VALUE) if steps else ():
            if (short := _reply(placed, placed.parts, max(value, SMALL_VALUE))).size <= size:
                return short
        kept: list[Part] = []
        left = size - MESSAGE_OVERHEAD
        for step in reversed(steps):
            if (cost := size_of_all(reply_messages([step], SMALL_VALUE))) > left - size // 2:
                break
            kept, left = [step, *kept], left - cost
        text, omitted = excerpt(without_image_data(content_of(placed.parts)), left)
        return replace(_reply(placed, (*kept, TextPart(text)), SMALL_VALUE), omitted=omitted)


def value_size(room: int) -> int:
    """For one input or output. It is the same in every turn, so that providers can cache."""
    return max(SMALL_VALUE, room // 12)


def _reply(placed: Placed, parts: tuple[Part, ...], value: int) -> Sent:
    messages = reply_messages(parts, value)
    if (
        not messages or messages[-1]["role"] == "tool"
    ):  # Some templates want a reply to end in text.
        is_image = not messages and content_of(parts).strip()
        text = ONLY_AN_IMAGE if is_image else NO_TEXT[placed.status]
        messages.append({"role": "assistant", "content": text})
    return Sent(placed, messages, size_of_all(messages))


def _is_picture(file: FilePart) -> bool:
    """Models take no SVG as an image, but can read it as text."""
    return bool(file.width) and file.media_type != "image/svg+xml"


def _user(*texts: str) -> list[ContextMessage]:
    return [{"role": "user", "content": text} for text in texts]


def _document(conversation: OpenConversation, file: FilePart, limit: int) -> Document:
    text = files.text(conversation.connection, file.id, limit) or ""
    is_whole = len(text) < limit
    characters = len(text) if is_whole else files.get(conversation.connection, file.id).characters
    return Document(file.name, text, characters or 0)


def _quoted(documents: tuple[Document, ...], size: int | None = None) -> tuple[str, int]:
    """Their text within `size`, and how many characters that leaves out. Short ones stay whole."""
    quoted, omitted, left = {}, 0, size
    by_length = sorted(enumerate(documents), key=lambda each: len(each[1].text))
    for done, (number, (name, text, characters)) in enumerate(by_length):
        if left is not None:
            frame = DOCUMENT.format(name=name, text=DOCUMENT_GOES_ON.format(characters)) + "\n\n"
            text = head(text, left // (len(documents) - done) - len(frame.encode()))
        if missing := characters - len(text):
            text, omitted = text + DOCUMENT_GOES_ON.format(missing), omitted + missing
        quoted[number] = DOCUMENT.format(name=name, text=text) if text else ATTACHED.format(name)
        left = None if left is None else left - len(quoted[number].encode()) - 2
    whole = "\n\n".join(quoted[number] for number in sorted(quoted))
    return whole if size is None else head(whole, size), omitted
