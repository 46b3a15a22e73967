from hypothesis import given
from hypothesis import strategies as st

from steadychat import differences, text_parts
from steadychat.parts import SourcePart, TextPart, content_of

texts = st.lists(st.sampled_from(["a", "b", "cd", " ", "\n", "\n\n", "灯"]), max_size=14).map(
    "".join
)
STEP = SourcePart("https://example.com")


@given(texts, texts)
def test_a_change_on_one_side_alone_merges_to_itself(base, ours):
    assert differences.merge(base, ours, base) == ours
    assert differences.merge(base, ours, ours) == ours


def test_changes_to_different_words_merge_and_to_the_same_word_do_not():
    base = "The red door.\n\nA brass key.\n\nThe end."
    ours = "The blue door.\n\nA brass key.\n\nThe very end."
    merged = differences.merge(base, ours, base.replace("brass", "tin"))
    assert merged == "The blue door.\n\nA tin key.\n\nThe very end."
    assert differences.merge(base, ours, base.replace("red", "reds")) is None


def corrected(parts, content):
    return text_parts.laid_out(parts, content, text_parts.layout_for(parts, content))


@given(st.lists(st.one_of(st.just(STEP), texts.filter(bool).map(TextPart)), max_size=6), texts)
def test_any_correction_keeps_its_text_and_the_other_parts_and_can_be_undone(parts, content):
    result = corrected(parts, content)
    assert content_of(result) == content
    assert result.count(STEP) == parts.count(STEP)
    undone = text_parts.laid_out(result, content_of(parts), text_parts.layout_of(parts))
    assert undone == tuple(parts)


def test_each_passage_stays_on_its_side_of_a_step():
    one, two, three = TextPart("A.\n\nLet me look."), TextPart("Found it."), TextPart("Done.")
    parts = one, STEP, two, STEP, three
    text = content_of(parts)
    assert corrected(parts, text.replace("Found", "Lost").replace("A.", "A, B.")) == (
        (TextPart("A, B.\n\nLet me look."), STEP, TextPart("Lost it."), STEP, three)
    )
    assert corrected(parts, text.replace("Found it.\n\n", "")) == (one, STEP, STEP, three)
    assert corrected(parts, text.replace("\n\nDone.", "")) == (one, STEP, two, STEP)
    assert corrected(parts, "Found it.\n\nDone.") == (STEP, two, STEP, three)
