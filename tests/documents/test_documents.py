import base64
import io
import mimetypes
import random

import pypdf
import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from PIL import Image

from steadychat import documents
from steadychat.documents import parser
from tests.documents.samples import pdf, picture, word


def examine(name, data, media_type=None):
    return documents.examine(io.BytesIO(data), name, media_type, with_text=True)


@pytest.mark.parametrize(
    ("kind", "orientation", "size"),
    [("JPEG", 6, (20, 40)), ("JPEG", 3, (40, 20)), ("PNG", 8, (20, 40)), ("GIF", None, (40, 20))],
)
def test_an_image_has_its_real_type_and_its_upright_size(kind, orientation, size):
    found = examine("misnamed.txt", picture(kind, orientation=orientation))
    assert (found.media_type, found.width, found.height) == (f"image/{kind.lower()}", *size)


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('width="72pt" height="36pt"', (96, 48)),
        ('width="100%" viewBox="0 0 640 480"', (640, 480)),
        ('height="50" viewBox="-5,-5,20,10"', (100, 50)),
        ("", (300, 150)),
    ],
)
def test_an_svg_has_a_size_and_its_source_as_text(attributes, size):
    source = f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}/>'
    found = examine("chart.svg", source.encode())
    assert (found.width, found.height, found.text) == (*size, source)


def test_a_page_named_as_a_picture_is_no_image():
    found = examine("a.png", b"<html><script>go()</script>")
    assert (found.width, found.problem) == (None, documents.NOT_AN_IMAGE)


def test_a_model_gets_an_image_upright_small_and_on_white():
    def sent(data):
        return base64.b64decode(documents.for_model(data).partition(",")[2])

    assert sent(picture()) == picture()
    assert Image.open(io.BytesIO(sent(picture("JPEG", (4096, 64), 6)))).size == (32, 2048)
    clear = picture("WEBP", mode="RGBA", colour=(0, 0, 0, 0))
    assert Image.open(io.BytesIO(sent(clear))).getpixel((0, 0)) == (255, 255, 255)
    assert documents.for_model(b"no image") is None


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name;city\nZoë;Köln\n", "utf-8-sig"),
        ("name\tcity\nZoë\tKöln\n", "utf-16"),
        ("Name;Straße\nMüller;Königsallee\nSchäfer;Große Bäckerstraße\n", "cp1252"),
        ("姓名,城市\n张三,北京\n李四,上海\n王五,广州\n", "gb18030"),
        ("😀🎉🚀✨" * 10, "utf-8"),
        ("\x1b[31ma stray\0 byte\n", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_is_read_as_other_programs_save_it(text, encoding):
    found = examine("People.CSV", text.replace("\n", "\r\n").encode(encoding))
    assert (found.media_type, found.text) == ("text/csv", text)


@pytest.mark.parametrize(
    "data", [random.Random(0).randbytes(5000), bytes(5000)], ids=["random", "0"]
)
def test_other_bytes_have_no_text(data):
    assert examine("data", data) == documents.Contents("application/octet-stream")


def test_a_long_text_is_cut_between_characters_and_says_so(monkeypatch):
    monkeypatch.setattr(parser, "MAX_TEXT_BYTES", 11)
    assert examine("a.md", "你好, 世界".encode()).text == "你好, " + documents.CUT_SHORT


def test_a_pdf_gives_every_page_whatever_it_is_called():
    assert examine("download", pdf("One", "Two")).text == "One\n\nTwo"


def test_a_word_file_gives_tables_and_tracked_changes_in_their_places():
    def fill(document):
        document.sections[0].footer.paragraphs[0].text = "Draft"
        changed = document.add_paragraph("Pay\t")._p
        for tag, words in (("del", "10"), ("ins", "20")):
            run = f"<w:{tag} {nsdecls('w')}><w:r><w:t>{words}</w:t></w:r></w:{tag}>"
            changed.append(parse_xml(run))
        for cell, text in zip(document.add_table(1, 2).rows[0].cells, "ab", strict=True):
            cell.text = text
        document.add_paragraph("End")

    assert examine("a.docx", word(fill)).text == "Pay\t20\n| a | b |\nEnd\nDraft"


def locked(password):
    writer, output = pypdf.PdfWriter(), io.BytesIO()
    writer.add_page(pypdf.PdfReader(io.BytesIO(pdf("One"))).pages[0])
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(output)
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", pdf(b""), "scan"),
        ("a.pdf", locked("secret"), "It has a pass"),
        ("a.docx", b"PK", "damaged"),
    ],
    ids=["scanned", "locked", "damaged"],
)
def test_a_document_that_gives_no_text_says_why(name, data, cause):
    found = examine(name, data)
    assert (found.text, cause in found.problem) == (None, True)


def test_a_pdf_that_opens_without_a_password_is_read():
    assert examine("statement.pdf", locked("")).text == "One"


def test_a_parser_that_runs_on_is_ended(monkeypatch):
    monkeypatch.setattr(documents, "PARSE_SECONDS", 0.5)
    assert "too much time" in examine("a.pdf", pdf(b"BT (a) Tj ET " * 3_000_000)).problem


def test_types_and_suffixes_do_not_depend_on_the_system(monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".csv", "application/vnd.ms-excel")  # As on Windows.
    assert documents.type_for("export/Log.CSV") == "text/csv"
    kinds = "image/webp", "image/jpeg", parser.WORD, "application/octet-stream"
    assert list(map(documents.suffix_for, kinds)) == [".webp", ".jpg", ".docx", ""]
