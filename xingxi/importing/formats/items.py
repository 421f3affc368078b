"""What parsers yield."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from chat.turns import Conversation
from knowledge.models.gaps import Gap, GapKind
from knowledge.sources.documents import Document
from knowledge.sources.entities import Entity, Link
from spaces.lib import limits
from spaces.lib.credentials.echoes import mask_echoes
from spaces.lib.credentials.repeats import may_repeat
from spaces.lib.errors import AppError
from xingxi.importing.formats import dates, ocr
from xingxi.importing.inputs.files import InputFile, RefusedError

NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?\Z")


@dataclass(frozen=True)
class Skip:
    """A part of a file that was left out."""

    part: str
    reason: str


# A file is one that another holds, as a mail does its attachments.
ImportItem = Document | Conversation | Entity | Link | Skip | InputFile


class Piece(NamedTuple):
    """A page, a slide, a chapter or some rows."""

    text: str
    page: int = 0
    gaps: Collection[GapKind] = ()


def document(
    file: InputFile,
    body: str,
    title: Any = None,
    sections: list[dict[str, Any]] | None = None,
    gaps: Sequence[Gap] = (),
    at: datetime | None = None,
) -> Document:
    """A file's text as a document. What it lacks of a title and a date of its own, it takes from the file."""
    check_length(len(body))
    if not body.strip():
        raise AppError(" ".join([_("The file has no text."), *map(_explain, gaps)]))
    name = NOTION_ID.sub("", file.name.stem).removesuffix(".excalidraw")
    own = file.title or (title if isinstance(title, str) and title.strip() else name)
    own = mask_echoes(own, of=body) if may_repeat(own[: limits.TITLE], body) else own
    shown = limits.shorten(limits.make_storable(own), limits.TITLE) or limits.derive_title(body)
    at = at or dates.find_date(name) or file.modified
    return Document(file.path, shown, limits.make_storable(body), sections or [], gaps=list(gaps), at=at)


def with_skips(read: Document) -> Iterator[ImportItem]:
    """A document, and for the report the parts of its file that it lacks."""
    yield read
    yield from (Skip(gap.place, _explain(gap)) for gap in read.gaps if not gap.is_remark)


def join_pieces(file: InputFile, pieces: Iterable[Piece], title: Any = None) -> Iterator[ImportItem]:
    """Yield a file's pieces as one document, or as several parts if they are too long for one."""
    held: list[Piece] = []
    length = 0
    number = 1
    for piece in pieces:
        if length and length + len(piece.text) > limits.SOURCE:
            yield from with_skips(replace(_build_part(file, held, title, number), has_next_part=True))
            held = []
            length = 0
            number += 1
        if number > limits.PARTS_OF_A_FILE:
            raise RefusedError(_("Only its first 100,000,000 characters, the limit, were imported. Split the file."))
        held.append(piece)
        length += len(piece.text) + 2
    yield from with_skips(_build_part(file, held, title, number))


def make_part_path(path: str, number: int) -> str:
    return f"{path}#{number}" if number > 1 else path


def _build_part(file: InputFile, pieces: list[Piece], title: Any, number: int) -> Document:
    sections: list[dict[str, Any]] = []
    pages: dict[GapKind, list[str]] = defaultdict(list)
    for piece in pieces:
        start = sections[-1]["end"] if sections else 0
        if piece.text:
            sections.append({"start": start, "end": start + len(piece.text) + 2, "page": piece.page or None})
        for kind in piece.gaps:
            pages[kind] += [str(piece.page)] if piece.page else []
    body = "".join(f"{piece.text}\n\n" for piece in pieces if piece.text)
    gaps = [Gap(kind, limits.shorten(", ".join(numbers), 80)) for kind, numbers in pages.items()]
    whole = document(file, body, title, sections, gaps)
    own_title = f"{limits.shorten(whole.title, limits.TITLE - 5)} ({number})" if number > 1 else whole.title
    return replace(whole, path=make_part_path(file.path, number), title=own_title, part=number)


def _explain(gap: Gap) -> str:
    return ocr.explain_absence() if gap.kind == GapKind.SCAN else gap.reason


def check_length(length: int) -> None:
    if length > limits.SOURCE:
        raise RefusedError(_("Its text is over the limit of 2,000,000 characters. Split the file."))
