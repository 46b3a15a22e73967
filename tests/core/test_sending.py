import pytest

from steadychat.core import sending as rules
from steadychat.core.draft import Attachment, Attempt, Draft
from steadychat.core.sending import Sending


def state(**changes):
    quiet = {"length": 4, "revision": 0, "kept": 0, "cut": None, "reply": None, "client_ids": []}
    return quiet | changes


@pytest.fixture
def draft():
    draft = Draft()
    draft.typed("Hi")
    return draft


@pytest.fixture
def sending(draft):
    return Sending(draft, state())


def post(sending, text="Hi", replaces=None, client_id="c1"):
    attempt = Attempt(client_id, text, text, replaces)
    assert sending.send(attempt)
    assert replaces or sending.at_latest(attempt)
    return attempt


def test_a_second_press_does_nothing_while_a_send_is_under_way(sending):
    post(sending)
    assert not sending.may_send("Hi", [], None, True)
    assert not sending.send(Attempt("c2", "Hi", "Hi", None))
    assert not sending.restore()
    assert (sending.phase, sending.problem) == (rules.POSTING, None)


def test_a_question_needs_words_or_a_file(sending, draft):
    draft.open_edit("words", 1, "Old")
    draft.open_edit("only a file", 3, "")
    assert not sending.may_send(" \n", [], None, True)
    assert not sending.may_send("", [], "words", True)
    assert sending.may_send("", [Attachment("a", "f1")], None, True)
    assert sending.may_send("", [], "only a file", True)


def test_a_running_reply_refuses_a_new_question_until_it_ends(sending):
    sending.server_state(state(reply="r"))
    assert sending.may_send("Hi", [], "q", True)
    assert sending.may_send("Hi", [], None, connected=False)
    assert not sending.may_send("Hi", [], None, True)
    assert sending.problem == rules.REPLY_RUNNING
    sending.server_state(state())
    assert sending.problem is None


def test_a_question_that_is_seen_to_arrive_is_sent_whatever_became_of_the_answer(sending, draft):
    attempt = post(sending)
    assert sending.server_state(state(client_ids=["c1"])) is attempt
    assert not sending.failed(attempt, 0)
    assert (sending.phase, sending.problem, draft.text) == (rules.IDLE, None, "")


def test_not_sent_goes_when_the_question_turns_up(sending, draft):
    assert sending.failed(post(sending), 0)
    assert (sending.problem, draft.text) == (rules.UNANSWERED, "Hi")
    sending.server_state(state(client_ids=["c1"]))
    assert (sending.problem, draft.text) == (None, "")


@pytest.mark.parametrize(("status", "left"), [(0, None), (502, None), (409, rules.REFUSED)])
def test_only_a_refusal_outlasts_the_return_of_the_connection(sending, draft, status, left):
    sending.failed(post(sending), status)
    sending.reconnected()
    assert (sending.phase, sending.problem, draft.text) == (rules.IDLE, left, "Hi")


def test_a_retry_is_not_posted_if_the_first_try_turns_up_meanwhile(sending):
    sending.failed(post(sending), 0)
    retry = Attempt("c2", "Hi", "Hi", None)
    sending.send(retry)
    sending.server_state(state(client_ids=["c1"]))
    assert (sending.at_latest(retry), sending.phase) == (False, rules.IDLE)


@pytest.mark.parametrize("answer_first", [True, False])
def test_a_resent_edit_closes_and_offers_undo(sending, draft, answer_first):
    draft.open_edit("q", 3, "Old")
    draft.edited("q", "New")
    post(sending, "New", "q")
    if answer_first:
        sending.stored(["c1"])
    sending.server_state(state(revision=1, kept=2, client_ids=["c1"]))
    assert (sending.undo, draft.edits, draft.text) == ("q", {}, "Hi")


def test_a_cut_from_another_tab_ends_the_offer_to_undo_and_keeps_an_edit(sending, draft):
    post(sending, "New", "q")
    sending.server_state(state(revision=1, kept=2, client_ids=["c1"]))
    draft.open_edit("p", 1, "Old")
    draft.edited("p", "Reworded")
    sending.failed(post(sending, "Reworded", "p", "c2"), 413)
    assert (sending.undo, sending.problem_at) == ("q", "p")
    sending.server_state(state(revision=2, kept=0))
    assert (sending.undo, draft.text) == (None, "Reworded\n\nHi")


@pytest.mark.parametrize(("succeeded", "offered"), [(True, None), (False, "q")])
def test_undo_is_offered_until_it_works(draft, succeeded, offered):
    sending = Sending(draft, state(cut="q"))
    assert sending.restore()
    assert not sending.may_send("Hi", [], None, True)
    sending.restored(succeeded)
    assert (sending.phase, sending.undo) == (rules.IDLE, offered)


@pytest.fixture
def held(sending, draft):
    draft.files += [Attachment("a"), Attachment("b")]
    assert not sending.may_send("Hi", list(draft.files), None, True)
    assert sending.problem == rules.UPLOADING
    draft.files[0].id = "f1"
    return draft.files[1]


def test_a_send_waits_for_every_upload_and_then_goes_once(sending, draft, held):
    draft.typed("Hi and next")
    assert sending.released() is None
    held.id = "f2"
    assert [sending.released(), sending.released()] == ["Hi", None]


@pytest.mark.parametrize(
    "change",
    [
        lambda draft, file: setattr(file, "problem", "Too large."),
        lambda draft, file: draft.files.remove(file),
        lambda draft, file: draft.typed("Hello"),
    ],
    ids=["failed", "removed", "reworded"],
)
def test_a_waiting_send_never_goes_with_less_than_it_had(sending, draft, held, change):
    change(draft, held)
    assert (sending.released(), sending.problem) == (None, None)


def test_a_starter_waits_for_an_upload_too(sending, draft, held):
    assert not sending.may_send("Summarise this", [held], None, True)
    held.id = "f2"
    assert sending.released() == "Summarise this"


def test_resending_warns_only_if_more_than_the_last_exchange_would_go():
    assert [rules.needs_warning(position, 10) for position in (8, 9, 10)] == [True, False, False]
