"""Makes a message's parts from the contents that a reader found."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from steadychat.events import Json, Reasoning, Source
from steadychat.parts import (
    BLANK_LINE,
    Event,
    FilePart,
    Part,
    PartError,
    Parts,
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
    Omitted,
    Result,
)

# A model's provider refuses a history in which a call has any other name or id.
NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")
MAX_NAME, MAX_ID = 64, 40


class Assembly:
    """No step that it makes is running or waiting, so none can be approved or run."""

    def __init__(
        self,
        number: int,
        file: Callable[[Attachment], FilePart | Omitted],
        omitted: Counter[Omitted],
    ) -> None:
        self._number, self._file, self._omitted = number, file, omitted
        self._events: list[Event] = []
        self._calls: dict[str, int] = {}
        """Where each is among the events, by the source's id."""
        self._open: dict[int, None] = {}
        self._ids: set[str] = set()

    def parts(self, entry: Entry) -> tuple[Part, ...]:
        links: dict[str, str] = {}
        for content in entry.contents:
            match content:
                case str():
                    self._write(content)
                case Reasoning(text):
                    self._think(text)
                case Attachment(name):
                    if isinstance(file := self._file(content), Omitted):
                        self._omitted[file] += 1
                        self._write(markup.missing(name))
                    else:
                        self._events.append(file)
                case Source(url, title):
                    if url.startswith(("http://", "https://")):
                        links[url] = links.get(url) or title
                case Call():
                    self._begin(content)
                case Result():
                    self._end(content)
                case Omitted():
                    self._omitted[content] += 1
                case _:
                    self._events.append(content)
        parts = Parts(self._events).ended()
        return (*parts, *(SourcePart(url, title) for url, title in links.items()))

    def _write(self, text: str) -> None:
        if text.strip():
            for index in self._open:  # The reply went on, so they ended, with no result on record.
                self._change(index, state="done")
            self._open.clear()
            follows = self._events and isinstance(self._events[-1], str | TextPart)
            self._events.append(BLANK_LINE * bool(follows) + clean(text))

    def _think(self, text: str) -> None:
        if text.strip():
            follows = self._events and isinstance(self._events[-1], Reasoning)
            self._events.append(Reasoning(BLANK_LINE * bool(follows) + clean(text)))

    def _begin(self, call: Call) -> int:
        index, call_id = len(self._events), NOT_IN_NAME.sub("_", call.id)
        if not 0 < len(call_id) <= MAX_ID or call_id in self._ids:
            call_id = f"imported_{self._number}_{index}"
        given = _storable(call.input)
        given = given if isinstance(given, dict) else {"input": given} if given else {}
        name = NOT_IN_NAME.sub("_", call.name)[:MAX_NAME] or "tool"
        self._events.append(ToolPart(call_id, name, given))
        self._calls[call.id], self._open[index] = index, None
        self._ids.add(call_id)
        return index

    def _end(self, result: Result) -> None:
        index = self._calls.get(result.id) if result.id else next(iter(self._open), None)
        index = self._begin(Call(result.name, None, result.id)) if index is None else index
        output, step = _storable(result.output), self._events[index]
        if result.failed:
            self._change(index, state="failed", error=as_text(output))
        elif isinstance(step, ToolPart) and step.output:  # One call may have several results.
            self._change(index, output=markup.paragraphs(as_text(step.output), as_text(output)))
        else:
            self._change(index, state="done", output=output)
        self._open.pop(index, None)

    def _change(self, index: int, **fields: Json) -> None:
        if isinstance(step := self._events[index], ToolPart):
            self._events[index] = replace(step, **fields)


def _storable(value: Json) -> Json:
    """As text, if it holds NaN or is nested too deeply."""
    try:
        dumps([[value]])  # As deep as it lies in a message's parts.
    except PartError:
        return json.dumps(value, ensure_ascii=False)
    return value
