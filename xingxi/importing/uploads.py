"""Files dropped on the workshop. They wait in the data folder for a preview, and are removed after the import."""

import shutil
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import IO
from uuid import UUID

from django.utils.translation import gettext as _

from spaces import jobs
from spaces.models import Imported, Job, Space
from xingxi.importing.files import is_hidden, on_disk
from xingxi.importing.report import Options, Report
from xingxi.lib import limits
from xingxi.lib.errors import AppError
from xingxi.lib.folder import data_folder

KEEP_SECONDS = 6 * 3600
PROGRESS_SECONDS = 0.5
SKIPS_SHOWN = 500


def folder_of(space: Space, batch: UUID | str) -> Path:
    return data_folder().path / "uploads" / f"{space.uuid}-{batch}"


def stage(space: Space, batch: UUID, files: Iterable[tuple[str, IO[bytes]]]) -> None:
    """A file's path is the sender's text, so it is kept beside the file and never used as a name."""
    folder = folder_of(space, batch)
    folder.mkdir(parents=True, exist_ok=True)
    for path, stream in files:
        if not is_hidden(PurePosixPath(limits.check_text(path, _("The name"), limits.QUERY)).parts):
            stored = folder / Imported.key_for(path)
            with stored.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            stored.with_suffix(".path").write_text(path, "utf-8")


def discard(space: Space, batch: UUID | str) -> None:
    shutil.rmtree(folder_of(space, batch), ignore_errors=True)


def discard_all(space: Space) -> None:
    for folder in folder_of(space, "").parent.glob(f"{space.uuid}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def discard_abandoned() -> None:
    for folder in (data_folder().path / "uploads").glob("*"):
        if time.time() - folder.stat().st_mtime > KEEP_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def start(space: Space, batch: UUID, options: Options) -> Job:
    discard_abandoned()
    if not (total := len(list(folder_of(space, batch).glob("*.path")))):
        raise AppError(_("Choose at least one file."))
    return jobs.create(space, Job.Kind.IMPORT, total=total, options={"batch": str(batch), "import": asdict(options)})


def run(attempt: jobs.Run) -> None:
    from xingxi.importing.run import Import  # The parsers are slow to import.

    space, batch, options = attempt.job.space, attempt.job.options["batch"], Options(**attempt.job.options["import"])
    files = [
        on_disk(label.with_suffix(""), label.read_text("utf-8")) for label in folder_of(space, batch).glob("*.path")
    ]
    saved_at = time.monotonic()

    def progress(done: int, report: Report) -> None:
        nonlocal saved_at
        if time.monotonic() - saved_at > PROGRESS_SECONDS:
            attempt.save(done=done, result=result_of(report))
            saved_at = time.monotonic()

    report = None
    try:
        report = Import(space, options).run(sorted(files, key=lambda file: file.path), progress)
        attempt.save(result=result_of(report))
    finally:
        if not (report and options.dry_run):
            discard(space, batch)


def result_of(report: Report) -> dict[str, object]:
    return {"report": asdict(replace(report, skipped=report.skipped[:SKIPS_SHOWN])), "skipped": len(report.skipped)}
