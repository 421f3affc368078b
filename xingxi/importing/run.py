"""Imports files into a space."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath

import charset_normalizer
from django.utils.text import normalize_newlines
from django.utils.translation import gettext as _

from knowledge.models import Source
from knowledge.sources import add_source
from spaces.models import Space
from xingxi.importing.files import InputFile
from xingxi.lib import limits
from xingxi.lib.errors import AppError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5", "cp1252"]


@dataclass
class Report:
    sources: int = 0
    sessions: int = 0
    messages: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)


def import_files(space: Space, files: Iterable[InputFile]) -> Report:
    report = Report()
    for file in files:
        try:
            title = limits.shorten(PurePath(file.path).stem, limits.TITLE)
            origin = limits.shorten(file.path, limits.REFERENCE)
            report.sources += add_source(space, title, read_text(file), Source.Channel.FILE, origin=origin)[1]
        except (AppError, OSError) as error:
            report.skipped.append({"path": file.path, "reason": str(error)})
    return report


def read_text(file: InputFile) -> str:
    if PurePath(file.path).suffix.lower() not in (".md", ".markdown", ".txt"):
        raise AppError(_("This kind of file cannot be imported."))
    if file.size > limits.FILE_BYTES:
        raise AppError(_("The file is over the limit of 100 MB."))
    with file.open() as stream:
        decoded = charset_normalizer.from_bytes(stream.read(), cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise AppError(_("The file is not text in a known encoding. Save it as UTF-8."))
    return normalize_newlines(str(decoded))
