"""A reply's text and steps as OpenAI-style messages, in which a call always has its result."""

import json
from collections.abc import Iterable

from steadychat.images import without_image_data
from steadychat.memory.prompt import Call, ContextMessage, Function, excerpt, join_neighbours
from steadychat.parts import Part, TextPart, ToolPart
from steadychat.parts_json import as_text

DENIED = "The user did not allow this call."
NO_RESULT = "This call has no result."


def reply_messages(parts: Iterable[Part], value_size: int) -> list[ContextMessage]:
    """Each input and output is shortened to `value_size` bytes."""
    messages: list[ContextMessage] = []
    for part in parts:
        if isinstance(part, TextPart) and (text := without_image_data(part.text)).strip():
            messages.append({"role": "assistant", "content": text})
        elif isinstance(part, ToolPart):
            result = excerpt(without_image_data(_result(part)), value_size)[0]
            messages += [
                {"role": "assistant", "content": "", "tool_calls": [_call(part, value_size)]},
                {"role": "tool", "tool_call_id": part.id, "content": result},
            ]
    return join_neighbours(messages)


def _call(step: ToolPart, size: int) -> Call:
    arguments = json.dumps({} if step.input is None else step.input, ensure_ascii=False)
    shortened, omitted = excerpt(arguments, size)
    if omitted:  # Servers parse the arguments, so they must stay JSON.
        arguments = json.dumps({"shortened": shortened}, ensure_ascii=False)
    function: Function = {"name": step.name, "arguments": arguments}
    return {"id": step.id, "type": "function", "function": function}


def _result(step: ToolPart) -> str:
    if step.state == "denied":
        return DENIED
    if step.error is not None:
        return f"Error: {step.error}"
    return as_text(step.output) if step.state == "done" else NO_RESULT
