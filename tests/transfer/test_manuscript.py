import base64
import io

import docx
import pytest
from PIL import Image

from steadychat.model import ChatError, NewMessage
from steadychat.store import amendments
from tests.transfer.helpers import Desk, picture, turns

BOOK = turns("Begin.", "# One\n\nRain.", "Go on.", "Shall I?", "Yes.", "# Two\n\nSun.")


@pytest.fixture
def word(sqlite, request):
    def word(*replies, **fields):
        desk = Desk(sqlite, request.node.name)
        desk.one({"messages": turns("Write."), **fields})
        desk.write(*(NewMessage("assistant", reply) for reply in replies))
        return docx.Document(io.BytesIO(desk.export("word")))

    return word


def test_a_manuscript_is_the_live_replies_without_those_left_out(desk):
    aside = desk.read(BOOK)[3]
    desk.say("Again.", "Set aside.")
    desk.cut(7)
    desk.write(NewMessage("assistant", "", status="failed", reason="No credit."))
    with desk.store.writing(desk.owner, desk.id) as conversation:
        amendments.note(conversation, conversation.find(aside.id).pk, left_out=True)
    assert desk.export("manuscript") == "# One\n\nRain.\n\n# Two\n\nSun.\n"


def test_a_range_takes_the_replies_to_its_first_and_last_questions(desk):
    desk.one(BOOK)
    assert desk.export("manuscript", 2, 2) == "Shall I?\n"
    assert desk.export("manuscript", 3) == "# Two\n\nSun.\n"
    assert desk.export("manuscript", None, 1) == "# One\n\nRain.\n"
    with pytest.raises(ChatError, match="before it begins"):
        desk.export("manuscript", 3, 2)
    with pytest.raises(ChatError, match="Only a manuscript"):
        desk.export("json", 2)


def test_a_reply_cut_off_in_a_code_block_does_not_swallow_the_next(desk):
    desk.one(turns("Q", "```\nx =", "Q", "Next."))
    assert desk.export("manuscript") == "```\nx =\n```\n\nNext.\n"


def test_word_has_real_headings_emphasis_and_links(word):
    text = "## Two\n\nA *b **c*** <d> & \x0c[e](https://example.org/?a=1&b=2)\n\n> Said.\n\n---"
    title, heading, line, quote, rule = word(text, title="Tides").paragraphs
    styles = [p.style.name for p in (title, heading, quote, rule)]
    assert styles == ["Title", "Heading 2", "Quote", "Scene Break"]
    assert line.text.split() == ["A", "b", "c", "<d>", "&", "e"]
    assert [(r.italic, r.bold) for r in line.runs[:3]] == [(None, None), (True, None), (True, True)]
    assert line.hyperlinks[0].url == "https://example.org/?a=1&b=2"


def test_the_first_question_is_not_the_title_of_the_book(word):
    assert [p.text for p in word("Rain.").paragraphs] == ["Rain."]


def test_each_list_in_word_counts_from_its_own_start(word):
    document = word("1. a\n   - b\n2. c", "7. d")
    numbering = document.part.numbering_part.element
    marks = [(p._p.pPr.numPr.ilvl.val, p._p.pPr.numPr.numId.val) for p in document.paragraphs]
    assert [level for level, _ in marks] == [0, 1, 0, 0]
    assert marks[0] == marks[2] != marks[3]
    assert numbering.num_having_numId(marks[3][1]).xpath(".//w:startOverride/@w:val") == ["7"]


def test_a_table_in_word_keeps_every_cell_of_a_ragged_row(word):
    [table] = word("| a | b |\n| - | -: |\n| 1 | 2 | 3 |").tables
    assert [[c.text for c in row.cells] for row in table.rows] == [["a", "b", ""], ["1", "2", "3"]]


def test_a_picture_in_word_fits_the_page_and_a_broken_one_leaves_its_description(word):
    data = base64.b64encode(picture("WEBP", (2000, 500))).decode()
    document = word(f"![Map](data:image/webp;base64,{data}) ![Lost](data:image/png;base64,AAAA)")
    [shape] = document.inline_shapes
    assert (shape.width.inches, shape.height.inches) == (6, 1.5)
    [part] = document.part.package.image_parts
    assert Image.open(io.BytesIO(part.blob)).format == "PNG"
    assert document.paragraphs[0].text == " Lost"
