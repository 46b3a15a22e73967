"""Passages from the rest of the conversation join the context."""

from urllib.parse import parse_qs

import pytest

from steadychat import Recalled
from steadychat.memory import recall
from steadychat.memory.budget import Budget, size_of_all
from steadychat.memory.context import build
from steadychat.store.recall import index, ranking, speakers
from tests.store.helpers import seed, write

KEY = "Ines hid the brass key under the third stair."
ASK = "Where did Ines hide that key?"
TIDE = "The tide came in over the long sands and went out again. "
FILLER = [f"Day {n}. {TIDE * 4}" for n in range(40)]


def recalled(store, texts, question, tokens=1500):
    session = seed(store, texts)
    write(store, session, question, "user")
    with store.reading("ann", session) as conversation:
        context = build(conversation, Budget(tokens, "", False, True))
        return recall.from_index(conversation, context).text


def test_one_sentence_deep_in_a_long_reply_reaches_the_model_before_the_question(writer, db):
    ann = writer(["Write.", TIDE * 300 + KEY + " " + TIDE * 300, *FILLER], db=db)
    ann.ask(ASK)
    *_, passages, question = messages = ann.turns[-1].messages
    assert question == {"role": "user", "content": ASK}
    assert passages["role"] == "user"
    assert KEY in passages["content"]
    assert size_of_all(messages) <= 1500 * 3


def test_a_reply_links_to_the_passages_that_it_was_given(writer):
    ann = writer(["Write.", "Ines hid the **brass** key under the third stair.", *FILLER])
    ann.ask(ASK)
    links = [p["link"] for p in ann.read("/recalled", message_id=ann.page(1)[0]["id"])["items"]]
    assert {"m": [ann.ids[1]], "q": [f'"{KEY}"']} in [parse_qs(link[1:]) for link in links]


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("We bought two canoes.", "What did they buy?"),
        ("她把钥匙藏在了井里。", "钥匙在哪里？"),
        ("Она спрятала ключи в колодце.", "Что случилось с колодцем?"),
        ("Otworzył drzwi kluczem.", "Gdzie jest klucz?"),
        ("Sie versteckte es in den Häusern.", "Welches Haus?"),
        ("Ella lo escondió ayer.", "¿Dónde está escondida?"),
    ],
)
def test_another_form_of_a_word_finds_it(store, fact, question):
    assert fact in recalled(store, [*FILLER[:10], fact, *FILLER], question)


@pytest.mark.parametrize("name", ["chapter 2", "Chapter Two", "the Vestry chapter"])
def test_a_passage_is_found_by_the_headings_above_it(store, name):
    def chapter(n):
        title, fact = ("Vestry", KEY) if n == 2 else ("Sea", f"Ines hid key {n}00.")
        return f"# Chapter {n}: {title}\n\n{TIDE * 40}\n\n## Scene\n\n{TIDE * 40}{fact} {TIDE * 40}"

    texts = [*map(chapter, range(1, 30)), *FILLER]
    assert KEY in recalled(store, texts, f"Write the scene with the key Ines hid in {name}.", 4000)


def test_an_answer_is_found_by_the_words_that_led_up_to_it(store):
    texts = [*FILLER[:10], "What is your dog called?", "Biscuit!", *FILLER]
    assert "Biscuit!" in recalled(store, texts, "Remind me of the dog's name.")


def test_a_question_that_says_little_borrows_from_the_last_exchange(store):
    texts = [KEY, *FILLER, "Next scene.", "Ines went back for the key."]
    assert KEY in recalled(store, texts, "Go on.")


def test_common_words_find_the_one_passage_where_they_meet(store, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_POSTINGS", 20)
    apart = [f"{word} {n}" for n in range(60) for word in ("red", "door")]
    assert "door was red" in recalled(store, [*apart, "The door was red.", *FILLER], "Red door?")


def test_common_words_that_never_meet_still_find_something(store, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_POSTINGS", 20)
    apart = [f"{word} {n}" for word in ("red", "door", "oak") for n in range(30)]
    assert recalled(store, [*apart, *FILLER], "Red oak door?")


def test_what_is_recalled_does_not_depend_on_which_passages_of_a_common_word_were_read(
    store, monkeypatch
):
    monkeypatch.setattr(ranking, "MAX_POSTINGS", 20)
    texts, holding = [f"Door {n}." for n in range(400)], index.holding
    expected = recalled(store, texts, "Which door?")

    def the_last_ones(connection, pk, groups, most, sampled=True):
        found = holding(connection, pk, groups, 1000 if sampled else most, sampled=False)
        return [keys[-most:] for keys in found]

    monkeypatch.setattr(index, "holding", the_last_ones)
    assert "Door" in expected
    assert recalled(store, texts, "Which door?") == expected


def test_a_phrase_that_a_book_repeats_does_not_crowd_out_a_weaker_match(store):
    fact = "He swore never to drink again."
    chapters = [f"{TIDE * 20}They gave up on drink {n}. {TIDE * 20}" for n in range(20)]
    texts = [f"{TIDE * 20}{fact} {TIDE * 20}", *chapters, *FILLER]
    assert fact in recalled(store, texts, "Why give up drink?", 4000)


@pytest.mark.parametrize(
    ("anns", "bobs"),
    [("{} Take care, Bob!", "{} Take care, Ann!"), ("Ann: {} And Bob?", "Bob: {} And Ann?")],
)
def test_a_question_about_a_speaker_is_answered_from_their_own_turns(store, anns, bobs):
    lines = [(bobs if n % 2 else anns).format(f"I painted boat {n}.") for n in range(200)]
    for name, own in (("Ann", lines[::2]), ("Bob", lines[1::2])):
        text = recalled(store, [*lines, *FILLER], f"Which boats has {name} painted?", 900)
        assert sum(line in text for line in own) > 0.8 * text.count("painted") > 0


def test_someone_who_is_only_talked_about_is_no_speaker(store):
    texts = [f"We met Tom, Ines, and guest {n}." for n in range(20)] + ["Goodbye, Ines!"] * 8
    with store.reading("ann", seed(store, texts)) as conversation:
        assert speakers.named(conversation, ASK) == []


def test_the_middle_of_a_reply_that_is_sent_shortened_can_be_recalled(store):
    assert KEY in recalled(store, ["Write.", TIDE * 300 + KEY + " " + TIDE * 300], ASK)


def test_nothing_is_recalled_from_another_conversation_or_sent_twice(store):
    seed(store, [KEY, *FILLER])
    assert "Ines" not in recalled(store, [*FILLER, "Ines has a key.", "Yes."], ASK)


def test_text_that_was_cut_or_corrected_away_is_not_recalled(writer, db):
    ann = writer(["Write.", KEY, *FILLER, "Ines had a silver key too.", "Yes."], db=db)
    ann.do("/truncate", message_id=ann.ids[-2])
    ann.correct(ann.ids[1], "Ines hid the iron key in the well.")
    prompt = ann.ask("Where is the brass or silver key?")
    assert "iron key in the well" in prompt
    assert "third stair" not in prompt
    assert "key too" not in prompt


def test_an_attachment_too_long_to_send_is_recalled_from(writer, db):
    ann = writer([], db=db)
    file = ann.upload("log.txt", (TIDE * 300 + KEY + " " + TIDE * 300).encode())
    assert KEY in ann.ask(ASK, files=[file])
    assert ann.turns[-1].messages[-1]["content"] == ASK
    assert size_of_all(ann.turns[-1].messages) <= 1500 * 3
    assert KEY in ann.ask("Which stair?")


def test_recall_can_be_turned_off(writer):
    assert KEY not in writer([KEY, *FILLER], recall=False).ask(ASK)


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_teams_function_takes_its_place_but_cannot_bring_back_cut_text(writer, asynchronous):
    def own(turn):
        asked = turn.messages[-1]["content"]
        return [f"About {asked}", Recalled("Cut.", ann.ids[-1]), Recalled("Live.", ann.ids[1])]

    async def own_async(turn):
        return own(turn)

    ann = writer([KEY, *FILLER], recall=own_async if asynchronous else own)
    ann.do("/truncate", message_id=ann.ids[-1])
    assert KEY not in ann.ask(ASK)
    assert ann.turns[-1].messages[-2]["content"] == f"{recall.HEADING}\n\nAbout {ASK}\n\nLive."
