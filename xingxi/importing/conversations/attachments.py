"""Imports what was attached to conversations, once those are stored, and adds it to the report."""

from django.utils.translation import gettext as _

from knowledge.sources import attachments, documents
from knowledge.sources.documents import Document, Outcome
from spaces.lib import credentials
from spaces.lib.errors import AppError
from spaces.models import Imported, Space, Thread
from xingxi.importing.formats.items import check_length
from xingxi.importing.report import Options, Report


class Attachments:
    def __init__(self, space: Space, options: Options, report: Report) -> None:
        self.space = space
        self.options = options
        self.report = report
        self.previewed: set[str] = set()  # digests, since a preview saves nothing by which to know a duplicate

    def add(self, document: Document, identity: str = "") -> None:
        """Import an attachment. `identity` is that of its conversation, if the export tells."""
        check_length(len(document.body))
        old = attachments.stored_as(self.space, document)
        thread = self.find_thread(identity, is_stored=bool(old))
        # Keeping credentials is for what is new. It does not put back any that were removed.
        is_masking = self.options.mask_credentials or bool(old and credentials.MASK in old.body)
        document = attachments.masked(document) if is_masking else document
        outcome = documents.preview(self.space, document, restore_deleted=self.options.restore_deleted)
        earlier = attachments.compare_stored(old, document, is_masking=is_masking)
        is_new = outcome != Outcome.UNCHANGED and document.digest not in self.previewed
        if self.options.dry_run:
            self.previewed.add(document.digest)
        else:
            attachments.save(self.space, document, earlier, thread)
        is_mended = earlier.is_mislabelled or bool(earlier.texts)
        self.report.sources += is_new
        self.report.attachments += is_new
        self.report.replaced += is_new and bool(old)
        self.report.masked += is_new * document.body.count(credentials.MASK)
        self.report.mended += is_mended
        self.report.unchanged += not (is_new or is_mended)
        for record in earlier.held:
            reason = _("Its unmasked text is out of search, but is not erased, since something cites or covers it.")
            self.report.skip(f"{document.path} ({record.uuid})", reason)

    def find_thread(self, identity: str, *, is_stored: bool) -> Thread | None:
        """An attachment's conversation. One that the owner has deleted or hidden brings in nothing more."""
        entries = self.space.imported.filter(key=Imported.make_key(identity)).select_related("thread")
        if not (entry := entries.first()):
            return None
        if not is_stored and not entry.thread and not self.options.restore_deleted:
            raise AppError(_("It is attached to a conversation that you deleted."))
        if not is_stored and entry.thread and not entry.thread.recall_enabled:
            raise AppError(_("It is attached to a conversation whose recall is off."))
        return entry.thread
