"""One parser a format. Each takes a file, and yields items."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import PurePath

from django.utils.translation import gettext as _

from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.lib.shell import command
from xingxi.importing.formats import ocr
from xingxi.importing.formats.items import ImportItem
from xingxi.importing.inputs.files import SPACE_FILE_SUFFIX, WEB_PAGE, InputFile, get_suffix

# Modules of this package. Each is imported when first needed, since the libraries behind them are large.
PARSERS = {
    **dict.fromkeys([".md", ".markdown", ".txt", ".text"], "markdown"),
    **dict.fromkeys([".html", ".htm"], "html"),
    **dict.fromkeys([".json", ".jsonl"], "json_files"),
    **dict.fromkeys([".canvas", ".excalidraw"], "canvas"),
    **dict.fromkeys([".eml", ".mbox"], "mail"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"], "picture"),
    **{f".{name}": name for name in ("docx", "epub", "org", "pdf", "pptx")},
    WEB_PAGE: "article",
}
# Kinds that are not read, each with one that its own program can save.
SAVE_AS = {
    **dict.fromkeys([".doc", ".odt", ".pages"], ".docx"),
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], ".xlsx"),
    **dict.fromkeys([".ppt", ".odp"], ".pptx"),
    **dict.fromkeys([".msg", ".emlx"], ".eml"),
    **dict.fromkeys([".heic", ".avif", ".svg"], ".png"),
    ".pst": ".mbox",
}
# Office keeps a file that has a password, and one of its old formats, in a container that begins so.
OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


def is_importable(path: PurePath) -> bool:
    parser = PARSERS.get(suffix := get_suffix(path))
    return ocr.is_installed() if parser == "picture" else bool(parser) or suffix == ".zip"


def parse(file: InputFile) -> Iterable[ImportItem]:
    if file.suffix == ".sqlite" and not acting.is_ordinary_member():
        message = _("If this is the original Xingxi's database, `%(command)s` takes it.")
        raise AppError(message % {"command": command("space", "import", "FILE")})
    if file.suffix == SPACE_FILE_SUFFIX:
        raise AppError(_explain_space_file())
    parser = PARSERS.get(file.suffix, "plain" if file.is_named else "")
    if file.is_attached and parser in ("", "json_files"):
        parser = "plain"
    if other := SAVE_AS.get(file.suffix):
        raise AppError(_("This kind of file cannot be imported. Save it as %(kind)s.") % {"kind": other})
    if not parser:
        raise AppError(_("This kind of file cannot be imported. If it is plain text, name or drop it by itself."))
    if not file.size:
        raise AppError(_("The file has no text."))
    if parser in ("docx", "pptx", "xlsx"):
        _check_unlocked(file)
    items: Iterable[ImportItem] = import_module(f"{__name__}.{parser}").parse(file)
    return items


def _check_unlocked(file: InputFile) -> None:
    with file.open() as stream:
        if stream.read(len(OFFICE_CONTAINER)) == OFFICE_CONTAINER:
            raise AppError(_("The file has a password, or is in an old format. Save a copy without a password."))


def _explain_space_file() -> str:
    if acting.is_ordinary_member():
        return _("This file holds a whole space. An administrator can add it as a new space.")
    message = _("This file holds a whole space. To add it as a new space, run `%(command)s`.")
    return message % {"command": command("space", "import", "FILE")}
