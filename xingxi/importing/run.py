"""Imports files into a space. Each batch commits by itself, so a run can simply be repeated."""

import logging
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from django.utils.translation import gettext as _

from chat.turns import Conversation
from knowledge.sources import documents, entities
from knowledge.sources.documents import Document, Outcome
from spaces.lib.errors import AppError
from spaces.models import Imported, Space
from spaces.transactions import erasing_once
from xingxi.importing import formats
from xingxi.importing.conversations.batches import ConversationBatches
from xingxi.importing.documents.batches import DocumentBatches
from xingxi.importing.documents.dropped import HeldFiles
from xingxi.importing.documents.given import GivenFiles
from xingxi.importing.documents.missing import find_missing, find_still_missing
from xingxi.importing.documents.renames import Renames
from xingxi.importing.documents.stamps import drop_unchanged
from xingxi.importing.documents.stored_mails import StoredMails
from xingxi.importing.formats.items import ImportItem, Skip, make_part_path
from xingxi.importing.inputs.archives import Unpacking
from xingxi.importing.inputs.chat_exports import ChatExports
from xingxi.importing.inputs.files import DamagedFileError, InputFile, RefusedError, walk_files
from xingxi.importing.inputs.mailboxes import MailIndex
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
        self.space = space
        self.options = options
        self.mirrored = mirrored
        self.report = Report()
        self.conversations = ConversationBatches(space, options, self.report)
        self.exports = ChatExports()
        self.given = GivenFiles([*roots, *mirrored])
        self.held_files = HeldFiles()
        self.stored_mails = StoredMails(space)
        self.has_new_entities = False
        self.files_done = 0

    @erasing_once()
    def run(self, files: Sequence[InputFile], progress: Progress = lambda _done, _report: None) -> Report:
        def on_progress() -> None:
            progress(self.files_done, self.report)

        self.given.add(file.path for file in files)
        renames = Renames(self.space, find_missing(self.space, self.mirrored, self.report)) if self.mirrored else None
        batches = DocumentBatches(self.space, self.options, self.report, self.given, renames, on_progress)
        # A sync is run again and again, so it trusts the stamps. A plain import reads every file afresh.
        is_routine = self.mirrored and self.options == Options(dry_run=self.options.dry_run)
        changed = drop_unchanged(self.space, files) if is_routine else files
        self.report.unchanged += len(files) - len(changed)
        on_progress()
        # A watch brings only the files that have changed, so the mails beside them are looked for too.
        mails = MailIndex(walk_files(self.given.roots) if self.given.roots else files, self.stored_mails)
        for done, file in enumerate(self.exports.arrange(changed), len(files) - len(changed)):
            self.files_done = done
            for path, item in self._parse_file(file, Unpacking(self.options.encoding), mails):
                self._note_held_file(file, item)
                self._route(path, _with_location(item, file), batches)
                on_progress()
        self.files_done = len(files)
        batches.finish()
        self.conversations.flush()
        if not self.options.dry_run:
            self.stored_mails.protect_earlier()
        if renames:
            for entry in find_still_missing(renames.unmatched(), self.mirrored):
                self._retire(entry, entry.file)
                on_progress()
            for entry, origin in self.held_files.find_dropped(self.space, self.report):
                self._retire(entry, origin)
                on_progress()
        return self.report

    def _parse_file(self, file: InputFile, unpacking: Unpacking, mails: MailIndex) -> Iterator[tuple[str, ImportItem]]:
        """Parse a file, and report it if it cannot be read.

        Errors in saving are raised in the caller, so all that is caught here is about the file.
        """
        try:
            if file.suffix == ".zip":
                with unpacking.list_members(file) as members:
                    self.given.add(member.path for member in members)
                    mails = MailIndex(members, self.stored_mails)
                    attached = (replace(member, is_attached=True, secrets=file.secrets) for member in members)
                    for member in attached if file.is_attached else self.exports.arrange(members, is_zip=True):
                        yield from self._parse_file(member, unpacking, mails)
                return
            on_guess = partial(self.report.guess, file.path)
            file = replace(file, encoding=self.options.encoding, on_guess=on_guess, mail_index=mails)
            for item in formats.parse(file):
                if isinstance(item, InputFile):
                    yield from self._parse_file(item, unpacking, mails)
                else:
                    yield file.path, file.secrets.protect(item) if isinstance(item, Document) else item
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

    def _note_held_file(self, file: InputFile, item: ImportItem) -> None:
        document = item.document if isinstance(item, entities.Entity) else item
        if isinstance(document, Document) and file.location and any(map(file.location.is_relative_to, self.mirrored)):
            self.held_files.add(file.path, document.path)

    def _route(self, path: str, item: ImportItem, batches: DocumentBatches) -> None:
        """Hand an item to whatever saves its kind."""
        if isinstance(item, Skip):
            self.report.skip(f"{path} ({item.part})", item.reason)
        elif isinstance(item, Document) and not item.is_attachment and self.exports.attached_to(path) is None:
            self.stored_mails.note(item)
            batches.add(item)
            if item.part and not item.has_next_part:
                self._retire_parts_after(path, item.part)
        else:
            batches.flush()  # An attachment or an entity may have the text of a note that came before it.
            with self.report.skipping_on_error(path):
                self._save_other(path, item, batches)

    def _save_other(self, path: str, item: ImportItem, batches: DocumentBatches) -> None:
        match item:
            case Conversation():
                self.exports.note(item)
                self.conversations.add(path, item)
            case Document():
                self.conversations.add_attachment(item, self.exports.attached_to(path) or "")
            case entities.Entity():
                outcome = batches.preview(item.document)
                is_new = outcome != Outcome.UNCHANGED
                self.has_new_entities |= is_new
                self.report.memories += is_new if self.options.dry_run else entities.save_entity(self.space, item)
                batches.count(item.document, outcome)
            case entities.Link() if self.options.dry_run:
                self.report.relations += self.has_new_entities
            case entities.Link():
                self.report.relations += entities.save_link(self.space, item)

    def _retire_parts_after(self, path: str, last: int) -> None:
        """Take out of search the further parts that a file had when it was longer."""
        for number in count(last + 1):
            entry = documents.find_entry(self.space, make_part_path(path, number))
            if not entry or self.options.dry_run:
                return
            documents.mark_gone(entry)

    def _retire(self, entry: Imported, path: str) -> None:
        if not self.options.dry_run:
            documents.mark_gone(entry)
        if path not in self.report.retiring[-1:]:  # They come by file, and a file may have many sources.
            self.report.gone += 1
            self.report.retiring.append(path)


def _with_location(item: ImportItem, file: InputFile) -> ImportItem:
    """Return the item with the file on this machine that it came from, so that a later sync can look for that."""
    match item:
        case Document() if file.location:
            is_whole = item.path == file.path and not item.has_next_part
            return replace(item, file=file.path, stamp=file.stamp if is_whole else "")
        case entities.Entity() if file.location:
            return entities.Entity(replace(item.document, file=file.path))
    return item
