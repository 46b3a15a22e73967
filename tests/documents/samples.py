"""Small files of each kind."""

import io
import zlib

import docx
from PIL import Image


def picture(kind="PNG", size=(40, 20), orientation=None, mode="RGB", colour="teal"):
    output, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = orientation
    Image.new(mode, size, colour).save(output, kind, **({"exif": exif} if orientation else {}))
    return output.getvalue()


def pdf(*pages):
    """Each page is a line of text, or bytes for its content stream."""
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * n) for n in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[%s]>>" % kids]
    for page in pages:
        drawn = f"BT /F 12 Tf ({page}) Tj ET".encode() if isinstance(page, str) else page
        packed = zlib.compress(drawn)
        objects.append(b"<</Type/Page%s/Contents %d 0 R>>" % (font, len(objects) + 2))
        objects.append(
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(packed), packed)
        )
    body, table = b"%PDF-1.4\n", b"xref\n1 %d\n" % len(objects)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return body + table + b"trailer<</Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(body)


def word(fill):
    document, output = docx.Document(), io.BytesIO()
    fill(document)
    document.save(output)
    return output.getvalue()
