"""A Word file's text as it reads with its tracked changes accepted.

Each element hands its text to its parent as it closes. One that is not named here, such as an insertion, a content
control or a link, hands it on unchanged, so that an unknown wrapper loses nothing.
"""

from collections import Counter

from knowledge.models.gaps import GapKind
from xingxi.importing.formats.items import check_length
from xingxi.importing.formats.word.elements import Element, Span, equation_text, is_on
from xingxi.importing.formats.word.numbering import Numbering
from xingxi.importing.formats.word.package import Package
from xingxi.importing.formats.word.symbols import read_in_font, symbol

NOTE_PREFIXES = {"footnote": "", "endnote": "e", "comment": "c"}
# Deleted text, and the formatting that a tracked change replaced.
REMOVED = {"del", "moveFrom", "rPrChange", "pPrChange", "trPrChange", "tcPrChange", "sectPrChange"}
UNREAD = dict.fromkeys(["chart", "relIds", "OLEObject", "altChunk", "subDoc"], GapKind.OBJECT) | {
    "rt": GapKind.PHONETIC
}
PROPERTY_LISTS = {"rPr", "pPr", "trPr", "tcPr", "dPr", "naryPr", "ffData"}
PROPERTIES = {
    *("pStyle", "rStyle", "strike", "dstrike", "vanish", "vertAlign", "del", "moveFrom", "cellDel"),
    *("numId", "ilvl", "outlineLvl", "rFonts"),
    *("gridSpan", "gridBefore", "chr", "begChr", "endChr", "sepChr", "checkBox", "checked", "default", "result"),
}
EQUATION_PARTS = {"sup", "sub", "deg", "lim", "num", "den", "rad", "nary", "d", "mr"}
LISTS_IN_EQUATIONS = {"d": "|", "mr": ", ", "eqArr": "; "}
HEADING_MARKS = {str(level): "#" * (level + 1) for level in range(6)}
PAGE_BREAK = "\f"
CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
LONGEST_STYLE_CHAIN = 20


class TextReader:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.notes: list[str] = []
        self.gaps: set[GapKind] = set()
        self.styles: dict[str, dict[str, str]] = {}
        self.numbering = Numbering()
        self.marks: dict[tuple[str, str], str] = {}  # of the notes that the text refers to, by kind and id
        self.counts: Counter[str] = Counter()
        self.open: list[Element] = []
        self.skipped_depth = self.property_depth = self.length = 0
        self.fields: list[bool] = []  # whether each open field is still in its code, which its result follows

    def read(self, kind: str) -> list[str]:
        """The paragraphs and tables in the parts of one kind."""
        self.open = [root := Element("", {})]
        for path in self.package.parts(kind):
            self.package.parse(path, self)
        self.flush(root)
        return root.blocks

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self.skipped_depth:
            self.skipped_depth += 1
        elif self.property_depth or name in PROPERTY_LISTS:
            self.start_property(name, attributes.get("ascii", "") if name == "rFonts" else attributes.get("val", "1"))
        elif name in UNREAD:
            self.gaps.add(UNREAD[name])
            self.skipped_depth = 1
        elif self.is_unseen(name, attributes):
            self.skipped_depth = 1
        else:
            self.open.append(Element(name, attributes))

    def start_property(self, name: str, value: str) -> None:
        owner = self.open[-1]
        if name in PROPERTIES:
            owner.properties[name] = value
        elif name == "listEntry":
            owner.blocks.append(self.counted(value))
        if name in REMOVED:
            self.skipped_depth = 1
        else:
            self.property_depth += 1

    def is_unseen(self, name: str, attributes: dict[str, str]) -> bool:
        parent = self.open[-1]
        if name in NOTE_PREFIXES:
            return (name, attributes.get("id")) not in self.marks
        is_second_copy = parent.name == "AlternateContent" and parent.has_text  # as for older versions of Word
        return name in REMOVED or is_second_copy or is_on(parent.properties, "cellDel")

    def data(self, text: str) -> None:
        if not self.skipped_depth and self.open[-1].name == "t" and not any(self.fields):
            self.write(self.open[-1], text)

    def end(self) -> None:
        if self.skipped_depth:
            self.skipped_depth -= 1
        elif self.property_depth:
            self.property_depth -= 1
        else:
            self.close(self.open.pop(), self.open[-1])

    def close(self, element: Element, parent: Element) -> None:
        name = element.name
        attributes = element.attributes
        match name:
            case "r":
                self.close_run(element, parent)
            case "p":
                self.close_paragraph(element, parent)
            case "tc" | "tr" | "tbl":
                self.close_table_part(element, parent)
            case "fldChar":
                self.close_field_mark(element, parent)
            case "br":
                self.write(parent, PAGE_BREAK if attributes.get("type") in ("page", "column") else "\n")
            case "sym":
                self.write(parent, self.symbol(attributes.get("font", ""), attributes.get("char", "")))
            case "textpath" if attributes.get("string"):  # WordArt and watermarks
                parent.blocks.append(self.counted(attributes["string"]))
            case "footnoteReference" | "endnoteReference" | "commentReference":
                parent.properties["vertAlign"] = "baseline"
                self.write(parent, self.mark(name.removesuffix("Reference"), attributes.get("id", "")))
            case "footnote" | "endnote" | "comment":
                self.flush(element)
                author = f"{attributes['author']}: " if attributes.get("author") else ""
                text = " ".join(block.strip() for block in element.blocks)
                self.notes.append(f"{self.marks[name, attributes['id']]}: {self.counted(author)}{text}")
            case "basedOn":
                parent.properties[name] = attributes.get("val", "")
            case "style" if element.properties:
                self.styles[attributes.get("styleId", "")] = element.properties
            case "e" if parent.name in LISTS_IN_EQUATIONS and parent.spans:
                self.write(parent, parent.properties.get("sepChr", LISTS_IN_EQUATIONS[parent.name]))
                parent.spans += element.spans
            case _ if name in EQUATION_PARTS and element.spans:
                parent.spans.append(Span(equation_text(element)))
            case _ if name in CHARACTERS:
                self.write(parent, CHARACTERS[name])
            case _:
                parent.spans += element.spans
                parent.blocks += element.blocks

    def close_run(self, run: Element, parent: Element) -> None:
        if not run.has_text:
            return
        paragraph = next((element for element in reversed(self.open) if element.name == "p"), parent)
        look = self.style(paragraph.properties.get("pStyle")) | self.style(run.properties.get("rStyle"))
        look |= run.properties
        text = run.text
        if is_on(look, "vanish"):
            self.gaps.update([GapKind.HIDDEN] if text.strip() or run.blocks else [])
            return
        text = read_in_font(look.get("rFonts", ""), text)
        shift = look.get("vertAlign", "").replace("baseline", "")
        parent.spans += [Span(text, shift, is_on(look, "strike", "dstrike"))] if text else []
        parent.blocks += run.blocks

    def style(self, name: str | None) -> dict[str, str]:
        properties: dict[str, str] = {}
        for _step in range(LONGEST_STYLE_CHAIN):
            if name not in self.styles:
                break
            properties = self.styles[name] | properties
            name = self.styles[name].get("basedOn")
        return properties

    def close_paragraph(self, paragraph: Element, parent: Element) -> None:
        """Its text boxes follow it. If its end was deleted, its text waits in the parent for the next paragraph."""
        self.fields.clear()  # A field that is never closed must not hide the rest of the document.
        parent.spans += paragraph.spans
        if not is_on(paragraph.properties, "del", "moveFrom"):
            self.label(paragraph, parent)
            self.flush(parent)
        parent.blocks += filter(str.strip, paragraph.blocks)

    def label(self, paragraph: Element, parent: Element) -> None:
        """Put a paragraph's automatic number before its text, and mark a heading as Markdown does."""
        properties = self.style(paragraph.properties.get("pStyle")) | paragraph.properties
        number = self.numbering.count(properties)
        level = HEADING_MARKS.get(properties.get("outlineLvl", ""), "") if parent.name != "tc" else ""
        if (level and parent.text.strip()) or (number and (parent.spans or parent.name == "tc")):
            parent.spans.insert(0, Span(self.counted(f"{level} {number}".strip() + " ")))

    def flush(self, container: Element) -> None:
        text = container.text.strip(PAGE_BREAK).replace(PAGE_BREAK, "\n")
        container.spans.clear()
        if text or container.name == "tc":
            self.counted(" ")
            container.blocks.append(text)

    def close_table_part(self, element: Element, parent: Element) -> None:
        """A merged cell is written once, with empty cells after it to keep the columns in line."""
        if element.spans:
            self.flush(element)
        match element.name:
            case "tc":
                covered = [""] * (element.columns("gridSpan", 1) - 1)
                self.counted(" | " * len(covered))
                parent.blocks += [" ".join(element.blocks), *covered]
            case "tr" if not is_on(element.properties, "del"):
                indent = self.counted(" | " * element.columns("gridBefore", 0))
                parent.blocks.append(indent + " | ".join(element.blocks))
            case "tbl" if any(outer.name == "tc" for outer in self.open):
                parent.blocks.append(f"[{'; '.join(element.blocks)}]")
            case "tbl":
                parent.blocks.append("\n".join(element.blocks))

    def close_field_mark(self, mark: Element, run: Element) -> None:
        """A form's check box or list has its value here, and no result."""
        kind = mark.attributes.get("fldCharType")
        properties = mark.properties
        if kind != "begin":
            del self.fields[-1:]
        if kind != "end":
            self.fields.append(kind == "begin")
        if "checkBox" in properties:
            self.write(run, "☒" if is_on(properties, "checked" if "checked" in properties else "default") else "☐")
        elif (chosen := mark.number("result", mark.number("default", 0))) < len(mark.blocks):
            self.write(run, mark.blocks[chosen])

    def symbol(self, font: str, code: str) -> str:
        if found := symbol(font, code):
            return found
        self.gaps.add(GapKind.FONT)
        return "\ufffd"

    def mark(self, kind: str, note_id: str) -> str:
        if (kind, note_id) not in self.marks:
            self.counts[kind] += 1
            self.marks[kind, note_id] = f"[^{NOTE_PREFIXES[kind]}{self.counts[kind]}]"
        return self.marks[kind, note_id]

    def write(self, element: Element, text: str) -> None:
        element.spans.append(Span(self.counted(text)))

    def counted(self, text: str) -> str:
        """Stop as soon as there is too much text, which is what bounds memory."""
        self.length += len(text)
        check_length(self.length)
        return text
