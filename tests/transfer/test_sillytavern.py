import json
from datetime import UTC, datetime

import pytest

from tests.transfer.helpers import zipped

HEADER = {"user_name": "Me", "character_name": "Mira", "create_date": "2025-5-13@20h33m07s"}


def line(text, is_user=False, **fields):
    return {"name": "Me" if is_user else "Mira", "is_user": is_user, "mes": text, **fields}


def swiped(*swipes, shown):
    return line(swipes[shown], swipes=swipes, swipe_id=shown)


def chat(*lines, header=HEADER):
    return "\n".join(map(json.dumps, [header, *lines])).encode()


def test_swipes_are_versions_in_their_order_and_an_edit_wins(reader):
    details = [{"extra": {"reasoning": "Hmm."}}]
    edited = line("B, edited", swipes=["A", "B", "", "C"], swipe_id=1, swipe_info=details)
    stored = reader.read(
        chat(swiped("Hi", "Ho", shown=0), line("Q", True), edited, line("Q2", True))
    )
    assert [m.content for m in stored] == ["Hi", "Q", "B, edited", "Q2"]
    assert [len(m.versions) for m in stored] == [2, 0, 3, 0]
    assert stored[2].versions[1] == stored[2].id
    reader.restore(stored[2].versions[0])
    assert [(m.content, m.reasoning) for m in reader.messages()[2:]] == [("A", "Hmm.")]


def test_a_later_file_adds_only_new_swipes_and_follows_the_choice(desk):
    desk.one(chat(line("Q", True), swiped("A", "B", "A", shown=0)))
    later = chat(line("Q", True), swiped("A", "B", "A", "C", shown=1), line("Q2", True))
    assert desk.one(later).added == 2
    assert desk.texts() == ["Q", "B", "Q2"]


def test_hidden_lines_were_on_screen_and_the_apps_own_are_not_talk(reader):
    hidden, help = line("Old", is_system=True), line("?", is_system=True, extra={"type": "help"})
    assert reader.texts(chat(hidden, help, line("Q", True))) == ["Old", "Q"]
    assert len(reader.skipped) == 1


def test_a_group_has_no_header_and_names_who_speaks(reader):
    assert reader.texts(chat(header=line("Hi", original_avatar="mira.png"))) == ["**Mira**\n\nHi"]


def test_each_file_is_a_chat_named_after_it(reader):
    branch = {**HEADER, "chat_metadata": {"main_chat": "Voyage"}}
    files = {"a/Voyage.jsonl": chat(line("Hi")), "b/Fork.jsonl": chat(line("Hi"), header=branch)}
    assert [event.conversation.title for event in reader.load(zipped(files))] == ["Voyage", "Fork"]


@pytest.mark.parametrize(
    "time",
    ["May 13, 2025 8:33pm", "2025-5-13 @20h 33m 00s 5ms", "2025-05-13T20:33Z", 1747168380000],
)
def test_every_form_of_time_is_read(reader, time):
    [message] = reader.read(chat(line("Hi", send_date=time)))
    assert message.created_at == datetime(2025, 5, 13, 20, 33, tzinfo=UTC)


@pytest.mark.parametrize("shown", [1.0, "1"])
def test_a_swipe_is_not_lost_to_the_spelling_of_a_number(reader, shown):
    line = {"is_user": False, "mes": "B", "swipes": ["A", "B"], "swipe_id": shown}
    assert len(reader.read(line)[0].versions) == 2
