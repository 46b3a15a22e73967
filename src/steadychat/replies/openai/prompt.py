"""The model's context, in a form that every server takes."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from steadychat.replies.responder import ReplyError, Turn

Prompt = list[dict[str, Any]]
"""Messages with a `role` and a `content`: a string, or a list of parts if there is an image."""

IMAGE_LEFT_OUT = "[An image, which this model cannot see.]"


def check_files(turn: Turn) -> None:
    """A model that answered without one of the question's files would only guess at it."""
    for file in (attachment.stored for attachment in turn.files):
        if file.problem:
            raise ReplyError(f"The model cannot read {file.name}. {file.problem}")
        if file.characters is None and file.width is None:
            raise ReplyError(
                f"The model cannot read {file.name}. It takes images, text, CSV, PDF and Word "
                "(.docx) files."
            )
    # An image whose header is sound may still fail to decode, and is then not in the context.
    attached = sum(file.stored.characters is None for file in turn.files)
    if attached and attached > sum("text" not in p for p in _parts(turn.messages[-1]["content"])):
        raise ReplyError("The model cannot read one of these images, because it is damaged.")


def without_tools(messages: Iterable[Mapping[str, Any]]) -> Prompt:
    """Steps that another responder took, as words. Many servers refuse or drop the real form."""
    prompt: Prompt = []
    names: dict[str, str] = {}
    for message in messages:
        role, content = message["role"], message.get("content") or ""
        calls = message.get("tool_calls") or []
        if role == "tool":
            name = names.get(message["tool_call_id"], "")
            role, content = "user", f"[The tool {name} returned:]\n{content}"
        if content or not calls:
            prompt.append({"role": role, "content": content})
        for call in calls:
            name = names[call["id"]] = call["function"]["name"]
            said = f"[Called the tool {name} with {call['function']['arguments']}]"
            prompt.append({"role": role, "content": said})
    return prompt


def without_images(prompt: Prompt) -> Prompt:
    def words(content: Any) -> str:
        return "\n\n".join(part.get("text", IMAGE_LEFT_OUT) for part in _parts(content))

    return [{**message, "content": words(message["content"])} for message in prompt]


def without_system_role(prompt: Prompt) -> Prompt:
    return [{**m, "role": "user"} if m["role"] == "system" else m for m in prompt]


def alternating(prompt: Prompt) -> Prompt:
    """Many chat templates refuse two messages in a row from one role."""
    joined: Prompt = []
    for role, run in itertools.groupby(prompt, lambda message: message["role"]):
        contents = [message["content"] for message in run]
        if all(isinstance(content, str) for content in contents):
            joined.append({"role": role, "content": "\n\n".join(contents)})
        else:
            parts = [part for content in contents for part in _parts(content)]
            joined.append({"role": role, "content": [p for p in parts if p.get("text") != ""]})
    return joined


def has_images(messages: Iterable[Mapping[str, Any]]) -> bool:
    return any("text" not in part for m in messages for part in _parts(m["content"]))


def texts(prompt: Prompt) -> Iterator[str]:
    return (part.get("text", "") for message in prompt for part in _parts(message["content"]))


def _parts(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
