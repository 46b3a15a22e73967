import json
import secrets
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from steadychat.model import ChatError, NewMessage, NotFound
from steadychat.transfer import export
from tests.transfer.helpers import Desk, gpt_chat, turns

STEPS = st.lists(st.tuples(st.sampled_from(["say", "cut", "restore"]), st.integers(0, 9)))


def contents(desk):
    return {**json.loads(desk.export()), "id": None}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(STEPS.filter(lambda steps: len(steps) > 3))
def test_any_history_of_edits_imports_back_whole_and_once(store, steps):
    desk, copy = Desk(store, secrets.token_hex()), Desk(store, secrets.token_hex())
    desk.one(turns("Q", "A"))
    made = []
    for step, n in steps:
        if step == "cut" and (length := len(desk.messages())):
            made.append(desk.cut(n % length))
        elif step == "restore" and made:
            desk.restore(made[n % len(made)])
        else:
            desk.say("Q", "A")
    data = desk.export().encode()
    assert copy.one(data).added == data.count(b'"role"')
    assert contents(copy) == contents(desk)
    assert [len(m.versions) for m in copy.messages()] == [len(m.versions) for m in desk.messages()]
    assert desk.one(data).added == desk.one(copy.export().encode()).added == 0


def test_json_keeps_reasoning_status_times_and_text_exactly(desk):
    time = datetime(2025, 3, 1, 9, 30, 0, 7, UTC)
    odd = NewMessage("assistant", " <think>雪\r\n", "Hmm.", "stopped", None, time)
    desk.one(turns("Q"))
    desk.write(odd, NewMessage("assistant", "", "", "failed", "No credit.", time))
    copy = Desk(desk.store, "other").read(desk.export().encode())
    assert [(m.content, m.reasoning, m.status, m.reason, m.created_at) for m in copy[1:]] == [
        (odd.content, "Hmm.", "stopped", None, time),
        ("", "", "failed", "No credit.", time),
    ]


def test_a_restored_backup_still_knows_its_source(desk):
    desk.one(gpt_chat("Q", "A"))
    copy = Desk(desk.store, "other")
    copy.one(desk.export().encode())
    assert copy.one(gpt_chat("Q", "A", "Q2")).added == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 2', '"version": 3', "newer steadychat"),
        ('"version": 2', '"version": "x"', "version is not valid"),
        ('"parent": 1', '"parent": 5', "parent of message 2"),
        ('"number": 2', '"number": 1', "misnumbered"),
        ('"complete"', '"done"', "unknown role or status"),
    ],
)
def test_a_damaged_export_is_refused_with_the_cause(reader, old, new, cause):
    reader.one(turns("Q", "A"))
    reader.cut(1)
    with pytest.raises(ChatError, match=cause):
        reader.load(reader.export().replace(old, new).encode())


@pytest.mark.parametrize("version", ["", '"version": 1,'])
def test_an_export_of_the_first_version_or_of_none_is_read(reader, version):
    reader.one(turns("Q", "A"))
    data = reader.export().replace('"version": 2,', version).encode()
    assert Desk(reader.store, reader.owner + "2").texts(data) == ["Q", "A"]


def test_markdown_shows_the_live_thread_and_closes_a_cut_off_code_block(desk):
    time = datetime(2025, 3, 1, 9, 30, tzinfo=UTC)
    desk.one(gpt_chat("Q", "Set aside", title="a_b", create_time=time.timestamp()))
    desk.cut(1)
    desk.write(NewMessage("assistant", "```py\nx =", "Hmm.", "failed", "Lost", time))
    assert desk.export("markdown") == (
        "# a\\_b\n\n## User · 2025-03-01 09:30 UTC\n\nQ\n\n## Assistant · 2025-03-01 09:30 UTC\n\n"
        "> **Reasoning**\n>\n> Hmm.\n\n```py\nx =\n```\n\n*(Failed: Lost)*\n"
    )


def test_another_users_conversation_is_not_found_before_any_output(desk):
    desk.one(turns("Q"))
    with pytest.raises(NotFound):
        export(desk.store, "other", desk.id, "json")


def test_a_slow_download_holds_no_connection(desk):
    desk.one(turns("Q", "x" * 1_000_000))
    chunks = export(desk.store, desk.owner, desk.id, "json")
    first = next(chunks)
    assert desk.store.engine.pool.checkedout() == 0
    assert len(first) < len(b"".join(chunks))
