from concurrent.futures import ThreadPoolExecutor

from steadychat.store import archive, conversations, drafts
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
    monkeypatch.setattr(archive, "BATCH_MESSAGES", 2)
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
        draft = drafts.begin(thread)
    assert desk.one(gpt_chat("Q", "A")).set_aside == 1
    with desk.store.reading(desk.owner, desk.id) as thread:
        assert (drafts.running(thread), thread.row.length) == (draft, 1)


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
