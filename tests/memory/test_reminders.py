"""Notes, pins, and a summary that follows corrections."""

import pytest

from steadychat.memory.budget import size_of_all
from steadychat.memory.summary import CORRECTED
from steadychat.store import errata
from steadychat.store.rewording import reworded
from tests.memory.test_recall import FILLER, KEY

STORY = ["Write.", f"It was **late**. {KEY}", *FILLER]


class Scribe:
    """Keeps the sentence about the key, in words of its own, as a model would."""

    def __init__(self):
        self.calls = []

    def __call__(self, turn):
        self.calls.append(text := turn.messages[-1]["content"])
        kept = [f"A {metal} key is hidden." for metal in ("brass", "iron") if metal in text]
        yield " ".join(["The tide turns.", *kept])


def set_notes(ann, text):
    return ann.api.patch(f"/sessions/{ann.session}", json={"notes": text}).raise_for_status()


def catch_up(ann):
    while ann.do("/context/advance")["calls_to_catch_up"]:
        pass


def test_notes_pins_and_summary_come_in_order_and_a_pin_is_never_the_system(writer, db):
    ann = writer(STORY, db=db, system_prompt="Be brief.", summarise=Scribe(), recall=False)
    assert set_notes(ann, "Ines is nine.").json()["title"] == "Write."
    ann.do("/pins", message_id=ann.ids[1], text="It was late.")
    catch_up(ann)
    prompt = ann.ask("And then?")
    order = ["Be brief.", "Ines is nine.", "It was late.", "The tide turns.", "Day 39", "And then?"]
    assert sorted(order, key=prompt.index) == order
    [system] = [m["content"] for m in ann.turns[-1].messages if m["role"] == "system"]
    assert "late" not in system
    names = [section["name"] for section in ann.read("/context")["sections"]]
    assert names == ["system_prompt", "notes", "pins", "summary", "recent"]


def test_notes_and_pins_that_do_not_fit_are_named_and_the_budget_holds(writer):
    ann = writer(STORY)
    pin = ann.do("/pins", message_id=ann.ids[1], text=KEY)
    set_notes(ann, "雪" * 5000)
    seen, prompt = ann.read("/context"), ann.ask("And then?")
    assert seen["pins_omitted"] == [pin["id"]]
    assert 0 < seen["notes_omitted"] == 5000 - prompt.count("雪") < 5000
    assert size_of_all(ann.turns[-1].messages) <= 1500 * 3
    assert "do not fit" in ann.read("/context", view="page")["markup"]["context"]


def test_a_pin_counts_only_while_its_text_is_in_the_conversation(writer, db):
    ann = writer(STORY, db=db, recall=False)
    pin = ann.do("/pins", message_id=ann.ids[1], text=KEY)
    assert ann.do("/pins", message_id=ann.ids[1], text=KEY) == pin
    ann.correct(ann.ids[1], f"It was early. {KEY}")
    assert KEY in ann.ask("Well?")
    ann.correct(ann.ids[1], STORY[1].replace("brass", "iron"))
    assert KEY.replace("brass", "iron") in ann.ask("Well?")
    ann.correct(ann.ids[1], "It was **late**.")
    assert "key" not in ann.ask("Well?")
    ann.correct(ann.ids[1], STORY[1].replace("brass", "iron"))
    ann.correct(ann.ids[1], STORY[1])
    assert ann.read("/pins")["items"] == [pin]
    cut = ann.do("/truncate", message_id=ann.ids[1])
    assert "brass" not in ann.ask("Well?")
    ann.do("/restore", cut_id=cut["cut_id"])
    assert ann.api.delete(f"/pins/{pin['id']}", params={"session_id": ann.session}).is_success
    assert "brass" not in ann.ask("Well?")


@pytest.mark.parametrize("text", [" ", "Words from somewhere else."])
def test_only_a_passage_of_the_message_can_be_pinned(writer, text):
    ann = writer(STORY)
    assert ann.api.do("/pins", ann.session, message_id=ann.ids[1], text=text).status_code == 400


def test_the_summary_follows_a_correction_with_no_call(writer, db):
    ann = writer(STORY, db=db, summarise=(scribe := Scribe()), recall=False)
    catch_up(ann)
    assert "brass" in ann.read("/context")["summary"]
    ann.correct(ann.ids[1], STORY[1].replace("brass", "iron"))
    assert ann.read("/context")["calls_to_catch_up"] == 0
    scribe.calls.clear()
    prompt = ann.ask("Well?")
    assert ("brass" in prompt, "iron" in prompt, "tide turns" in prompt) == (False, True, True)
    for text in FILLER:
        ann.do("/messages", role="assistant", content=text)
    catch_up(ann)
    assert not any("brass" in call for call in scribe.calls)
    assert ann.read("/context")["summary"] == "The tide turns. A iron key is hidden."


@pytest.mark.parametrize(
    ("old", "new", "summarised"),
    [
        ("Mara lit the lamp.", "Ines lit the lamp.", "A lamp was lit by Mara."),
        ("Mara is not the heir.", "Mara is the heir.", "Mara, not the heir, sails."),
        ("Mara killed Corin.", "Corin killed Mara.", "Mara murdered Corin at sea."),
        ("玛拉杀了科林。", "科林杀了玛拉。", "玛拉杀死了科林。"),
    ],
)
def test_only_what_repeats_a_corrected_sentence_leaves_the_summary(old, new, summarised):
    mended = errata.applied(f"Mara is a pilot. {summarised}", [errata.between(old, new)])
    assert errata.split(mended) == ("Mara is a pilot.", [new])


def test_the_next_summary_call_is_told_once_that_a_correction_overrules_other_words(writer):
    prompts = []

    def summarise(turn):
        prompts.append(turn.messages)
        yield "Something of yellow metal is concealed."

    ann = writer(STORY, summarise=summarise, recall=False)
    catch_up(ann)
    ann.correct(ann.ids[1], STORY[1].replace("brass", "iron"))
    for text in FILLER[:20]:
        ann.do("/messages", role="assistant", content=text)
    catch_up(ann)
    [told] = [prompt for prompt in prompts if CORRECTED in prompt[0]["content"]]
    assert "iron key" in told[1]["content"]
    assert size_of_all(told) <= 1500 * 3


def test_corrections_are_quoted_outside_the_system_role_until_they_are_undone(writer, db):
    ann = writer(STORY, db=db, summarise=Scribe(), recall=False)
    catch_up(ann)
    before = ann.read("/context")["summary"]
    ann.correct(ann.ids[1], STORY[1].replace("brass", "iron"))
    for n in range(2, 7):
        ann.correct(ann.ids[n], f"{STORY[n]} Zork{n}.")
    ann.ask("Well?")
    system, quoted = (message["content"] for message in ann.turns[-1].messages[:2])
    for word in ("iron", "Zork2", "Zork6"):
        assert (word in system, word in quoted) == (False, True)
    for n in range(1, 7):
        ann.do(f"/messages/{ann.ids[n]}/undo")
    assert ann.read("/context")["summary"] == before


@pytest.mark.parametrize(
    ("passage", "was", "now", "expected"),
    [
        ("The old ferry sank.", "sank", "capsized", "The old **ferry** capsized."),
        ("The old ferry sank.", "The old **ferry** sank. ", "", ""),
        ("Wren swam", "swam", "never swam", "Wren never swam"),
        ("Wren", "Wren", "Corin", "Corin"),
    ],
)
def test_a_pin_follows_a_correction(passage, was, now, expected):
    old = "It rained. The old **ferry** sank. The crew fled. Wren swam home."
    assert reworded(passage, old, old.replace(was, now)) == expected


def test_the_readers_summary_outlives_an_edit_but_for_what_it_says_of_the_cut_text(writer, db):
    ann = writer(STORY, db=db, summarise=Scribe(), recall=False)
    catch_up(ann)
    last = ann.read("/context")["summarised"] - 1
    ann.correct(ann.ids[last], "Zork stole a boat.")
    body = {"session_id": ann.session, "summary": "Ines is nine. Zork is a thief."}
    assert ann.api.put("/context/summary", json=body).json()["summary"] == body["summary"]
    ann.do("/truncate", message_id=ann.ids[last])
    prompt = ann.ask("Well?")
    assert ("Ines is nine." in prompt, "Zork" in prompt, "brass" in prompt) == (True, False, False)


def test_a_summary_of_text_that_is_corrected_during_the_call_is_dropped(writer):
    def summarise(turn):
        if not scribe.calls:
            ann.correct(ann.ids[1], "It was late.")
        yield from scribe(turn)

    scribe = Scribe()
    ann = writer(STORY, summarise=summarise)
    catch_up(ann)
    assert "brass" in scribe.calls[0]
    assert ann.read("/context")["summary"] == "The tide turns."


def test_a_corrected_summary_is_sent_and_later_steps_build_on_it(writer, db):
    ann = writer(STORY, db=db, summarise=Scribe(), recall=False)
    body = {"session_id": ann.session, "summary": "An iron key."}
    assert ann.api.put("/context/summary", json=body).status_code == 409
    catch_up(ann)
    assert ann.api.put("/context/summary", json=body).json()["summary"] == "An iron key."
    for _ in range(4):
        prompt = ann.ask(FILLER[0] * 2)
        assert ("iron" in prompt, "brass" in prompt) == (True, False)


def test_a_fork_has_the_notes_pins_summary_and_recall_of_its_messages(writer, db):
    ann = writer(STORY, db=db, summarise=Scribe())
    set_notes(ann, "Ines is nine.")
    ann.do("/pins", message_id=ann.ids[1], text="It was late.")
    ann.do("/pins", message_id=ann.ids[-1], text="Day 39.")
    catch_up(ann)
    ann.correct(ann.ids[1], STORY[1].replace("brass", "iron"))
    ann.session = ann.do("/fork", message_id=ann.ids[-2])["id"]
    seen = ann.read("/context")
    assert (seen["notes"], [p["text"] for p in seen["pins"]]) == ("Ines is nine.", ["It was late."])
    assert (seen["uncovered"], "brass" in seen["summary"]) == (None, False)
    assert "**late**" in ann.ask("Which stair?")
