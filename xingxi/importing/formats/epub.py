"""EPUB books, a chapter at a time."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from django.utils.translation import gettext as _
from lxml.etree import _Element

from knowledge.models.gaps import GapKind
from spaces.lib.errors import AppError
from xingxi.importing.formats import html
from xingxi.importing.formats.items import ImportItem, Piece, join_pieces
from xingxi.importing.formats.zipped import Parts, resolve
from xingxi.importing.inputs.files import DamagedFileError, InputFile, library_errors

ENCRYPTION = "META-INF/encryption.xml"


def parse(file: InputFile) -> Iterator[ImportItem]:
    parts = Parts(file)
    with library_errors():
        path = next(parts.parse("META-INF/container.xml").iterfind(".//{*}rootfile")).attrib["full-path"]
    package = parts.parse(str(path))
    items = list(package.iterfind("{*}manifest/{*}item"))
    paths = {item.get("id"): resolve(str(path), item.get("href", "")) for item in items}
    chapters = [paths.get(each.get("idref"), "") for each in package.iterfind("{*}spine/{*}itemref")]
    if not _list_encrypted(parts).isdisjoint(chapters):
        raise AppError(_("The book is locked by its seller (DRM), so its text cannot be read."))
    names = _read_contents(parts, [paths[item.get("id")] for item in items if _is_contents(item)])
    pieces = (_read_chapter(file, parts, chapter, names.get(chapter, "")) for chapter in chapters)
    yield from join_pieces(file, pieces, package.findtext("{*}metadata/{*}title"))


def _list_encrypted(parts: Parts) -> set[str]:
    references = parts.parse(ENCRYPTION).iterfind(".//{*}CipherReference") if ENCRYPTION in parts else ()
    return {resolve("", each.get("URI", "")) for each in references}


def _is_contents(item: _Element) -> bool:
    return "nav" in item.get("properties", "").split() or item.get("media-type") == "application/x-dtbncx+xml"


def _read_contents(parts: Parts, paths: list[str]) -> dict[str, str]:
    """Return the first name that the table of contents has for each chapter's file."""
    names: dict[str, str] = {}
    for path in paths:
        try:
            contents = parts.parse(path)
        except DamagedFileError:  # The chapters can be read without it.
            continue
        for entry in contents.iter("{*}a", "{*}navPoint"):
            label = next(entry.iterfind("{*}navLabel"), entry)
            address = entry.get("href") or next(entry.iterfind("{*}content"), entry).get("src", "")
            names.setdefault(resolve(path, address), " ".join("".join(map(str, label.itertext())).split()))
    return names


def _read_chapter(book: InputFile, parts: Parts, path: str, name: str) -> Piece:
    try:
        data = parts.read(path)
        page = html.convert(html.decode(replace(book, size=len(data), open=lambda: BytesIO(data)))[0])
    except DamagedFileError:
        return Piece("", gaps=[GapKind.DAMAGED])
    needs_heading = name and page.text and not page.text.startswith("#")
    return Piece(f"# {name}\n\n{page.text}" if needs_heading else page.text, gaps=[GapKind.HIDDEN] * page.hides_text)
