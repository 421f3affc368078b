import io

import pptx
import pytest
from pptx.oxml.ns import qn

from knowledge.models.gaps import GapKind
from tests.xingxi.importing.exports import zipped
from tests.xingxi.importing.helpers import import_files, read_document


def test_slides_come_in_their_order_with_their_tables_and_notes():
    deck = pptx.Presentation()
    second, first = (deck.slides.add_slide(deck.slide_layouts[1]) for _number in range(2))
    deck.element.sldIdLst.append(deck.element.sldIdLst[0])
    first.shapes.title.text = "Costs"
    first.placeholders[1].text = "Rent\nPower"
    first.notes_slide.notes_text_frame.text = "Mention it."
    cells = second.shapes.add_table(1, 2, 0, 0, 9, 9).table.rows[0].cells
    cells[0].text, cells[1].text = "茶", "4"
    deck.save(file := io.BytesIO())
    document, reasons = read_document("a.pptx", file.getvalue())
    assert (document.body, reasons) == ("# Costs\n\nRent\nPower\n\nNotes: Mention it.\n\n# 2\n\n茶 | 4\n\n", [])
    assert [section["page"] for section in document.sections] == [1, 2]


def test_a_slides_automatic_numbers_are_written_out():
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame
    frame.text = "Buy\nNew\nUsed\nLease\nShort"
    for paragraph, level in zip(frame.paragraphs, [0, 1, 1, 0, 1], strict=True):
        paragraph.level = level
        style = "alphaLcParenR" if level else "arabicPeriod"
        paragraph._pPr.append(paragraph._pPr.makeelement(qn("a:buAutoNum"), type=style))
    deck.save(file := io.BytesIO())
    assert read_document("a.pptx", file.getvalue())[0].body == "# 1\n\n1. Buy\na. New\nb. Used\n2. Lease\na. Short\n\n"


def book(**more):
    items = "".join(f'<item id="{name}" href="text/{name}%20.xhtml"/>' for name in "ab")
    package = (
        f'<package xmlns="urn:p"><metadata><title>Tides</title></metadata><manifest>{items}'
        '<item id="n" href="nav.xhtml" properties="nav"/></manifest>'
        '<spine><itemref idref="b"/><itemref idref="a"/><itemref idref="lost"/></spine></package>'
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": package,
        "OPS/nav.xhtml": '<nav><a href="text/b%20.xhtml#top">Ebb</a></nav>',
        "OPS/text/a .xhtml": "<h1>Flood</h1><p>It rises.</p>",
        "OPS/text/b .xhtml": '<?xml version="1.0" encoding="gbk"?><head><title/></head><p>退潮</p>'.encode("gbk"),
    }
    return zipped(files | more)


def test_a_books_chapters_come_in_its_order_each_under_its_name():
    document, reasons = read_document("a.epub", book())
    assert (document.title, document.body) == ("Tides", "# Ebb\n\n退潮\n\n# Flood\n\nIt rises.\n\n")
    assert reasons == [GapKind.DAMAGED.label]


LOCK = {"META-INF/encryption.xml": '<encryption><CipherReference URI="OPS/text/a%20.xhtml"/></encryption>'}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.epub", book(**LOCK), "DRM"),
        ("a.canvas", b"[1]", "damaged"),
        ("a.xls", b"old", "Save it as .xlsx"),
        *((f"a.{kind}", b"\xd0\xcf\x11\xe0\xa1\xb1", "password") for kind in ("docx", "xlsx", "pptx")),
        *((f"a.{kind}", zipped({"a": "b"}), "damaged") for kind in ("epub", "xlsx", "pptx")),
        *((f"a.{kind}", b"PK\x03\x04 cut", "damaged") for kind in ("epub", "xlsx", "pptx")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_its_cause(space, name, data, cause):
    report = import_files(space, {name: data, "b.md": b"Fine"})
    [skip] = report.skipped
    assert (report.sources, skip["path"]) == (1, name)
    assert cause in skip["reason"]
