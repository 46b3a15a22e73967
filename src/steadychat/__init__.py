"""The chat page that holds still, written in Python."""

from importlib import import_module
from typing import TYPE_CHECKING

from steadychat.events import File, Reasoning, Source, Status, ToolCall, ToolResult, Widget
from steadychat.memory.prompt import Recalled
from steadychat.model import (
    ChatError,
    Conflict,
    Conversation,
    Listing,
    Message,
    NotFound,
    Slice,
    TooLarge,
    Unavailable,
)
from steadychat.parts import (
    FilePart,
    Part,
    ReasoningPart,
    SourcePart,
    TextPart,
    ToolPart,
    WidgetPart,
)
from steadychat.replies.responder import LengthLimit, ReplyError, Responder, Turn

if TYPE_CHECKING:
    from steadychat.replies.openai import OpenAIResponder
    from steadychat.server.chat import Chat
    from steadychat.server.previews import Found, PreviewedHit
    from steadychat.store.feedback import Feedback

__all__ = [
    "Chat",
    "ChatError",
    "Conflict",
    "Conversation",
    "Feedback",
    "File",
    "FilePart",
    "Found",
    "LengthLimit",
    "Listing",
    "Message",
    "NotFound",
    "OpenAIResponder",
    "Part",
    "PreviewedHit",
    "Reasoning",
    "ReasoningPart",
    "Recalled",
    "ReplyError",
    "Responder",
    "Slice",
    "Source",
    "SourcePart",
    "Status",
    "TextPart",
    "TooLarge",
    "ToolCall",
    "ToolPart",
    "ToolResult",
    "Turn",
    "Unavailable",
    "Widget",
    "WidgetPart",
]

_LAZY = {
    "Feedback": "steadychat.store.feedback",
    "Found": "steadychat.server.previews",
    "PreviewedHit": "steadychat.server.previews",
    "Chat": "steadychat.server.chat",
    "OpenAIResponder": "steadychat.replies.openai",
}


def __getattr__(name: str) -> object:
    # The command line and the pytest plugin should not pay for a web framework they may not use.
    if name not in _LAZY:
        raise AttributeError(f"module 'steadychat' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
