"""Notes, pins, the summary, corrections, marks and feedback, in exports and in importing again."""

import json

from steadychat.model import NewMessage
from steadychat.parts import TextPart
from steadychat.store import amendments, corrections, notes, pins, summaries
from tests.transfer.helpers import Desk, gpt_chat, turns


def change(desk, act, index, *arguments):
    message = desk.messages()[index]
    with desk.store.writing(desk.owner, desk.id) as conversation:
        act(conversation, message.id, *arguments)


def test_all_that_readers_added_goes_out_and_back(desk):
    desk.one(turns("Q", "A red key.", "Q2", "A2"))
    change(desk, corrections.correct, 1, "A blue key.")
    change(desk, corrections.correct, 1, "A green key.")
    change(desk, corrections.undo, 1)
    change(desk, corrections.leave_out, 1, True)
    change(desk, pins.add, 1, "blue key")
    change(desk, pins.add, 3, "A2")
    reply = desk.messages()[1]
    with desk.store.writing(desk.owner, desk.id) as conversation:
        notes.write(conversation, "Ann is 40.")
        summaries.adopt(conversation, 2, "A key.")
        amendments.note(conversation, conversation.find(reply.id).pk, rating="up", comment="Yes")
    desk.cut(3)
    copy, data = Desk(desk.store, "other"), json.loads(desk.export())
    reply = copy.read(data)[1]
    assert (reply.left_out, reply.rating, reply.comment) == (True, "up", "Yes")
    assert (data["notes"], data["summary"]["text"]) == ("Ann is 40.", "A key.")
    assert [pin["text"] for pin in data["earlier"][0]["pins"]] == ["A2"]
    assert json.loads(copy.export()) | {"id": 0, "source": 0} == data | {"id": 0, "source": 0}
    change(copy, corrections.undo, 1)
    assert copy.texts()[1] == "A red key."


def test_a_message_that_was_corrected_here_is_still_recognised(desk):
    desk.one(gpt_chat("Q", "A", "Q2"))
    change(desk, corrections.correct, 1, "Mine")
    assert desk.one(gpt_chat("Q", "A", "Q2", "A2")).added == 1
    assert desk.texts() == ["Q", "Mine", "Q2", "A2"]


def test_corrections_travel_between_copies_and_none_is_lost(desk):
    desk.one(gpt_chat("Q", "A", "Q2"))
    older, copy = desk.export().encode(), Desk(desk.store, "other")
    copy.one(older)
    change(copy, corrections.correct, 0, "Their Q")
    change(copy, corrections.correct, 1, "Their A")
    change(desk, corrections.correct, 1, "My A")
    assert desk.one(copy.export().encode()).added == desk.one(older).added == 0
    assert desk.texts() == ["Their Q", "My A", "Q2"]
    change(desk, corrections.redo, 1)
    assert desk.texts()[1] == "Their A"


def test_a_reply_that_went_on_since_the_export_is_not_added_again(desk):
    desk.one(turns("Q"))
    [reply] = desk.write(NewMessage("assistant", "Half", status="stopped"))
    older = desk.export().encode()
    with desk.store.writing(desk.owner, desk.id) as conversation:
        conversation.rewrite(conversation.find(reply), (TextPart("Half and half."),))
    assert desk.one(older).added == 0
