"""Saves an import's documents: new and unchanged files a batch at a time, and the others one by one."""

from collections.abc import Callable
from functools import cached_property

from django.db import IntegrityError

from knowledge.sources import document_batches, documents
from knowledge.sources.document_batches import NewDocument, State
from knowledge.sources.documents import Document, Outcome
from knowledge.sources.services import hash_source
from spaces.accounts import roles
from spaces.lib.batches import ROW, BatchMeter
from spaces.lib.errors import ForbiddenError
from spaces.models import Imported, Role, Space
from xingxi.importing.documents.copies import Copies
from xingxi.importing.documents.given import GivenFiles
from xingxi.importing.documents.namesakes import Namesakes
from xingxi.importing.documents.renames import Renames
from xingxi.importing.report import Options, Report


class DocumentBatches:
    def __init__(
        self,
        space: Space,
        options: Options,
        report: Report,
        given: GivenFiles,
        renames: Renames | None,
        on_progress: Callable[[], None],
    ) -> None:
        self.space = space
        self.options = options
        self.report = report
        self.renames = renames
        self.on_progress = on_progress
        self.copies = Copies(space, given)
        self.namesakes = Namesakes(space, given)
        self.waiting: list[Document] = []
        self.meter = BatchMeter()
        self.previewed: set[str] = set()  # digests, since a preview saves nothing by which to know a duplicate

    def add(self, document: Document) -> None:
        self.waiting.append(document)
        self.meter.add(len(document.body) + ROW)
        if self.meter.is_full:
            self.flush()

    def flush(self) -> None:
        if not self.waiting:
            return
        batch = self.waiting
        self.waiting = []
        self.meter.start_next()
        by_state = self._group_by_state(batch)
        if by_state[State.TOUCHED] and not self.options.dry_run:
            document_batches.save_stamps(self.space, by_state[State.TOUCHED])
        self.report.unchanged += len(by_state[State.UNCHANGED]) + len(by_state[State.TOUCHED])
        self._save_new([each for each in by_state[State.NEW] if not (self.renames and self.renames.hold(each))])
        self._save_each(by_state[State.OTHER])

    def finish(self) -> None:
        """Save what is still waiting, and then the documents that were held in case they were renamed files."""
        self.flush()
        held = self.renames.release() if self.renames else []
        self.renames = None
        for document, moved_from in held:
            if moved_from:
                with self.report.skipping_on_error(document.path):
                    self._save(document, moved_from)
            else:
                self.add(document)
            self.on_progress()
        self.flush()

    def preview(self, document: Document) -> Outcome:
        """Return what saving a document would do."""
        outcome = documents.preview(self.space, document, restore_deleted=self.options.restore_deleted)
        if self.options.dry_run and outcome != Outcome.UNCHANGED:
            if document.digest in self.previewed:
                return Outcome.UNCHANGED
            self.previewed.add(document.digest)
        return outcome

    def count(self, document: Document, outcome: Outcome) -> None:
        """Add a document to the report. This follows its saving, so that the report of a stopped import is true."""
        self.report.unchanged += outcome == Outcome.UNCHANGED
        self.report.sources += outcome in (Outcome.ADDED, Outcome.REPLACED)
        self.report.moved += outcome == Outcome.MOVED
        self.report.returned += outcome == Outcome.RETURNED
        if outcome == Outcome.REPLACED:
            self.report.replaced += 1
            self.report.replacing.append(document.path)

    def _group_by_state(self, batch: list[Document]) -> dict[State, list[Document]]:
        groups: dict[State, list[Document]] = {state: [] for state in State}
        if not roles.may(self.space, Role.CONTRIBUTOR):
            return groups | {State.OTHER: batch}  # The report tells of each refusal.
        for document, state in zip(batch, document_batches.classify(self.space, batch), strict=True):
            is_in_doubt = state == State.NEW and self._may_be_known(document)
            groups[State.OTHER if is_in_doubt else state].append(document)
        return groups

    def _may_be_known(self, document: Document) -> bool:
        """Whether a document with a new path and digest may yet be a file that is stored, or was previewed."""
        return (
            document.digest in self.previewed
            or self._has_deleted_text(document)
            or self.namesakes.has_candidates(document)
            or bool(self.renames and self.renames.has_same_text(document))
        )

    def _has_deleted_text(self, document: Document) -> bool:
        return bool(self._deleted_texts) and hash_source("", document.body) in self._deleted_texts

    @cached_property
    def _deleted_texts(self) -> set[str]:
        """The hashes of the files whose sources were deleted, unless the owner has asked for those."""
        deleted = self.space.imported.filter(record=None).exclude(stamp="")
        return set() if self.options.restore_deleted else set(deleted.values_list("stamp", flat=True))

    def _save_new(self, batch: list[Document]) -> None:
        drafts = []
        for document in batch:
            with self.report.skipping_on_error(document.path):
                drafts.append(NewDocument(document, *documents.draft(self.space, document)))
        new = [each.document for each in drafts]
        if self.options.dry_run:
            self.previewed.update(document.digest for document in new)
        elif drafts:
            try:
                document_batches.save_new(self.space, drafts)
            except (IntegrityError, ForbiddenError):  # Another process got in first, or the person's role has changed.
                self._save_each(new)
                return
        for document in new:
            self.copies.claim(document.digest, document.path)
        self.report.sources += len(new)

    def _save_each(self, batch: list[Document]) -> None:
        for document in batch:
            with self.report.skipping_on_error(document.path):
                self._save_or_hold(document)
            self.on_progress()

    def _save_or_hold(self, document: Document) -> None:
        if not self.renames or documents.find_known_entry(self.space, document):
            self._save(document)
        elif moved_from := self.renames.pair_by_text(document):
            self._save(document, moved_from)
        elif not self.renames.hold(document):
            self._save(document)

    def _save(self, document: Document, moved_from: Imported | None = None) -> None:
        if not moved_from:
            document = self.namesakes.identify(document)
        entry = moved_from or documents.find_known_entry(self.space, document)
        if not entry and self._has_deleted_text(document):
            raise documents.DeletedError
        document = self.copies.keep_apart(document, entry)
        outcome = self.preview(document)
        if not self.options.dry_run:
            documents.save(self.space, document, moved_from)
        self.count(document, Outcome.MOVED if moved_from else outcome)
        if moved_from:
            self.report.moving.append({"from": moved_from.file, "to": document.path})
