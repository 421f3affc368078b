"""One parser a format. Each takes a file, and yields items."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import PurePath

from django.utils.translation import gettext as _

from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.lib.shell import command
from xingxi.importing.formats.items import ImportItem
from xingxi.importing.inputs.files import SPACE_FILE_SUFFIX, InputFile

# Modules of this package. Each is imported when first needed, since the libraries behind them are large.
PARSERS = {
    **dict.fromkeys([".md", ".markdown", ".txt", ".text"], "markdown"),
    **dict.fromkeys([".html", ".htm"], "html"),
    **dict.fromkeys([".json", ".jsonl"], "json_files"),
    ".pdf": "pdf",
    ".docx": "docx",
}
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".heic", ".bmp", ".tif", ".tiff", ".svg"}


def is_importable(path: PurePath) -> bool:
    return path.suffix.lower() in (*PARSERS, ".zip")


def parse(file: InputFile) -> Iterable[ImportItem]:
    if file.name.suffix.lower() == ".sqlite" and not acting.is_ordinary_member():
        message = _("If this is the original Xingxi's database, `%(command)s` takes it.")
        raise AppError(message % {"command": command("space", "import", "FILE")})
    if file.name.suffix.lower() == SPACE_FILE_SUFFIX:
        raise AppError(_explain_space_file())
    parser = PARSERS.get(file.name.suffix.lower(), "plain" if file.is_named else "")
    if file.is_attached and parser in ("", "json_files"):
        parser = "plain"
    if not parser and file.name.suffix.lower() in PICTURES:
        raise AppError(_("Pictures cannot be imported."))
    if not parser:
        raise AppError(_("This kind of file cannot be imported. If it is plain text, name or drop it by itself."))
    if not file.size:
        raise AppError(_("The file has no text."))
    items: Iterable[ImportItem] = import_module(f"{__name__}.{parser}").parse(file)
    return items


def _explain_space_file() -> str:
    if acting.is_ordinary_member():
        return _("This file holds a whole space. An administrator can add it as a new space.")
    message = _("This file holds a whole space. To add it as a new space, run `%(command)s`.")
    return message % {"command": command("space", "import", "FILE")}
