"""Knows an uploaded file again, though it comes with more or fewer of its folders than before."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath

from rapidfuzz.distance import Indel

from knowledge.models import Source
from knowledge.sources import documents
from knowledge.sources.documents import Document
from spaces.models import Imported, Space
from xingxi.importing.documents.given import GivenFiles
from xingxi.importing.documents.renames import list_words
from xingxi.importing.inputs.files import PIPED

# The share of their words that two texts must have in common, where the name alone leaves a doubt.
SIMILARITY = 0.5
COMPARED_CHARACTERS = 20_000
NO_FOLDERS = (PIPED, "http://", "https://")


Parts = tuple[str, ...]


@dataclass(frozen=True)
class _StoredFile:
    path: str
    file: str  # on this machine, if it was read where it lies


class _PathIndex:
    """Finds stored files by the ends of their paths, since thousands may have one name, such as index.md."""

    def __init__(self, files: Iterable[_StoredFile]) -> None:
        self.paths: set[str] = set()
        self.by_parts: dict[Parts, list[_StoredFile]] = defaultdict(list)
        self.by_ending: dict[Parts, list[_StoredFile]] = defaultdict(list)
        for file in files:
            parts = PureWindowsPath(file.path).parts
            self.paths.add(file.path)
            self.by_parts[parts].append(file)
            for ending in _list_endings(parts):
                self.by_ending[ending].append(file)

    def find_longer(self, path: str) -> list[_StoredFile]:
        """Return the files whose paths end with this one."""
        return self.by_ending.get(PureWindowsPath(path).parts, [])

    def find_shorter(self, path: str) -> list[_StoredFile]:
        """Return the uploads with whose paths this one ends."""
        endings = _list_endings(PureWindowsPath(path).parts)
        return [each for ending in endings for each in self.by_parts.get(ending, []) if not each.file]


class Namesakes:
    def __init__(self, space: Space, given: GivenFiles) -> None:
        self.space = space
        self.given = given

    def has_candidates(self, document: Document) -> bool:
        """Whether a stored file's path is this document's with more or fewer folders."""
        index = self._index
        return bool(index.paths and (index.find_longer(document.path) or index.find_shorter(document.path)))

    def identify(self, document: Document) -> Document:
        """Return the document as a version of the stored file that it is, if their paths differ."""
        if document.path.startswith(NO_FOLDERS) or document.path in self._index.paths:
            return document
        longer = self._without_given(self._index.find_longer(document.path))
        shorter = self._without_given(self._index.find_shorter(document.path))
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
    def _index(self) -> _PathIndex:
        entries = self.space.imported.filter(is_gone=False, record__source__channel=Source.Channel.FILE)
        return _PathIndex(
            _StoredFile(origin, file)
            for key, file, origin in entries.values_list("key", "file", "record__source__origin")
            if key == Imported.make_key(origin) and not origin.startswith(NO_FOLDERS)
        )

    def _without_given(self, files: list[_StoredFile]) -> list[_StoredFile]:
        return [each for each in files if not self.given.has_path(each.path)]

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
        source = documents.find_current_source(self.space, stored.path)
        if not source:
            return 0
        if source.body == document.body:
            return 1
        old, new = (list_words(body[:COMPARED_CHARACTERS]) for body in (source.body, document.body))
        return min(Indel.normalized_similarity(old, new), 0.99)


def _list_endings(parts: Parts) -> list[Parts]:
    return [parts[start:] for start in range(1, len(parts))]
