"""Web pages, as Markdown."""

import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from django.utils.text import normalize_newlines
from markdownify import MarkdownConverter

from knowledge.models.gaps import Gap, GapKind
from spaces.lib import private_text
from xingxi.importing.formats import byline, inline
from xingxi.importing.formats.formulas import write_formulas
from xingxi.importing.formats.items import ImportItem, document, with_skips
from xingxi.importing.formats.ordinals import format_ordinal
from xingxi.importing.inputs.files import InputFile, find_legacy_encoding, library_errors

# It warns of XHTML, and of a page that is only an address. Both are read well.
warnings.filterwarnings("ignore", category=UnusualUsageWarning)

UNSEEN = "title, script, style, template, noscript, nav, svg"
PERMALINKS = ("¶", "#")  # A heading shows these only under the pointer.
# XHTML closes these so, and a parser of HTML would take all that follows for their content.
EMPTY_ELEMENT = re.compile(r"<(?:title|script|style)\b[^<>]*/>")
XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")  # Beautiful Soup would print a warning at it.
OPENING_RULES = re.compile(r"\A(?:---\s+)+")  # They would be taken for front matter.
NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# The converter does not know these for blocks, and would run their words together.
BLOCKS = "address, aside, center, details, fieldset, figure, footer, header, legend, main, option, summary"
# The styles that do a tag's work, as in pages saved from a word processor.
STYLED_AS = {
    "del": re.compile(r"text-decoration(-line)?\s*:[\w\s]*line-through", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "sub": re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE),
}
LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
ITEM_NUMBER = re.compile(r"\A\d+")
CLASS_RULE = re.compile(r"(?:\A|(?<=[{}]))\s*+\w*+\.([\w-]++)\s*+\{([^{}]*+)\}")


class Converter(MarkdownConverter):
    def convert_del(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if parent_tags & {"del", "s", "strike"} else inline.struck(text)

    convert_s = convert_strike = convert_del

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        item: str = super().convert_li(el, text, parent_tags)  # type: ignore[misc]
        style = LIST_STYLES.get(str(el.parent.get("type"))) if el.parent else None
        return ITEM_NUMBER.sub(lambda number: format_ordinal(int(number[0]), style), item) if style else item

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return inline.superscript(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return inline.subscript(text)


CONVERTER = Converter(
    heading_style="atx",
    bullets="-",
    strip=["a", "img", "b", "strong", "i", "em"],
    escape_asterisks=False,
    escape_underscores=False,
    wrap=True,
    wrap_width=None,
)


class Page(NamedTuple):
    text: str
    title: str | None
    hides_text: bool


def parse(file: InputFile) -> Iterator[ImportItem]:
    markup, gaps = decode(file)
    page = load(markup)
    shown = byline.find_date(page, byline.find_headlines(page, byline.list_names(page)))
    at = byline.choose_date(byline.find_declared_date(page), shown)
    text, title, hides_text = write(page)
    yield from with_skips(document(file, text, title, gaps=gaps + [Gap(GapKind.HIDDEN)] * hides_text, at=at))


def decode(file: InputFile) -> tuple[str, list[Gap]]:
    data = file.read()
    declared = EncodingDetector.find_declared_encoding(data, is_html=True) or ""
    if file.encoding or not (encoding := find_legacy_encoding(data, declared)):
        return file.text(), []
    markup = normalize_newlines(data.decode(encoding, "replace"))
    return markup, [Gap(GapKind.BYTES)] * ("\ufffd" in markup)


def convert(markup: str) -> Page:
    return write(load(markup))


def load(markup: str) -> BeautifulSoup:
    markup = EMPTY_ELEMENT.sub("", XML_DECLARATION.sub("", markup))
    with library_errors():
        page = BeautifulSoup(_escape_private_tags(inline.without_base64(markup)), "lxml")
    write_formulas(page)
    for link in page.select("a[href*='#']"):
        if link.get_text().strip() in PERMALINKS:
            link.extract()
    return page


def write(page: BeautifulSoup) -> Page:
    """Return what a reader sees of a page, which is taken apart on the way."""
    title = page.title.get_text() if page.title else None
    _turn_styles_into_tags(page)
    for unseen in page.select(UNSEEN):
        unseen.extract()
    hidden = [element.extract() for element in (*page.select("[hidden]"), *page.find_all(style=NOT_DISPLAYED))]
    for box in page.select("input[type=checkbox i], input[type=radio i]"):
        box.replace_with("☒ " if box.has_attr("checked") else "☐ ")
    for table in filter(_is_layout, page.select("table")):
        _turn_into_blocks(table)
    for rows in page.select("table, thead, tbody, tfoot"):
        _keep_columns(page, rows)
    for block in page.select(BLOCKS):
        block.name = "div"
    text = OPENING_RULES.sub("", CONVERTER.convert_soup(page).strip())
    return Page(text, title, any(element.get_text().strip() for element in hidden))


def _escape_private_tags(text: str) -> str:
    """Keep `<private>` tags as text, where they stand. The parser would drop them, or close one with its paragraph."""
    return private_text.TAG.sub(lambda tag: tag[0].replace("<", "&lt;"), text)


def _turn_styles_into_tags(page: BeautifulSoup) -> None:
    """Obey `style` attributes, and the page's own rules for a single class."""
    rules = [rule for sheet in page.select("style") for rule in CLASS_RULE.findall(sheet.get_text())]
    elements = page.select("[style], [class]")
    for name, style in STYLED_AS.items():
        classes = {class_name for class_name, declarations in rules if style.search(declarations)}
        for element in elements:
            is_styled = style.search(str(element.get("style"))) or classes & set(element.get_attribute_list("class"))
            if is_styled and element.name != name:
                for string in [string for string in element.strings if string.strip()]:
                    string.wrap(page.new_tag(name))


def _is_layout(table: Tag) -> bool:
    """Whether a table only places things on the page. As a row, a whole article would run together in one line."""
    inner = max((len(each.get_text(strip=True)) for each in table.select("table")), default=0)
    if table.get("role") == "presentation" or 2 * inner > len(table.get_text(strip=True)):
        return True
    cells = [cell for cell in table.select("td, th") if cell.find_parent("table") is table]
    has_headings = any(cell.name == "th" for cell in cells)
    return len(cells) == 1 or (not has_headings and bool(table.select_one("table, h1, h2, h3, p + p + p")))


def _turn_into_blocks(table: Tag) -> None:
    for part in table.select("thead, tbody, tfoot, tr, td, th"):
        if part.find_parent("table") is table:
            part.name = "div"
    table.name = "div"


def _keep_columns(page: BeautifulSoup, rows: Tag) -> None:
    """Put an empty cell under each that spans rows, or the cells after it would slip into the wrong columns."""
    spanning: dict[int, tuple[int, int]] = {}  # the last row and the width of each such cell, by its column
    for number, row in enumerate(rows.find_all("tr", recursive=False)):
        column = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            while number <= spanning.get(column, (-1, 0))[0]:
                cell.insert_before(page.new_tag("td", colspan=str(width := spanning[column][1])))
                column += width
            spanning[column] = (number + _read_cell_span(cell, "rowspan") - 1, _read_cell_span(cell, "colspan"))
            column += _read_cell_span(cell, "colspan")


def _read_cell_span(cell: Tag, name: str) -> int:
    size = str(cell.get(name, ""))
    return max(int(size), 1) if size.isdecimal() and len(size) < 4 else 1
