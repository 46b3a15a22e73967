"""SillyTavern: a header and then a message on each line. A message's swipes are its versions."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

from steadychat.events import Reasoning
from steadychat.model import Role
from steadychat.store.matching import Strand
from steadychat.transfer import markup
from steadychat.transfer.fields import Fields, decoded
from steadychat.transfer.formats import tags
from steadychat.transfer.formats.chat import ExportedChat, key
from steadychat.transfer.formats.entries import (
    Attachment,
    Call,
    Content,
    Entry,
    Item,
    Omitted,
    Result,
    text,
)

LINES = "sillytavern lines"
NUMERIC_TIME = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s")


def is_line(record: Fields) -> bool:
    if "mes" in record:
        return "is_user" in record
    is_header = "chat_metadata" in record or (
        "character_name" in record and ("user_name" in record or "create_date" in record)
    )
    return is_header and "messages" not in record and "conversations" not in record


def read(record: Fields, title: str) -> ExportedChat:
    lines = record.children(LINES)
    first = next(lines, Fields(None))
    header, lines = (Fields(None), chain([first], lines)) if "mes" in first else (first, lines)
    metadata, character = header.child("chat_metadata"), header.text("character_name")
    identity = header.text("create_date") or metadata.text("integrity")
    return ExportedChat(
        _items(lines),
        # A branch is a file of its own that copies its header, and names the chat it left.
        key=key("sillytavern", identity and f"{identity}:{character}:{metadata.text('main_chat')}"),
        label=first.text("send_date"),
        title=title or character.removeprefix("unused"),  # As newer headers call everyone.
        created_at=_time(header, "create_date"),
    )


def _items(lines: Iterable[Fields]) -> Iterator[Item | Strand]:
    count = parent = 0
    for line in lines:
        # `is_system` alone marks a message that is on screen but hidden from the model.
        extra = line.child("extra")
        if "mes" not in line:
            yield Omitted.UNKNOWN
        elif any(extra.array("tool_invocations")):
            count += 1
            yield from [Strand(count, parent, "live")] if parent != count - 1 else []
            parent = count
            yield Entry("assistant", list(_steps(extra)), _time(line, "send_date"))
        elif line.raw.get("is_system") and extra.text("type") not in ("", "narrator", "comment"):
            yield Omitted.SYSTEM
        else:
            versions, shown = _versions(line)
            yield from (Omitted.EMPTY for version in versions if not text(version.contents).strip())
            # Swipes that say the same are one version: a later import could not tell them apart.
            distinct = {text(version.contents): version for version in [*versions, shown]}
            kept = [version for words, version in distinct.items() if words.strip()]
            if not any(version is shown for version in kept):
                shown = kept[-1] if kept else shown
            tail = parent
            for version in kept:
                count += 1
                if version is shown:
                    tail = count
                if version is not shown or parent != count - 1:
                    yield Strand(count, parent, "live" if version is shown else "opens_cut")
                yield version
            parent = tail


def _versions(line: Fields) -> tuple[list[Entry], Entry]:
    """Every swipe in order, and the one on screen, whose edits only `mes` has."""
    role: Role = "user" if line.raw.get("is_user") else "assistant"
    speaker = line.text("name") if role == "assistant" and "original_avatar" in line else ""

    def entry(words: str, about: Fields) -> Entry:
        extra = about.child("extra")
        said: list[Content] = tags.split(words) if role == "assistant" else [words]
        thoughts: list[Content] = [each for each in said if isinstance(each, Reasoning)]
        said[:] = [each for each in said if not isinstance(each, Reasoning)]
        if speaker and text(said).strip():  # In a group, several characters reply.
            said.insert(0, markup.bold(speaker))
        thoughts = [Reasoning(extra.text("reasoning"))] if extra.text("reasoning") else thoughts
        contents = [*thoughts, *said, *_files(extra)]
        return Entry(role, contents, _time(about, "send_date") or _time(line, "send_date"))

    swipes = [swipe if isinstance(swipe, str) else "" for swipe in line.array("swipes")]
    details = chain(line.children("swipe_info"), [Fields(None)] * len(swipes))
    versions = list(map(entry, swipes, details))
    shown, place = entry(line.text("mes"), line), line.integer("swipe_id")
    if "swipe_id" not in line and line.text("mes") in swipes:
        place = swipes.index(line.text("mes"))
    versions[place : place + 1] = [shown]
    return versions, shown


def _steps(extra: Fields) -> Iterator[Content]:
    for step in extra.children("tool_invocations"):
        yield Call(step.text("name"), decoded(step.value("parameters")), step.text("id"))
        yield Result(step.value("result"), step.text("id"))


def _files(extra: Fields) -> Iterator[Attachment]:
    if extra.text("image"):
        yield Attachment("image", extra.text("image"))
    for file in (extra.child("file"), *extra.children("files"), *extra.children("media")):
        if file.raw:
            yield Attachment(file.text("name", "type") or "file", file.text("url"))


def _time(line: Fields, name: str) -> datetime | None:
    """Two older forms name no time zone, and are read as UTC."""
    written = line.text(name)
    with suppress(ValueError):
        if numbers := NUMERIC_TIME.match(written):
            year, month, day, hour, minute, second = map(int, numbers.groups())
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
        if written[:1].isalpha():
            return datetime.strptime(written, "%B %d, %Y %I:%M%p").replace(tzinfo=UTC)
    return line.time(name)
