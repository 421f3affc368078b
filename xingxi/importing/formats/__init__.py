"""One parser a format. Each takes a file, and yields items."""

from collections.abc import Callable, Iterable

from django.utils.translation import gettext as _

from xingxi.importing.files import InputFile
from xingxi.importing.formats import docx, html, json_files, markdown, pdf
from xingxi.importing.items import Item
from xingxi.lib.errors import AppError

PARSERS: dict[str, Callable[[InputFile], Iterable[Item]]] = {
    **dict.fromkeys([".md", ".markdown", ".txt", ".text"], markdown.parse),
    **dict.fromkeys([".html", ".htm"], html.parse),
    **dict.fromkeys([".json", ".jsonl"], json_files.parse),
    ".pdf": pdf.parse,
    ".docx": docx.parse,
}


def parse(file: InputFile) -> Iterable[Item]:
    if not (parser := PARSERS.get(file.name.suffix.lower())):
        raise AppError(_("This kind of file cannot be imported."))
    if not file.size:
        raise AppError(_("The file has no text."))
    return parser(file)
