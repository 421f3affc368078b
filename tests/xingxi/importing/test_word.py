import io
import zipfile

import docx
import pytest

from knowledge.models.gaps import GapKind
from spaces.lib import limits
from tests.xingxi.importing.helpers import import_files, read_document

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def word(body, namespace=TRANSITIONAL, prolog="", **parts):
    def relationships(targets):
        each = (f'<Relationship Type="urn:x/{kind}" Target="{target}"/>' for kind, target in targets.items())
        return f"<Relationships>{''.join(each)}</Relationships>"

    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relationships({"officeDocument": "/word/main.xml"}))
        archive.writestr("word/_rels/main.xml.rels", relationships({kind: f"{kind}.xml" for kind in parts}))
        for name, content in (parts | {"main": f"<body>{body}</body>"}).items():
            archive.writestr(f"word/{name}.xml", f'{prolog}<part xmlns="{namespace}">{content}</part>')
    return file.getvalue()


def run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def p(*content):
    return "<p>" + "".join(part if part.startswith("<") else run(part) for part in content) + "</p>"


def cell(content, properties=""):
    return f"<tc><tcPr>{properties}</tcPr>{content}</tc>"


def table(*rows):
    return "<tbl>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</tbl>"


def field(code, result="", form=""):
    begin = f'<r><fldChar fldCharType="begin"><ffData>{form}</ffData></fldChar></r>'
    return f'{begin}{code}<r><fldChar fldCharType="separate"/></r>{result}<r><fldChar fldCharType="end"/></r>'


def text_of(body, **options):
    document, reasons = read_document("a.docx", word(body, **options))
    assert not reasons
    return document.body


RAISED, LOWERED = '<vertAlign val="superscript"/>', '<vertAlign val="subscript"/>'
BOX = f"<txbxContent>{p('Boxed')}</txbxContent>"
TWICE = f"<r><AlternateContent><Choice>{BOX}</Choice><Fallback>{BOX}</Fallback></AlternateContent></r>"
LIST = '<ddList><result val="1"/><listEntry val="Red"/><listEntry val="Blue"/></ddList>'
READINGS = {
    "insertion": (p("Dogs are ", f"<ins>{run('not ')}</ins>", "allowed"), "Dogs are not allowed"),
    "deletion": (p("Pay ", "<del><r><delText>no </delText><tab/></r></del>", "rent"), "Pay rent"),
    "move": (p(f"<moveFrom>{run('A')}</moveFrom>", "B", f"<moveTo>{run('A')}</moveTo>"), "BA"),
    "joined paragraphs": (p("<pPr><rPr><del/></rPr></pPr>", "One ") + p("line"), "One line"),
    "last end deleted": (p("<pPr><rPr><del/></rPr></pPr>", "Kept"), "Kept"),
    "former formatting": (p(run("Stands", "<rPrChange><rPr><strike/></rPr></rPrChange>")), "Stands"),
    "control": (f"<sdt><sdtPr><alias val='x'/></sdtPr><sdtContent>{p('Oak')}</sdtContent></sdt>", "Oak"),
    "simple field": (p("Due ", f"<fldSimple instr='DATE'>{run('3 May')}</fldSimple>"), "Due 3 May"),
    "nested field": (p(field(field("<r><instrText>X</instrText></r>", run("code")), run("Shown"))), "Shown"),
    "open field": (p('<r><fldChar fldCharType="begin"/></r>') + p("After"), "After"),
    "check box": (p(field("", form='<checkBox><default val="0"/><checked/></checkBox>'), " Yes"), "☒ Yes"),
    "list": (p(field("", form=LIST)), "Blue"),
    "text box": (p("An", TWICE, "chor"), "Anchor\n\nBoxed"),
    "strike": (p(run("Fri", "<strike/>"), run("day ", "<dstrike/>"), run("Monday", '<strike val="0"/>')),
               "~~Friday~~ Monday"),
    "shifts": (p("10", run("-", RAISED), run("3", RAISED), " CO", run("2", LOWERED), " 1", run("st", RAISED)),
               "10⁻³ CO₂ 1st"),
    "symbol": (p("5 ", '<r><sym font="Symbol" char="F06D"/></r>', "g"), "5 μg"),
    "symbol font": (p("5 ", run("m", '<rFonts ascii="Symbol"/>'), "g"), "5 μg"),
    "page break": (p('<r><br type="page"/><t>End</t><br type="page"/><t>Start</t></r>'), "End\nStart"),
    "equation": (p(f"<oMath><f><num>{run('1')}</num><den>{run('2')}</den></f></oMath>"), "(1)/(2)"),
    "merged cells": (
        table(cell(p("A"), '<gridSpan val="2"/>') + cell(p("B"), '<vMerge val="restart"/>'),
              cell(p("c")) + cell(p("d")) + cell(p(), "<vMerge/>")),
        "A |  | B\nc | d | ",
    ),
    "nested table": (table(cell(table(cell(p("a")) + cell(p("b")), cell(p("c")))) + cell(p("d"))), "[a | b; c] | d"),
    "deleted row": (table("<trPr><del/></trPr>" + cell(p("Old")), cell(p("New"))), "New"),
}  # fmt: skip


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT], ids=["transitional", "strict"])
@pytest.mark.parametrize("kind", READINGS)
def test_the_text_is_what_a_reader_sees(kind, namespace):
    body, expected = READINGS[kind]
    assert text_of(body, namespace=namespace) == expected


def test_a_style_can_strike_text_out():
    styles = '<style styleId="A"><rPr><strike/></rPr></style><style styleId="B"><basedOn val="A"/></style>'
    assert text_of(p(run("Void", '<rStyle val="B"/>')), styles=styles) == "~~Void~~"


def test_notes_and_comments_follow_the_body_unless_their_mark_was_deleted():
    marks = f'<r><rPr>{RAISED}</rPr><footnoteReference id="7"/></r><del><r><footnoteReference id="8"/></r></del>'
    text = text_of(
        p("Built in 1900", marks, '<r><endnoteReference id="7"/><commentReference id="0"/></r>'),
        footnotes=f'<footnote id="7">{p(" Or so.")}</footnote><footnote id="8">{p("Gone")}</footnote>',
        endnotes=f'<endnote id="7">{p("See the deed.")}</endnote>',
        comments=f'<comment id="0" author="Mei">{p("Sure?")}</comment>',
    )
    assert text == "Built in 1900[^1][^e1][^c1]\n\n[^1]: Or so.\n\n[^e1]: See the deed.\n\n[^c1]: Mei: Sure?"


def test_headers_and_footers_are_kept_once_without_page_numbers():
    written = docx.Document()
    written.add_paragraph("Body")
    for section in (written.sections[0], written.add_section()):
        section.header.is_linked_to_previous = False
        section.header.add_paragraph("Draft")
        section.footer.add_paragraph("Page 1 of 12")
        section.footer.add_paragraph("2031-04-05")
    written.save(file := io.BytesIO())
    assert read_document("a.docx", file.getvalue())[0].body == "Draft\n\nBody\n\n2031-04-05"


@pytest.mark.parametrize(
    ("content", "text", "gap"),
    [
        (run("secret", "<vanish/>"), "Seen", GapKind.HIDDEN),
        ("<r><drawing><chart/></drawing></r>", "Seen", GapKind.OBJECT),
        (f"<r><ruby><rt>{run('hé')}</rt><rubyBase>{run('河')}</rubyBase></ruby></r>", "Seen河", GapKind.PHONETIC),
        ('<r><sym font="Webdings" char="F021"/></r>', "Seen\ufffd", GapKind.FONT),
    ],
)
def test_what_is_left_out_is_reported(content, text, gap):
    document, reasons = read_document("a.docx", word(p("Seen", content)))
    assert (document.body, reasons) == (text, [gap.label])


def test_a_file_past_a_limit_is_refused_by_name(space, monkeypatch):
    monkeypatch.setattr(limits, "XML_BYTES", 3_000_000)
    files = {"markup.docx": word("<p/>" * 800_000), "text.docx": word(p("word " * 400_001))}
    markup, text = import_files(space, files).refused
    assert ("100 MB" in markup, "2,000,000" in text) == (True, True)


def test_entities_are_not_expanded(space):
    [skip] = import_files(space, {"a.docx": word(p("&a;"), prolog='<!DOCTYPE part [<!ENTITY a "b">]>')}).skipped
    assert "damaged" in skip["reason"]


def level(depth, style, text, more=""):
    return f'<lvl ilvl="{depth}"><start val="1"/><numFmt val="{style}"/><lvlText val="{text}"/>{more}</lvl>'


def numbered(text, depth=0, list_id=1):
    return p(f'<pPr><numPr><ilvl val="{depth}"/><numId val="{list_id}"/></numPr></pPr>', text)


def lists(*levels):
    restarted = '<lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride>'
    return (
        f'<abstractNum abstractNumId="7">{"".join(levels)}</abstractNum><num numId="1"><abstractNumId val="7"/></num>'
        f'<num numId="2"><abstractNumId val="7"/>{restarted}</num>'
    )


def test_automatic_numbers_count_as_word_does():
    levels = [level(0, "upperRoman", "%1."), level(1, "decimal", "%1.%2", "<isLgl/>"), level(2, "lowerLetter", "(%3)")]
    places = [(0, 1), (1, 1), (2, 1), (2, 1), (0, 1), (1, 1), (2, 1), (0, 2), (0, 2), (0, 0)]
    text = text_of("".join(numbered("x", *place) for place in places), numbering=lists(*levels))
    assert text.split("\n\n") == ["I. x", "1.1 x", "(a) x", "(b) x", "II. x", "2.1 x", "(a) x", "I. x", "II. x", "x"]


def test_a_style_gives_a_heading_its_number_and_its_level():
    styles = '<style styleId="H"><pPr><numPr><numId val="1"/></numPr><outlineLvl val="1"/></pPr></style>'
    body = p('<pPr><pStyle val="H"/></pPr>', "押金") * 101
    headings = text_of(body, styles=styles, numbering=lists(level(0, "chineseCountingThousand", "第%1条"))).split(
        "\n\n"
    )
    assert [headings[n - 1] for n in (1, 10, 12, 20, 101)] == [
        f"## 第{n}条 押金" for n in ("一", "十", "十二", "二十", "一百零一")
    ]
