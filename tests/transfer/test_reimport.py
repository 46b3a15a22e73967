import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from steadychat.model import NewMessage
from steadychat.store import Store, conversations, hidden, running_replies
from tests.transfer import first_release
from tests.transfer.helpers import Desk, gpt_chat, turns


def test_the_same_file_adds_nothing(desk):
    first = desk.one(gpt_chat("Q", "A"))
    again = desk.one(gpt_chat("Q", "A"))
    assert (again.conversation, again.added) == (first.conversation, 0)


def test_a_chat_that_grew_gains_only_its_new_messages_and_keeps_its_name(desk):
    before = desk.read(gpt_chat("Q", "A", title="Theirs"))
    with desk.store.writing(desk.owner, desk.id) as thread:
        conversations.rename(thread, "Mine")
    grown = desk.one(gpt_chat("Q", "A", "Q2", "A2", title="Theirs"))
    assert (grown.added, grown.conversation.title) == (2, "Mine")
    assert desk.messages()[:2] == before
    assert desk.texts() == ["Q", "A", "Q2", "A2"]


def test_an_older_export_takes_nothing_back(desk):
    desk.one(gpt_chat("Q", "A", "Q2", "A2", update_time=20))
    assert desk.one(gpt_chat("Q", "A", update_time=10)).added == 0
    assert desk.one(gpt_chat("Q", "A", "Older", update_time=15)).set_aside == 1
    assert desk.texts() == ["Q", "A", "Q2", "A2"]


def test_an_untouched_chat_follows_an_edit_at_the_source(desk):
    desk.one(gpt_chat("Q", "A", "Q2", "A2", update_time=10))
    edited = desk.one(gpt_chat("Q", "A", "Edited", update_time=20))
    assert (edited.added, edited.set_aside, desk.texts()) == (1, 0, ["Q", "A", "Edited"])
    desk.restore(desk.messages()[2].versions[0])
    assert desk.texts() == ["Q", "A", "Q2", "A2"]


def test_a_chat_continued_on_both_sides_keeps_both(desk, monkeypatch):
    monkeypatch.setattr(hidden, "BATCH_MESSAGES", 2)
    desk.one(gpt_chat("Q", "A"))
    desk.say("Here", "B")
    for there in (["There"], ["There", "C", "More", "D"]):
        grown = desk.one(gpt_chat("Q", "A", *there))
        assert grown.added == grown.set_aside > 0
        assert (grown.conversation.length, desk.texts()) == (4, ["Q", "A", "Here", "B"])
    _, theirs = desk.messages()[2].versions
    desk.restore(theirs)
    assert desk.texts() == ["Q", "A", "There", "C", "More", "D"]
    assert [(m.position, m.turn) for m in desk.messages()][-2:] == [(5, 3), (6, 3)]


def test_a_regenerated_reply_is_not_mistaken_for_the_sources(desk):
    desk.one(gpt_chat("Q", "A"))
    original = desk.cut(0)
    desk.say("Q", "Regenerated")
    assert desk.one(gpt_chat("Q", "A", "Q2")).added == 1
    assert desk.texts() == ["Q", "Regenerated"]
    desk.restore(original)
    assert desk.texts() == ["Q", "A", "Q2"]


def test_nothing_slips_in_before_a_running_reply(desk):
    desk.one(gpt_chat("Q"))
    with desk.store.writing(desk.owner, desk.id) as thread:
        draft = running_replies.begin(thread)
    assert desk.one(gpt_chat("Q", "A")).set_aside == 1
    with desk.store.reading(desk.owner, desk.id) as thread:
        assert (running_replies.running(thread), thread.row.length) == (draft, 1)


def test_without_ids_whole_content_and_occurrence_decide(desk):
    talk = turns("Q", "A")
    assert [event.added for event in desk.load([talk, talk])] == [2, 2]
    longer = turns("Q", "A", "Q2")
    assert [event.added for event in desk.load([longer, talk, talk, talk])] == [3, 0, 0, 2]


def test_a_row_number_does_not_join_different_chats(desk):
    first = desk.one({"id": 0, "messages": turns("Q")}).conversation.id
    assert desk.one({"id": 0, "messages": turns("Other")}).conversation.id != first
    assert desk.one({"id": 0, "messages": turns("Q", "A")}).conversation.id == first


def test_each_user_has_their_own_copy(desk):
    desk.one(gpt_chat("Q"))
    other = Desk(desk.store, "other")
    assert other.one(desk.export().encode()).added == 1
    assert other.id != desk.id


def test_imports_at_once_store_one_copy(desk):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: Desk(desk.store).one(gpt_chat("Q", "A")).added, range(4))
        assert sorted(results) == [0, 0, 0, 2]


def test_a_newer_export_that_only_switched_versions_is_followed(desk):
    for time, reply in enumerate(["A", "B", "A", "B"], 1):
        desk.one(gpt_chat("Q", reply, update_time=time))
        assert desk.texts() == ["Q", reply]
    assert desk.texts(gpt_chat("Q", "A", update_time=3)) == ["Q", "B"]


def test_what_the_first_release_read_otherwise_is_not_added_again(tmp_path):
    with closing(sqlite3.connect(tmp_path / "chat.db")) as database:
        database.executescript(Path(first_release.__file__).with_suffix(".sql").read_text())
    with closing(Store(tmp_path / "chat.db")) as store:
        desk = Desk(store, "local")
        again = desk.load(first_release.exports())
        # Only the report is new. It cannot go between stored messages, so it is a version.
        assert [(event.added, event.set_aside) for event in again] == [
            (0, 0),
            (0, 0),
            (1, 1),
            (0, 0),
            (0, 0),
        ]
        grown = desk.load(first_release.exports("More"))
        assert [event.added for event in grown] == [1, 1, 1, 1, 0]
        assert [event.conversation.length for event in grown] == [4, 3, 4, 3, 2]


def test_a_conversation_goes_to_and_fro_between_two_databases(desk):
    with desk.store.transaction() as connection:
        desk.id = home = conversations.create(connection, desk.owner, "Empty").row.id
    copy = Desk(desk.store, "elsewhere")
    assert copy.one(desk.export().encode()).conversation.title == "Empty"
    copy.say("Q", "A")
    assert (desk.one(copy.export().encode()).added, desk.id) == (2, home)
    first = copy.cut(1)
    copy.write(NewMessage("assistant", "B"))
    older = copy.export().encode()
    assert desk.texts(older) == ["Q", "B"]
    copy.restore(first)
    assert desk.texts(copy.export().encode()) == ["Q", "A"]
    assert desk.texts(older) == ["Q", "A"]
    desk.cut(1)
    assert copy.texts(desk.export().encode()) == ["Q"]
    assert desk.id == home
