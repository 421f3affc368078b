"""PowerPoint files: each slide under its title, with its tables, diagrams, comments and the speaker's notes."""

from collections.abc import Iterator

from lxml.etree import QName, _Element

from knowledge.models.gaps import GapKind
from xingxi.importing.formats import inline
from xingxi.importing.formats.items import ImportItem, Piece, join_pieces
from xingxi.importing.formats.ordinals import format_ordinal
from xingxi.importing.formats.zipped import Parts
from xingxi.importing.inputs.files import InputFile, library_errors

TITLES = ("title", "ctrTitle")
# Placeholders that repeat on every slide.
FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
# The related parts whose text follows a slide's own, each with its label.
WITH_TEXT = {"diagramData": "", "notesSlide": "Notes: ", "comments": "Comments: "}
STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
UNREAD = {"chart", "oleObject"}


def parse(file: InputFile) -> Iterator[ImportItem]:
    parts = Parts(file)
    with library_errors():
        [main] = [path for kind, path in parts.read_relations("").values() if kind == "officeDocument"]
        related = parts.read_relations(main)
        ids = (value for slide in parts.parse(main).iterfind("{*}sldIdLst/{*}sldId") for value in slide.values())
        slides = [related[key][1] for key in ids if key in related]
    yield from join_pieces(file, (_read_slide(parts, path, number) for number, path in enumerate(slides, 1)))


def _read_slide(parts: Parts, path: str, number: int) -> Piece:
    slide = parts.parse(path)
    related = parts.read_relations(path).values()
    titles = [shape for shape in slide.iter("{*}sp") if _get_role(shape) in TITLES]
    title = " ".join(" ".join(line for shape in titles for line in _read_lines(shape)).split())
    for shape in titles:
        shape.clear()
    blocks = [_read_text(slide)]
    for wanted, label in WITH_TEXT.items():
        texts = (_read_text(parts.parse(path)) for kind, path in related if kind == wanted and path in parts)
        blocks += [label + text for text in texts if text]
    text = "\n\n".join(filter(None, [f"# {title or number}", *blocks])) if title or any(blocks) else ""
    gaps = [] if UNREAD.isdisjoint(kind for kind, _path in related) else [GapKind.OBJECT]
    return Piece(text, number, gaps if text or gaps else [GapKind.BLANK])


def _read_text(part: _Element) -> str:
    return "\n".join(line for line in _read_lines(part) if line.strip(" |"))


def _get_role(shape: _Element) -> str | None:
    return next((each.get("type") for each in shape.iterfind("{*}nvSpPr/{*}nvPr/{*}ph")), None)


def _read_lines(element: _Element) -> Iterator[str]:
    match QName(element).localname:
        case "txBody":
            yield from _read_paragraphs(element)
        case "p":
            yield "".join(map(_read_run, element.iter("{*}r", "{*}fld", "{*}br")))
        case "tr":
            yield " | ".join(" ".join(_read_lines(cell)) for cell in element.iterfind("{*}tc"))
        case "text":  # of a comment
            yield element.text or ""
        case name if name != "Fallback" and _get_role(element) not in FURNITURE:
            for child in element.iterfind("{*}*"):
                yield from _read_lines(child)


def _read_paragraphs(body: _Element) -> Iterator[str]:
    """Yield each with its automatic number, which the file does not hold."""
    counts: dict[str, int] = {}  # by level
    for paragraph in body.iterfind("{*}p"):
        if not (text := "".join(_read_lines(paragraph))):
            continue
        level = next((each.get("lvl", "0") for each in paragraph.iterfind("{*}pPr")), "0")
        count = counts.get(level)
        counts = {outer: each for outer, each in counts.items() if outer < level}
        for numbering in paragraph.iterfind("{*}pPr/{*}buAutoNum"):
            start = numbering.get("startAt", "")
            counts[level] = count + 1 if count else int(start) if start.isdecimal() else 1
            style = next((each for name, each in STYLES.items() if numbering.get("type", "").startswith(name)), "")
            text = f"{format_ordinal(counts[level], style)}. {text}"
        yield text


def _read_run(run: _Element) -> str:
    text = "\n" if QName(run).localname == "br" else run.findtext("{*}t") or ""
    look = next(run.iterfind("{*}rPr"), run)
    if (shift := look.get("baseline", "0")).strip("0%"):
        text = inline.subscript(text) if shift.startswith("-") else inline.superscript(text)
    return text if look.get("strike", "noStrike") == "noStrike" else inline.struck(text)
