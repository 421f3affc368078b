"""Knows an uploaded file again, though it comes with more or fewer of its folders than before."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath

from rapidfuzz.distance import Indel

from knowledge.models import Source
from knowledge.sources import documents
from knowledge.sources.documents import Document
from spaces.models import Imported, Space
from xingxi.importing.documents.given import GivenFiles
from xingxi.importing.documents.renames import WORD
from xingxi.importing.inputs.files import PIPED

# The share of their words that two texts must have in common, where the name alone leaves a doubt.
SIMILARITY = 0.5
COMPARED_CHARACTERS = 20_000


@dataclass(frozen=True)
class _StoredFile:
    path: str
    file: str  # on this machine, if it was read where it lies


class Namesakes:
    def __init__(self, space: Space, given: GivenFiles) -> None:
        self.space = space
        self.given = given

    def identify(self, document: Document) -> Document:
        """Return the document as a version of the stored file that it is, if their paths differ."""
        if document.path.startswith(PIPED):
            return document
        namesakes = self._by_name.get(PureWindowsPath(document.path).name, [])
        if any(each.path == document.path for each in namesakes):
            return document
        others = [each for each in namesakes if not self.given.has_path(each.path)]
        longer = [each for each in others if _ends_with(each.path, document.path)]
        shorter = [each for each in others if _ends_with(document.path, each.path) and not each.file]
        if not (longer or shorter) or self._is_deleted(document):
            return document
        is_sure = len(longer) == 1 and not longer[0].file
        found = longer[0] if is_sure else self._find_most_alike(document, longer + shorter)
        if not found:
            return document
        self.given.add([found.path])
        if found in longer:
            return replace(document, path=found.path, file=found.file)
        return replace(document, earlier_path=found.path)

    @cached_property
    def _by_name(self) -> dict[str, list[_StoredFile]]:
        entries = self.space.imported.filter(is_gone=False, record__source__channel=Source.Channel.FILE)
        by_name = defaultdict(list)
        for key, file, origin in entries.values_list("key", "file", "record__source__origin"):
            if key == Imported.make_key(origin) and not origin.startswith(PIPED):
                by_name[PureWindowsPath(origin).name].append(_StoredFile(origin, file))
        return by_name

    def _is_deleted(self, document: Document) -> bool:
        entry = documents.find_entry(self.space, document.path)
        return bool(entry and not entry.record_id)

    def _find_most_alike(self, document: Document, candidates: list[_StoredFile]) -> _StoredFile | None:
        scores = {each: self._compare(document, each) for each in candidates}
        best = max(scores.values())
        closest = [each for each, score in scores.items() if score == best]
        # Of several files that all have this very text, any will do, since nothing changes.
        is_clear = len(closest) == 1 or best == 1
        return closest[0] if best >= SIMILARITY and is_clear else None

    def _compare(self, document: Document, stored: _StoredFile) -> float:
        source = documents.current_source(self.space, stored.path)
        if not source:
            return 0
        if source.body == document.body:
            return 1
        old, new = (WORD.findall(body[:COMPARED_CHARACTERS]) for body in (source.body, document.body))
        return min(Indel.normalized_similarity(old, new), 0.99)


def _ends_with(path: str, end: str) -> bool:
    parts, last = PureWindowsPath(path).parts, PureWindowsPath(end).parts
    return len(parts) > len(last) and parts[-len(last) :] == last
