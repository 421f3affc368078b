import io

import pytest
from django.urls import reverse
from django.utils import translation
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from knowledge.models.gaps import GapKind
from tests.xingxi.importing.exports import pdf
from tests.xingxi.importing.helpers import import_files, read_document

IDENTITY = "/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X>>]"


def with_font(font, shown, characters="", before="Take ", after=" daily"):
    """A page on which some text is in a second font, whose codes from 1 may stand for `characters`."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf(f"{before}) Tj /G 12 Tf {shown} Tj /F 12 Tf ({after}")))
    second = DictionaryObject.read_from_stream(io.BytesIO(f"<</Type/Font{font}>>".encode()), None)
    if characters:
        pairs = "\n".join(f"<{code:04X}> <{ord(character):04X}>" for code, character in enumerate(characters, 1))
        second[NameObject("/ToUnicode")] = table = StreamObject()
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


def test_a_pdf_of_which_nothing_decodes_is_not_stored(space):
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
