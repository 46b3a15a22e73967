"""The notes and pins, which are sent with every question for as long as they fit."""

from dataclasses import dataclass

from steadychat.memory.prompt import head
from steadychat.store import OpenConversation, notes, pins
from steadychat.store.open_conversation import size_of
from steadychat.store.pins import Pin

NOTES_HEADING = "The user's notes for this conversation:\n"
PINS_HEADING = "Passages that I have pinned from our conversation, quoted for reference:"


@dataclass(frozen=True, slots=True)
class Reminders:
    notes: str
    """With its heading, or empty. So is `pins`."""
    pins: str
    notes_omitted: int
    """Characters left out of their end."""
    pins_omitted: list[Pin]

    @property
    def size(self) -> int:
        return sum(size_of(text) for text in (self.notes, self.pins) if text)


def read(conversation: OpenConversation, room: int) -> Reminders:
    """The notes come first. A pin is sent whole or not at all."""
    whole = notes.read(conversation)
    text = head(whole, room - size_of(NOTES_HEADING))
    sent_notes = text and NOTES_HEADING + text
    left = room - size_of(sent_notes) - size_of(PINS_HEADING)
    quotes, omitted = "", []
    for pin in pins.every(conversation):
        quote = "\n\n> " + pin.text.replace("\n", "\n> ")
        if (size := len(quote.encode())) <= left:
            quotes, left = quotes + quote, left - size
        else:
            omitted.append(pin)
    return Reminders(sent_notes, quotes and PINS_HEADING + quotes, len(whole) - len(text), omitted)
