"""Files dropped on the workshop. They wait for a preview, and are removed after the import."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO
from uuid import UUID

from django.utils.translation import gettext as _

from spaces import jobs
from spaces.db import staging
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.models import Job, Space
from spaces.transactions import write_transaction
from xingxi.importing import history
from xingxi.importing.inputs.files import InputFile, is_hidden, on_disk, to_time
from xingxi.importing.report import Options, Report

KEEP_SECONDS = 6 * 3600
PROGRESS_SECONDS = 0.5


def _name_batch(space: Space, batch: UUID | str) -> str:
    return f"{space.uuid}-{batch}"


def stage(
    space: Space, batch: UUID, files: Iterable[tuple[str, IO[bytes]]], times: Mapping[str, str] | None = None
) -> None:
    """Store uploaded files until their import, each labelled with its path and its time in milliseconds.

    What the user chose may be hidden itself, as `~/.claude` is.
    """
    for path, stream in files:
        if not is_hidden(PurePosixPath(validation.check_text(path, _("The name"), limits.QUERY)).parts[1:]):
            staging.put(_name_batch(space, batch), json.dumps([path, (times or {}).get(path, "")[:20]]), stream)


def discard(space: Space, batch: UUID | str) -> None:
    staging.discard(_name_batch(space, batch))


def discard_abandoned() -> None:
    staging.discard_older(KEEP_SECONDS)


def staged(space: Space, batch: UUID | str) -> list[str]:
    """The paths that the stored files were sent with."""
    return [json.loads(label)[0] for label in staging.paths(_name_batch(space, batch))]


def find_import(space: Space, batch: UUID | str) -> Job | None:
    """Return the import that has taken a batch's files."""
    return history.list_past_imports(space).filter(options__batch=str(batch)).order_by("pk").last()


def start(space: Space, batch: UUID, options: Options) -> Job:
    discard_abandoned()
    if not (paths := staged(space, batch)):
        if done := find_import(space, batch):  # From a preview that was still open in another tab.
            return done
        raise AppError(_("Choose at least one file."))
    stored = {"batch": str(batch), **history.job_options((path.partition("/")[0] for path in paths), options)}
    return jobs.create(space, Job.Kind.IMPORT, total=len(paths), options=stored)


def cancel(job: Job) -> None:
    """Cancel an import, and discard its files.

    Files that a runner is reading are left to it, or it would report them as unreadable.
    """
    jobs.cancel(job)
    if batch := job.options.get("batch"):
        users = history.list_imports(job.space).filter(options__batch=batch)
        if not any(map(history.is_running, users)):
            discard(job.space, batch)


def run(attempt: jobs.Run) -> None:
    from xingxi.importing.run import Import  # The parsers are slow to import.

    space = attempt.job.space
    batch = attempt.job.options["batch"]
    options = Options(**attempt.job.options["import"])
    saved_at = time.monotonic()

    def progress(done: int, report: Report) -> None:
        nonlocal saved_at
        if time.monotonic() - saved_at > PROGRESS_SECONDS:
            attempt.save(done=done, result=history.store_report(report, is_final=False))
            saved_at = time.monotonic()

    importer = Import(space, options)
    is_awaiting_import = False
    try:
        with staging.on_disk(_name_batch(space, batch)) as uploaded:
            files = [_build_file(stored, *json.loads(label)) for label, stored in uploaded.items()]
            importer.run(sorted(files, key=lambda file: file.path), progress)
        attempt.save()
        is_awaiting_import = options.dry_run
    finally:
        if not is_awaiting_import:
            discard(space, batch)
        # Also when the job is no longer running: what was added stays, and must be told.
        with write_transaction(None):
            Job.objects.filter(pk=attempt.job.pk).update(result=history.store_report(importer.report, is_final=True))


def _build_file(stored: Path, path: str, milliseconds: str) -> InputFile:
    modified = to_time(int(milliseconds) / 1000) if milliseconds.isdecimal() else None
    return replace(on_disk(stored, path), is_named="/" not in path, modified=modified)
