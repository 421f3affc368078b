"""Keeps apart the files of one folder that have the same title and text, so that each has its own source."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from knowledge import sources
from knowledge.sources import documents
from knowledge.sources.documents import Document
from spaces.models import Imported, Space
from xingxi.importing.documents.given import GivenFiles


@dataclass(frozen=True)
class _Copy:
    pk: int
    digest: str
    origin: str
    latest: int  # the key of its file's present source


class Copies:
    """The copies that one import meets. The same text from another folder is still the same source."""

    def __init__(self, space: Space, given: GivenFiles) -> None:
        self.space = space
        self.given = given
        self.taken: dict[str, str] = {}  # the path that got each digest, since a preview saves nothing

    def keep_apart(self, document: Document, entry: Imported | None) -> Document:
        """Return the document with a digest that no other file of its folder has. `entry` is its own."""
        digest = self._choose_digest(document, entry)
        self.claim(digest, document.path)
        return document if digest == document.digest else replace(document, copy_digest=digest)

    def claim(self, digest: str, path: str) -> None:
        self.taken[digest] = path

    def _choose_digest(self, document: Document, entry: Imported | None) -> str:
        own = entry.record_id if entry else None
        copies = self._find_copies(document)
        for copy in copies:
            if copy.pk == own and copy.origin == document.path:
                return copy.digest
        copies.sort(key=lambda copy: copy.latest != own)  # A file goes back to its own earlier text.
        held = self._find_held(copies, document, entry)
        for digest in [*(copy.digest for copy in copies), document.digest]:
            if digest not in held and self.taken.get(digest, document.path) == document.path:
                return digest
        return sources.make_copy_digest(document.digest, document.path)

    def _find_copies(self, document: Document) -> list[_Copy]:
        copies = sources.find_copies(self.space, document.digest).filter(private_to=None).order_by("pk")
        rows = copies.values_list("pk", "digest", "origin", "record__replaced_by")
        return [_Copy(pk, digest, origin, successor or pk) for pk, digest, origin, successor in rows]

    def _find_held(self, copies: list[_Copy], document: Document, own: Imported | None) -> set[str]:
        """Return the digests of the copies that belong to another file of the document's folder."""
        if not copies:
            return set()
        entries = documents.list_entries(copy.latest for copy in copies).filter(is_gone=False)
        held = {entry.record_id for entry in entries if entry != own and self._is_beside(entry, document)}
        return {copy.digest for copy in copies if copy.latest in held}

    def _is_beside(self, entry: Imported, document: Document) -> bool:
        if self.given.has_key(entry.key):
            return True
        # A watch or a sync is given only the files that have changed.
        roots = [root for root in self.given.roots if Path(document.file).is_relative_to(root)]
        is_whole_file = entry.key == Imported.make_key(entry.file)
        return is_whole_file and any(map(Path(entry.file).is_relative_to, roots)) and os.path.lexists(entry.file)
