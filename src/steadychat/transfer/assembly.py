"""Makes a message's parts from the contents that a reader found."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from steadychat.events import Json
from steadychat.parts import (
    BLANK_LINE,
    FilePart,
    Part,
    PartError,
    Parts,
    ReasoningPart,
    SourcePart,
    TextPart,
    ToolPart,
)
from steadychat.parts_json import as_text, dumps
from steadychat.store.open_conversation import clean
from steadychat.transfer import markup
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Entry,
    Link,
    Omitted,
    Result,
    Thinking,
)

# A model's provider refuses a history in which a call has any other name or id.
NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")
MAX_NAME, MAX_ID = 64, 40


class Assembly:
    """No step that it makes is running or waiting, so none can be approved or run."""

    def __init__(
        self, number: int, file: Callable[[Attachment], FilePart | Omitted], omitted: Counter[Omitted]
    ) -> None:
        self._number, self._file, self._omitted = number, file, omitted
        self._parts: list[Part] = []
        self._calls: dict[str, int] = {}
        """Where each is among the parts, by the source's id."""
        self._open: dict[int, None] = {}
        self._ids: set[str] = set()

    def parts(self, entry: Entry) -> tuple[Part, ...]:
        links: dict[str, str] = {}
        for content in entry.contents:
            match content:
                case str():
                    self._write(TextPart, content)
                case Thinking(text):
                    self._write(ReasoningPart, text)
                case Attachment(name):
                    if isinstance(file := self._file(content), Omitted):
                        self._omitted[file] += 1
                        self._write(TextPart, markup.missing(name))
                    else:
                        self._parts.append(file)
                case Link(url, title):
                    if url.startswith(("http://", "https://")):
                        links[url] = links.get(url) or title
                case Call():
                    self._begin(content)
                case Result():
                    self._end(content)
                case Omitted():
                    self._omitted[content] += 1
                case _:
                    self._parts.append(content)
        parts = Parts(self._parts).ended()
        return (*parts, *(SourcePart(url, title) for url, title in links.items()))

    def _write(self, kind: type[TextPart | ReasoningPart], text: str) -> None:
        if not text or text.isspace():
            return
        text = clean(text)
        if kind is TextPart:  # The reply went on, so its calls ended, if with no result on record.
            for index in list(self._open):
                self._change(index, state="done")
        if self._parts and isinstance(last := self._parts[-1], kind):
            self._parts[-1] = kind(last.text + BLANK_LINE + text)
        else:
            self._parts.append(kind(text))

    def _begin(self, call: Call) -> int:
        index, call_id = len(self._parts), NOT_IN_NAME.sub("_", call.id)
        if not 0 < len(call_id) <= MAX_ID or call_id in self._ids:
            call_id = f"imported_{self._number}_{index}"
        given = _storable(call.input)
        given = given if isinstance(given, dict) else {"input": given} if given else {}
        name = NOT_IN_NAME.sub("_", call.name)[:MAX_NAME] or "tool"
        self._parts.append(ToolPart(call_id, name, given))
        self._calls[call.id], self._open[index] = index, None
        self._ids.add(call_id)
        return index

    def _end(self, result: Result) -> None:
        index = self._calls.get(result.id) if result.id else next(iter(self._open), None)
        index = self._begin(Call(result.name, None, result.id)) if index is None else index
        output, step = _storable(result.output), self._parts[index]
        if result.failed:
            self._change(index, state="failed", error=as_text(output))
        elif isinstance(step, ToolPart) and step.output:  # One call may have several results.
            self._change(index, output=markup.paragraphs(as_text(step.output), as_text(output)))
        else:
            self._change(index, state="done", output=output)
        self._open.pop(index, None)

    def _change(self, index: int, **fields: Json) -> None:
        self._parts[index] = replace(self._parts[index], **fields)


def _storable(value: Json) -> Json:
    """As text, if it holds NaN or is nested too deeply."""
    try:
        dumps([[value]])  # As deep as it lies in a message's parts.
    except PartError:
        return json.dumps(value, ensure_ascii=False)
    return value
