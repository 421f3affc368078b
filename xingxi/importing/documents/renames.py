"""Pairs the files that are new in a folder with those that have left it."""

import hashlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from django.db.models import Q, QuerySet
from rapidfuzz import process
from rapidfuzz.distance import Indel

from knowledge import sources
from knowledge.sources import documents
from knowledge.sources.documents import Document
from spaces.db.lists import any_of
from spaces.lib.private_text import TAG
from spaces.models import Imported, Space
from xingxi.importing.documents.missing import get_path_prefix

# The share of their words, in order, that a note and its edited self must have in common.
SIMILARITY = 0.85
# Comparing takes quadratic time, so each side may have this many characters. A note counts for at least the second.
COMPARED = 500_000
SMALLEST = 1_000
COPIES_CHECKED = 20
NEIGHBOURS_CHECKED = 200
WORD = re.compile(r"[A-Za-z0-9]+|\S")
BODY = "record__current__body"
LENGTH = "record__source__length"


class Renames:
    """The pairing of one import. A missing file is paired at most once."""

    def __init__(self, space: Space, missing: list[Imported]) -> None:
        self.space = space
        self.entries = space.imported.exclude(file="").filter(record__isnull=False)
        self.missing = {entry.pk: entry for entry in missing}
        self.paired: set[int] = set()
        self.held: list[Document] = []
        self.room = COMPARED
        self.by_text: dict[bytes, list[int]] | None = None

    def has_same_text(self, document: Document) -> bool:
        """Whether an absent file had this document's very text, under any title."""
        return bool(self.absent_by_text().get(_hash_text(document.body)))

    def pair_by_text(self, document: Document) -> Imported | None:
        """Pair a document with the absent file that had its very text: for preference, under the same title."""
        copies = sources.find_copies(self.space, document.digest).values_list("pk", flat=True)
        same = documents.list_entries(copies).exclude(file="").order_by("pk")
        unpaired = [entry for entry in same if entry.pk not in self.paired]
        entry = next(filter(self.is_free, unpaired[:COPIES_CHECKED]), None)
        keys = [] if entry else self.absent_by_text().get(_hash_text(document.body), [])
        while keys and not entry:
            entry = next(filter(self.is_free, self.entries.filter(pk=keys.pop())), None)
        return self.pair(entry) if entry else None

    def is_free(self, entry: Imported) -> bool:
        """Whether a file is absent and unpaired. It may lie outside the folder, which may itself be what has moved."""
        return entry.pk in self.missing or (entry.pk not in self.paired and not os.path.lexists(entry.file))

    def absent_by_text(self) -> dict[bytes, list[int]]:
        """The missing files, and those retired before: a file that is cut and pasted can miss a sync between."""
        if self.by_text is None:
            self.by_text = defaultdict(list)
            retired = Q(is_gone=True, record__is_live=False, record__replaced_by=None)
            absent = self.entries.filter(Q(pk__in=any_of(self.missing)) | retired).order_by("-is_gone")
            for key, body in absent.values_list("pk", BODY).iterator(100):
                self.by_text[_hash_text(body)].append(key)
        return self.by_text

    def pair(self, entry: Imported) -> Imported:
        self.paired.add(entry.pk)
        self.missing.pop(entry.pk, None)
        return entry

    def hold(self, document: Document) -> bool:
        """Keep a new document until all are known, if it may be an edit of a missing file. Say whether it is kept."""
        self.room -= _estimate_cost(len(document.body))
        if is_held := bool(self.missing) and self.room >= 0:
            self.held.append(document)
        return is_held

    def release(self) -> list[tuple[Document, Imported | None]]:
        """The held documents, each with the missing file that it is an edit of, if neither is like any other."""
        missing = self.entries.filter(pk__in=any_of(self.missing))
        if (
            not self.held
            or self.room < 0
            or sum(map(_estimate_cost, missing.values_list(LENGTH, flat=True))) > COMPARED
        ):
            return [(document, None) for document in self.held]
        old = _words_by_key(missing.values_list("pk", BODY))
        likes = [_alike(list_words(document.body), old) for document in self.held]
        suitors = Counter(key for keys in likes for key in keys)
        released: list[tuple[Document, Imported | None]] = []
        for document, keys in zip(self.held, likes, strict=True):
            is_sure = len(keys) == 1 and suitors[keys[0]] == 1 and not self.is_boilerplate(keys[0], old[keys[0]])
            released.append((document, self.pair(self.missing[keys[0]]) if is_sure else None))
        return released

    def is_boilerplate(self, key: int, words: list[str]) -> bool:
        """Whether a missing note is as like one that stays beside it, as are daily notes from one template."""
        return bool(_alike(words, _words_by_key(self.find_neighbours(self.missing[key]).values_list("pk", BODY))))

    def find_neighbours(self, entry: Imported) -> QuerySet[Imported]:
        """The latest notes of about the same length, in or under a file's folder."""
        length = self.entries.values_list(LENGTH, flat=True).filter(pk=entry.pk).first() or 0
        near = self.entries.filter(
            file__startswith=get_path_prefix(Path(entry.file).parent),
            is_gone=False,
            record__source__length__range=(length * 2 // 3, length * 3 // 2),
        )
        count = min(NEIGHBOURS_CHECKED, COMPARED // _estimate_cost(length))
        return near.exclude(record=entry.record_id).order_by("-pk")[:count]

    def unmatched(self) -> list[Imported]:
        return list(self.missing.values())


def list_words(text: str) -> list[str]:
    """Private tags do not count, since those that a file gains must come to hold for its earlier text."""
    return WORD.findall(TAG.sub("", text))


def _hash_text(text: str) -> bytes:
    return hashlib.sha256(TAG.sub("", text).encode()).digest()


def _estimate_cost(length: int) -> int:
    return max(length, SMALLEST)


def _words_by_key(texts: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    return {key: list_words(text) for key, text in texts}


def _alike(words: list[str], others: dict[int, list[str]]) -> list[int]:
    found = process.extract_iter(words, others, scorer=Indel.normalized_similarity, score_cutoff=SIMILARITY)
    return [key for _words, _score, key in found]
