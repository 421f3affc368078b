import io

import pytest
from django.urls import reverse
from django.utils import translation
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from knowledge.models.gaps import GapKind
from spaces.lib import limits
from tests.xingxi.importing.exports import pdf
from tests.xingxi.importing.helpers import import_files, read_document
from xingxi.importing.formats import ocr

IDENTITY = "/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X>>]"


def with_font(font, shown, characters="", before="Take ", after=" daily"):
    """A page on which some text is in a second font, whose codes from 1 may stand for `characters`."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf(f"{before}) Tj /G 12 Tf {shown} Tj /F 12 Tf ({after}")))
    second = DictionaryObject.read_from_stream(io.BytesIO(f"<</Type/Font{font}>>".encode()), None)
    if characters:
        pairs = "\n".join(f"<{code:04X}> <{ord(character):04X}>" for code, character in enumerate(characters, 1))
        second[NameObject("/ToUnicode")] = writer._add_object(table := StreamObject())
        table.set_data(f"{len(characters)} beginbfchar\n{pairs}\nendbfchar".encode())
    writer.pages[0]["/Resources"]["/Font"][NameObject("/G")] = second
    writer.write(file := io.BytesIO())
    return file.getvalue()


def mapped(characters):
    codes = "".join(f"{code:04X}" for code in range(1, len(characters) + 1))
    return with_font(IDENTITY, f"<{codes}>", characters)


@pytest.mark.parametrize(
    ("written", "stored"),
    [("⻢⻋⼀⽇⻝⻰⻳", "马车一日食龙龟"), ("①，ｍ²", "①，ｍ²"), ("\uf0b7", "\uf0b7")],
    ids=["radicals", "compatibility forms", "bullet"],
)
def test_only_radicals_are_changed(written, stored):
    document, reasons = read_document("a.pdf", mapped(written))
    assert (document.body, reasons) == (f"Take {stored} daily\n\n", [])


def test_a_script_that_runs_leftward_is_stored_in_the_order_of_reading():
    words = "שלום עולם"
    assert read_document("a.pdf", mapped(words[::-1]))[0].body == f"Take {words} daily\n\n"


@pytest.mark.parametrize(
    "data",
    [
        with_font(IDENTITY, "<0057005A0052>"),
        with_font("/Subtype/Type1/BaseFont/X/Encoding<</Differences[1/g17/g4/g230]>>", "<010203>"),
        with_font("/Subtype/TrueType/BaseFont/X", "<010203042122>"),
        mapped("\ue001\ue002\ue003\ue004"),
    ],
    ids=["glyph numbers", "glyph names", "subset codes", "private characters"],
)
def test_text_that_does_not_decode_is_marked_and_reported(data):
    document, reasons = read_document("a.pdf", data)
    assert (document.body, reasons) == ("Take \ufffd daily\n\n", [GapKind.FONT.label])


def test_a_pdf_of_which_nothing_decodes_is_not_stored(space, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    report = import_files(space, {"a.pdf": with_font(IDENTITY, "<0057005A>", before="", after="")})
    assert (report.sources, "do not decode" in report.skipped[0]["reason"]) == (0, True)


def test_the_sources_page_says_what_was_not_read(space, owner):
    with translation.override("zh-hans"):
        import_files(space, {"a.pdf": pdf("Text", "")})
    page = owner.get(reverse("source", args=[space.uuid, space.sources.get().record.uuid]))
    assert "Not read (page 2). No text: blank, or a scan." in page.text


def test_importing_the_same_text_again_brings_its_gaps_up_to_date(space):
    for pages, places in [(["Text"], []), (["Text", ""], ["page 2"]), (["Text"], [])]:
        import_files(space, {"a.pdf": pdf(*pages)})
        assert [gap.place for gap in space.sources.get().unread_parts] == places


def drawn(*pages, annotations=(), rules=""):
    """A PDF of A4 pages, each given as texts with their places from the left and the foot, in drawing order."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf(*["x"] * len(pages))))
    for page, texts in zip(writer.pages, pages, strict=True):
        page.mediabox.upper_right = (595, 842)
        content = StreamObject()
        shown = "".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in texts)
        content.set_data((shown + rules).encode())
        page.replace_contents(content)
    for annotation in annotations:
        writer.add_annotation(0, DictionaryObject.read_from_stream(io.BytesIO(f"<<{annotation}>>".encode()), None))
    writer.write(file := io.BytesIO())
    return file.getvalue()


def in_rows(*rows):
    return [(40 + 180 * x, 700 - 13 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)]


@pytest.mark.parametrize("count", [2, 3])
def test_columns_of_prose_are_read_one_by_one_under_their_title(count):
    columns = [[f"line {row} of the column that is {name}" for row in range(4)] for name in "abc"[:count]]
    title = (150, 740, "A title that runs across the gutters between all of the columns")
    document, _reasons = read_document("a.pdf", drawn([title, *in_rows(*zip(*columns, strict=True))]))
    assert document.body.strip().splitlines() == [title[2], *(line for column in columns for line in column)]


@pytest.mark.parametrize(
    "rows",
    [
        [("apples", "12.00"), ("pears", "7.50"), ("plums", "3.20")],
        [(f"The {fruit} come in autumn", f"They keep for {fruit} weeks") for fruit in ("apples", "pears", "plums")],
    ],
)
def test_a_tables_rows_stay_together(rows):
    assert read_document("a.pdf", drawn(in_rows(*rows)))[0].body.strip().splitlines() == list(map(" ".join, rows))


def test_running_lines_stand_once_at_the_end_and_other_lines_at_the_edge_stay():
    pages = [
        [(40, 810, "Handbook"), (40, 700, f"Text {n}"), (40, 60, f"Sum {n * n * 7}"), (300, 30, f"Page {n} of 3")]
        for n in (1, 2, 3)
    ]
    document, _reasons = read_document("a.pdf", drawn(*pages))
    assert document.body == "Text 1\nSum 7\n\nText 2\nSum 28\n\nText 3\nSum 63\n\nHandbook\n\n"
    assert [section["page"] for section in document.sections] == [1, 2, 3, None]


def test_a_forms_values_stand_beside_their_labels():
    fields = [
        "/Subtype/Widget/FT/Tx/V(HX-1)/Rect[120 697 200 712]",
        "/Subtype/Widget/FT/Btn/AS/Yes/Rect[25 657 35 667]",
        "/Subtype/Widget/Parent<</FT/Ch/T(Town)/V(2)/Opt[[(2)(Oslo)]]>>/Rect[40 300 90 310]",
        "/Subtype/Widget/FT/Tx/Ff 8192/V(hidden)/Rect[40 200 90 210]",
    ]
    data = drawn([(40, 700, "Policy:"), (40, 660, "Insured")], annotations=fields)
    assert read_document("a.pdf", data)[0].body == "Policy: HX-1\n☒ Insured\nTown: Oslo\n\n"


def test_a_page_that_unpacks_to_too_much_is_refused(space, monkeypatch):
    writer = PdfWriter(clone_from=io.BytesIO(pdf("x" * 5_000)))
    writer.pages[0].compress_content_streams()
    writer.write(file := io.BytesIO())
    monkeypatch.setattr(limits, "PDF_STREAM_BYTES", 1_000)
    assert "over the limit" in import_files(space, {"a.pdf": file.getvalue()}).refused[0]


def test_a_tables_empty_cells_keep_their_places():
    data = drawn(in_rows(("Name", "Debit", "Credit"), ("Rent", "900", ""), ("Pay", "", "3000")))
    assert read_document("a.pdf", data)[0].body == "Name | Debit | Credit\nRent | 900 |\nPay |  | 3000\n\n"


def grid(xs, ys):
    return "".join([*(f"{x} {ys[0]} m {x} {ys[-1]} l S " for x in xs), *(f"30 {y} m 570 {y} l S " for y in ys)])


@pytest.mark.parametrize(
    "rules",
    [
        grid((30, 210, 390, 570), (710, 697, 671, 658)),
        grid((210, 390), (710, 697, 671, 658)),
        "".join(f"{x} {y} 180 {tall} re S " for x in (30, 210, 390) for y, tall in ((697, 13), (671, 26), (658, 13))),
    ],
    ids=["lines", "open sides", "a frame for each cell"],
)
def test_a_ruled_tables_cells_are_whole_however_many_lines_they_take(rules):
    wrapped = [(40, 687, "Northern"), (40, 674, "Timber"), (220, 687, "thirty days, non-"), (220, 674, "refundable")]
    texts = [*in_rows(("Supplier", "Terms", "Price")), *wrapped, (400, 680, "900"), (40, 661, "Kite"), (400, 661, "80")]
    assert read_document("a.pdf", drawn(texts, rules=rules))[0].body.strip().splitlines() == [
        "Supplier | Terms | Price",
        "Northern Timber | thirty days, non-refundable | 900",
        "Kite |  | 80",
    ]


@pytest.mark.parametrize(
    "rules",
    [grid((30, 210, 390, 570), (710, 697, 671)), grid((30, 210, 570), (710, 697, 684, 671))],
    ids=["between rows", "between columns"],
)
def test_cells_with_no_rule_between_them_stay_apart(rules):
    rows = [("Name", "Debit", "Credit"), ("Rent", "900", "0"), ("Pay", "0", "3000")]
    document, _reasons = read_document("a.pdf", drawn(in_rows(*rows), rules=rules))
    assert document.body.strip().splitlines() == list(map(" | ".join, rows))


def test_too_many_pages_are_refused_before_any_is_read(space, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    monkeypatch.delattr("pdfminer.pdfinterp.PDFPageInterpreter.process_page")
    assert "over the limit" in import_files(space, {"a.pdf": pdf("a", "b", "c")}).refused[0]


def test_a_raised_or_lowered_figure_is_not_run_into_its_number():
    shifted = "10) Tj /F 8 Tf 5 4 Td 9 0 Td (3) Tj /F 12 Tf 5 -4 Td ( kg CO) Tj /F 8 Tf 38 -3 Td (2"
    assert read_document("a.pdf", pdf(shifted))[0].body == "10³ kg CO₂\n\n"


def test_a_scanners_guesses_at_sizes_raise_nothing():
    layer = ") Tj 3 Tr (Clause) Tj /F 8 Tf 45 -3 Td (2"
    assert read_document("a.pdf", pdf(layer))[0].body == "Clause 2\n\n"


def test_cells_that_stand_as_close_as_words_are_parted_by_their_rules():
    rows = "Site) Tj 25 0 Td (Ash) Tj 25 0 Td (Salt) Tj -50 -15 Td (Tay) Tj 50 0 Td (31"
    data = pdf(f"{rows}) Tj ET 33 -9 m 33 30 l S 58 -9 m 58 30 l S BT (")
    assert read_document("a.pdf", data)[0].body == "Site | Ash | Salt\nTay |  | 31\n\n"


@pytest.mark.parametrize(
    ("drawn", "stored"),
    [
        ("28 4 m 66 4 l S", "Rent ~~is $900~~ $950"),
        ("28 3.5 38 0.7 re f", "Rent ~~is $900~~ $950"),
        ("28 -1 m 68 -1 l S", "Rent is $900 $950"),
        ("-50 4 m 300 4 l S", "Rent is $900 $950"),
    ],
    ids=["a stroke", "a thin box", "an underline", "a grid"],
)
def test_words_with_a_line_through_them_are_struck_out(drawn, stored):
    data = pdf(f"Rent is $900 $950) Tj ET 1 0 0 1 10 10 cm {drawn} BT (")
    assert read_document("a.pdf", data)[0].body == f"{stored}\n\n"


def test_what_a_reader_has_struck_out_is_struck_out():
    writer = PdfWriter(clone_from=io.BytesIO(pdf("Rent is $900 $950")))
    mark = b"<</Subtype/StrikeOut/Rect[0 0 1 1]/QuadPoints[48 20 75 20 48 8 75 8]>>"
    writer.add_annotation(0, DictionaryObject.read_from_stream(io.BytesIO(mark), None))
    writer.write(file := io.BytesIO())
    assert read_document("a.pdf", file.getvalue())[0].body == "Rent is ~~$900~~ $950\n\n"
