"""Imports files into a space. Each document and each batch commits by itself, so a run can simply be repeated."""

import logging
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _

from chat.turns import Conversation
from knowledge.sources import documents, entities
from knowledge.sources.documents import Document, Outcome
from spaces.lib.errors import AppError
from spaces.models import Imported, Space
from spaces.transactions import erasing_once
from xingxi.importing import formats
from xingxi.importing.conversations.batches import Batches
from xingxi.importing.documents.copies import Copies
from xingxi.importing.documents.given import GivenFiles
from xingxi.importing.documents.missing import missing_under, still_missing
from xingxi.importing.documents.namesakes import Namesakes
from xingxi.importing.documents.renames import Renames
from xingxi.importing.formats.items import ImportItem, Skip
from xingxi.importing.inputs.archives import Unpacking
from xingxi.importing.inputs.chat_exports import ChatExports
from xingxi.importing.inputs.files import DamagedFileError, InputFile, RefusedError
from xingxi.importing.report import Options, Report

logger = logging.getLogger(__name__)

# What reading on in a damaged member of a zip raises.
ZIP_STREAM_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)
# Called often, with the number of files done. It may raise to stop the import.
Progress = Callable[[int, Report], None]


class Import:
    def __init__(
        self, space: Space, options: Options, mirrored: Sequence[Path] = (), roots: Sequence[Path] = ()
    ) -> None:
        """The files come from `roots`. In the `mirrored` folders, it also looks for those gone or renamed."""
        self.space, self.options, self.mirrored, self.report = space, options, mirrored, Report()
        self.batches = Batches(space, options, self.report)
        self.exports = ChatExports()
        self.given = GivenFiles([*roots, *mirrored])
        self.copies = Copies(space, self.given)
        self.namesakes = Namesakes(space, self.given)
        self.has_new_entities = False
        self.renames: Renames | None = None
        self.previewed: set[str] = set()  # digests, since a preview saves nothing by which to know a duplicate

    @erasing_once()
    def run(self, files: Sequence[InputFile], progress: Progress = lambda _done, _report: None) -> Report:
        self.given.add(file.path for file in files)
        if self.mirrored:
            self.renames = Renames(self.space, missing_under(self.space, self.mirrored, self.report))
        for done, file in enumerate(self.exports.arrange(files)):
            for path, item in self.parse_file(file, Unpacking(self.options.encoding)):
                with self.report.skipping_on_error(path):
                    self.take(path, located(item, file))
                progress(done, self.report)
        self.batches.flush()
        if self.renames:
            for document, moved_from in self.renames.release():
                with self.report.skipping_on_error(document.path):
                    self.save(document, moved_from)
                progress(len(files), self.report)
            self.retire(self.renames.unmatched(), partial(progress, len(files)))
        return self.report

    def parse_file(self, file: InputFile, unpacking: Unpacking) -> Iterator[tuple[str, ImportItem]]:
        """Parse a file, and report it if it cannot be read.

        Errors in saving are raised in the caller, so all that is caught here is about the file.
        """
        try:
            if file.name.suffix.lower() == ".zip":
                with unpacking.list_members(file) as members:
                    self.given.add(member.path for member in members)
                    for member in self.exports.arrange(members, is_zip=True):
                        yield from self.parse_file(member, unpacking)
            else:
                file = replace(file, encoding=self.options.encoding, on_guess=partial(self.report.guess, file.path))
                yield from ((file.path, item) for item in formats.parse(file))
        except RefusedError as error:
            self.report.refuse(file.path, error)
        except (AppError, OSError) as error:
            self.report.skip(file.path, getattr(error, "strerror", None) or error)
        except ZIP_STREAM_ERRORS as error:
            self.report.skip(file.path, DamagedFileError(error))
        except RecursionError:
            self.report.skip(file.path, _("The file is nested too deeply to be read."))
        except Exception:
            logger.exception("A parser failed")
            self.report.skip(
                file.path, _("Xingxi failed on this file, through a fault of its own. Its terminal has the details.")
            )

    def take(self, path: str, item: ImportItem) -> None:
        match item:
            case Skip():
                self.report.skip(f"{path} ({item.part})", item.reason)
            case Conversation():
                self.exports.note(item)
                self.batches.add(path, item)
            case Document() if (chat := self.exports.attached_to(path)) is not None or item.is_attachment:
                self.batches.add_attachment(item, chat or "")
            case Document() if self.renames and not documents.known_entry(self.space, item):
                moved_from = self.renames.with_same_text(item)
                if moved_from or not self.renames.hold(item):
                    self.save(item, moved_from)
            case Document():
                self.save(item)
            case entities.Entity():
                is_new = (outcome := self.preview(item.document)) != Outcome.UNCHANGED
                self.has_new_entities |= is_new
                self.report.memories += is_new if self.options.dry_run else entities.save_entity(self.space, item)
                self.count(item.document, outcome)
            case entities.Link():
                self.report.relations += (
                    self.has_new_entities if self.options.dry_run else entities.save_link(self.space, item)
                )

    def save(self, document: Document, moved_from: Imported | None = None) -> None:
        if not moved_from:
            document = self.namesakes.identify(document)
        document = self.copies.keep_apart(document, moved_from or documents.known_entry(self.space, document))
        outcome = self.preview(document)
        if not self.options.dry_run:
            documents.save(self.space, document, moved_from)
        self.count(document, Outcome.MOVED if moved_from else outcome)
        self.report.moving += [{"from": moved_from.file, "to": document.path}] if moved_from else []

    def retire(self, missing: list[Imported], progress: Callable[[Report], None]) -> None:
        for entry in still_missing(missing, self.mirrored):
            if not self.options.dry_run:
                documents.mark_gone(entry)
            self.report.gone += 1
            self.report.retiring.append(entry.file)
            progress(self.report)

    def preview(self, document: Document) -> Outcome:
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
        self.report.replaced += outcome == Outcome.REPLACED
        self.report.replacing += [document.path] if outcome == Outcome.REPLACED else []


def located(item: ImportItem, file: InputFile) -> ImportItem:
    """An item that names the file on this machine that it came from, so that a later sync can look for that.

    Piped text has no file, and takes the title that the owner gave.
    """
    match item:
        case Document() if file.title:
            return replace(item, title=file.title)
        case Document() if file.location:
            return replace(item, file=file.path, stamp=file.stamp if item.path == file.path else "")
        case entities.Entity() if file.location:
            return entities.Entity(replace(item.document, file=file.path))
    return item
