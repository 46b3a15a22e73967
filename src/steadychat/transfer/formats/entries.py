"""A message as a reader gives it. `transfer.assembly` makes parts of its contents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from steadychat.events import Json, Reasoning, Source
from steadychat.model import Outcome, Role
from steadychat.parts import Part
from steadychat.store.additions import Additions
from steadychat.transfer import markup

MAX_HELD = 400
"""Of steps and thoughts that wait for a reply's text. More become a message of their own."""


class Omitted(Enum):
    """Stands for something that is not imported: what it is counted as, and why."""

    SYSTEM = "message", "system prompts and hidden context are not imported"
    EMPTY = "message", "there is no text"
    ROLE = "message", "the role is missing or unknown"
    UNKNOWN = "message", "the content is in a form that steadychat does not know"
    BRANCH = "message", "only the branch that was on screen is imported"
    FILE = "attachment", "not in the export, so a note marks the place"
    BAD_FILE = "attachment", "damaged or too large, so a note marks the place"
    BLOCK = "piece", "part of a message is in a form that steadychat does not know"


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    address: str = ""
    """A `data:` address, or else what the export's zip names it by."""
    media_type: str = ""
    base64: Iterable[object] | None = None
    """Its bytes, in pieces that can each be decoded."""


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    input: Json = None
    id: str = ""


@dataclass(frozen=True, slots=True)
class Result:
    """Of the call with this id. With none, of the first call that has no result."""

    output: Json
    id: str = ""
    name: str = ""
    failed: bool = False


Content = str | Reasoning | Attachment | Source | Call | Result | Omitted | Part
"""Only our own exports give a `Part`, which is stored as it is."""


@dataclass(slots=True)
class Entry:
    role: Role
    contents: list[Content]
    created_at: datetime | None = None
    status: Outcome = "complete"
    reason: str | None = None
    former: Sequence[str] | None = None
    """The messages that the first release stored for it, where they differ from `text`: none,
    one or several. Importing again must recognise those, or it would add them a second time."""
    model: str | None = None
    additions: Additions | None = None


Item = Entry | Omitted


def text(contents: Iterable[Content]) -> str:
    """With a note in the place of each attachment."""
    texts = [
        each if isinstance(each, str) else markup.missing(each.name)
        for each in contents
        if isinstance(each, str | Attachment)
    ]
    return texts[0] if len(texts) == 1 else markup.paragraphs(*texts)


def messages(text: str) -> list[str]:
    """As `Entry.former`: the first release left out a message that had no text."""
    return [text] if text.strip() else []


def has(contents: Iterable[Content], *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in contents)


def talk(items: Iterable[Item]) -> Iterator[Item]:
    """Exports spread a reply over several entries. Thoughts and steps join the text that follows
    them, and a result joins its call."""
    held = Entry("assistant", [], former=())
    last: Entry | None = None  # Kept back, since results of its calls may follow.

    def release() -> Iterator[Item]:
        nonlocal held, last
        yield from [last] if last else []
        last = None
        if has(held.contents, Call, Result, Attachment):
            last = held
        elif held.contents:
            yield Omitted.EMPTY
        held = Entry("assistant", [], former=())

    for item in items:
        if isinstance(item, Omitted):
            yield item
            continue
        is_result = has(item.contents if item.role == "user" else item.contents[:1], Result)
        if is_result:
            caller = last if last and _awaits_results(last) else held
            (held if has(held.contents, Call) else caller).contents += _results(item)
        words = [each for each in item.contents if isinstance(each, str)]
        if text(words if is_result else item.contents).strip() or item.status == "failed":
            if item.role == "assistant" and held.contents:
                item.former = messages(text(item.contents)) if item.former is None else item.former
                item.contents, held.contents = held.contents + item.contents, []
            yield from release()
            yield from [last] if last else []
            last = item
        elif steps := [each for each in item.contents if _is_step(each)]:
            held.contents += steps
            held.created_at = held.created_at or item.created_at
        elif not is_result:
            yield Omitted.UNKNOWN if Omitted.BLOCK in item.contents else Omitted.EMPTY
        if len(held.contents) > MAX_HELD:
            yield from release()
    yield from release()
    yield from [last] if last else []


def _awaits_results(entry: Entry) -> bool:
    return len(entry.contents) < 2 * MAX_HELD and has(entry.contents, Call)


def _results(entry: Entry) -> list[Content]:
    """Takes them out of it."""
    contents = entry.contents
    entry.contents = [each for each in contents if not isinstance(each, Result)]
    return [each for each in contents if isinstance(each, Result)]


def _is_step(content: Content) -> bool:
    if isinstance(content, Reasoning):
        return bool(content.text.strip())
    return isinstance(content, Call | Result | Attachment | Source)
