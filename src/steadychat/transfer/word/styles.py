"""How the Word document looks. All of it is in named styles, which the writer can change."""

from typing import Any

from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor

TEXT_WIDTH = Inches(6)
"""Between the margins of python-docx's template."""
HEADING_POINTS = (20, 16, 13, 11, 11, 11)
BLACK = RGBColor(0, 0, 0)


def set_up(document: Any) -> None:
    styles = document.styles
    for level, points in enumerate(HEADING_POINTS, 1):
        heading = styles[f"Heading {level}"]
        heading.font.size, heading.font.color.rgb = Pt(points), BLACK
        heading.paragraph_format.space_after = Pt(6)
    styles["Title"].font.color.rgb = BLACK
    styles["Quote"].font.italic = False
    styles["Quote"].paragraph_format.left_indent = Inches(0.5)

    def add(name: str, kind: WD_STYLE_TYPE = WD_STYLE_TYPE.PARAGRAPH) -> Any:
        return styles.add_style(name, kind, builtin=name == "Hyperlink")

    link = add("Hyperlink", WD_STYLE_TYPE.CHARACTER).font
    link.color.rgb, link.underline = RGBColor(0x05, 0x63, 0xC1), True
    for code in (add("Code").font, add("Inline Code", WD_STYLE_TYPE.CHARACTER).font):
        code.name, code.size = "Courier New", Pt(9.5)
    add("Scene Break").paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    cell = add("Table Text").paragraph_format
    cell.space_before = cell.space_after = Pt(2)

    footer = document.sections[0].footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    page_number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t/></w:r></w:fldSimple>'
    footer._p.append(parse_xml(page_number))
