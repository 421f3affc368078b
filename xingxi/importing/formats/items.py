"""What parsers yield."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from chat.turns import Conversation
from knowledge.models.gaps import Gap
from knowledge.sources.documents import Document
from knowledge.sources.entities import Entity, Link
from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.inputs.files import InputFile, RefusedError


@dataclass(frozen=True)
class Skip:
    """A part of a file that was left out."""

    part: str
    reason: str


ImportItem = Document | Conversation | Entity | Link | Skip


def document(
    file: InputFile,
    body: str,
    title: Any = None,
    sections: list[dict[str, Any]] | None = None,
    gaps: Sequence[Gap] = (),
) -> Document:
    """A file's text as a document, titled by the file's name unless it gives a title of its own."""
    check_length(len(body))
    if not body.strip():
        raise AppError(" ".join([_("The file has no text."), *(gap.reason for gap in gaps)]))
    own = title if isinstance(title, str) and title.strip() else file.name.stem
    shown = limits.shorten(limits.make_storable(own), limits.TITLE) or limits.derive_title(body)
    return Document(file.path, shown, limits.make_storable(body), sections or [], gaps=list(gaps))


def with_skips(read: Document) -> Iterator[ImportItem]:
    """A document, and for the report the parts of its file that it lacks."""
    yield read
    yield from (Skip(gap.place, gap.reason) for gap in read.gaps)


def check_length(length: int) -> None:
    if length > limits.SOURCE:
        raise RefusedError(_("Its text is over the limit of 2,000,000 characters. Split the file."))
