import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.core.draft import SHARED_DRAFTS, Attachment, Attempt, Draft, share, shared_records


def draft_of(text="", *files):
    draft = Draft()
    draft.typed(text)
    draft.files += files
    return draft


def attempt(draft, client_id="c1", replaces=None):
    text = draft.edits[replaces].text if replaces else draft.text
    made = Attempt(client_id, text, text, replaces, [file.id for file in draft.files])
    draft.attempting(made)
    return made


def reloaded(draft, on_server=(), typed_early=""):
    again = draft_of(typed_early)
    again.restore(draft.record(), list(on_server))
    return again


def test_text_and_files_leave_only_when_the_server_has_them():
    draft = draft_of("Hi", Attachment("a.png", "f1"))
    sent = attempt(draft)
    assert (draft.stored(["other"]), draft.text, len(draft.files)) == (None, "Hi", 1)
    assert (draft.stored(["c1"]), draft.text, draft.files, draft.record()) == (sent, "", [], "")


def test_what_was_added_during_a_send_stays():
    draft = draft_of("One", Attachment("a", "f1"))
    attempt(draft)
    draft.typed("OneTwo")
    draft.files += [Attachment("b", "f2"), Attachment("c")]
    draft.stored(["c1"])
    assert (draft.text, [file.name for file in draft.files]) == ("Two", ["b", "c"])


def test_new_text_that_happens_to_hold_the_sent_words_stays_whole():
    draft = draft_of("ok")
    attempt(draft)
    for text in ("l", "lo", "loo", "look"):
        draft.typed(text)
    draft.stored(["c1"])
    assert draft.text == "look"


def test_only_the_same_question_again_keeps_its_client_id():
    draft = draft_of("Hi")
    assert [attempt(draft, name).client_id for name in ("c1", "c2")] == ["c1", "c1"]
    draft.files.append(Attachment("a", "f1"))
    assert attempt(draft, "c3").client_id == "c3"
    draft.typed("Hi!")
    assert attempt(draft, "c4").client_id == "c4"


def test_a_reload_after_a_lost_answer_makes_no_duplicate():
    draft = draft_of("Hi", Attachment("a", "f1"))
    attempt(draft)
    assert reloaded(draft, on_server=["c1"]).record() == ""
    assert attempt(reloaded(draft), "c2").client_id == "c1"


def test_files_outlast_a_reload_and_one_that_was_on_its_way_is_still_named():
    files = Attachment("a.png", "f1", True), Attachment("b"), Attachment("c", problem="No.")
    found = reloaded(draft_of("", *files)).files
    assert [(f.name, f.id, f.is_image) for f in found] == [("a.png", "f1", True), ("b", "", False)]


def test_a_changed_edit_moves_to_the_composer_when_its_question_goes():
    draft = draft_of("Later")
    for name, position in (("kept", 1), ("untouched", 3), ("changed", 5)):
        draft.open_edit(name, position, "Old")
    draft.edited("changed", "New")
    draft.open_edit("changed", 5, "Old")
    draft.cut(kept=2)
    assert (draft.text, list(draft.edits)) == ("New\n\nLater", ["kept"])


@pytest.mark.parametrize(("typed_on", "left"), [("New", []), ("Newer", ["q"])])
def test_a_resent_edit_closes_unless_it_has_changed_since(typed_on, left):
    draft = draft_of("New")
    draft.open_edit("q", 1, "Old")
    draft.edited("q", "New")
    attempt(draft, replaces="q")
    draft.edited("q", typed_on)
    draft.stored(["c1"])
    assert (list(draft.edits), draft.text) == (left, "New")


@pytest.mark.parametrize(
    ("early", "whole"), [("", "an"), ("an", "an"), ("and", "and"), ("banana", "an\n\nbanana")]
)
def test_a_stored_draft_joins_what_was_typed_before_python_ran(early, whole):
    assert reloaded(draft_of("an"), typed_early=early).text == whole


@given(st.text(), st.lists(st.text(min_size=1), max_size=3))
def test_a_reload_loses_no_typed_text(text, edits):
    draft = draft_of(text)
    for position, edit in enumerate(edits):
        draft.open_edit(str(position), position, "")
        draft.edited(str(position), edit)
    assert all(words in reloaded(draft).text for words in [text, *edits])


@pytest.mark.parametrize("record", ["plain words", "12", "[1]", '{"text": 1}', '{"text": "a"}'])
def test_a_record_in_an_unknown_form_is_kept_as_text(record):
    draft = Draft()
    draft.restore(shared_records(record)[-1], [])
    assert draft.text == record


def test_a_send_in_one_tab_leaves_the_draft_of_another():
    both = share(share("", "", "A"), "", "B")
    assert shared_records(share(both, "A", "A2")) == ["B", "A2"]
    assert shared_records(share(both, "B", "")) == ["A"]
    assert share(share(both, "B", ""), "A", "") == ""


def test_the_shared_list_is_bounded_and_keeps_the_newest():
    full = json.dumps([str(n) for n in range(SHARED_DRAFTS)])
    records = shared_records(share(full, "", "new"))
    assert (len(records), records[0], records[-1]) == (SHARED_DRAFTS, "1", "new")


def test_a_quotation_is_a_paragraph_of_its_own_after_the_text():
    draft = draft_of("See:\n")
    draft.quote("one\n\n  two\n")
    assert draft.text == "See:\n\n> one\n>\n>   two\n\n"
