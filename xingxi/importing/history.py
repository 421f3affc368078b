"""The record of past imports. Each is a job row, also one that the command ran by itself."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from spaces import jobs
from spaces.lib import limits
from spaces.models import Job, Space
from xingxi.importing.report import Options, Report, paths_by

PATHS_KEPT = 500
KEPT_OF_A_GROUP = 100


def list_imports(space: Space) -> QuerySet[Job]:
    """A space's import jobs, previews included."""
    return jobs.current(space).filter(kind=Job.Kind.IMPORT)


def list_past_imports(space: Space) -> QuerySet[Job]:
    return list_imports(space).filter(options__import__dry_run=False)


def job_options(names: Iterable[str], options: Options) -> dict[str, Any]:
    """What an import job stores of its request. `names` are those of the files and folders that the owner chose."""
    return {
        "title": limits.make_storable(limits.shorten(", ".join(sorted(set(names))), 120)),
        "import": asdict(options),
    }


def store_report(report: Report, *, is_final: bool) -> dict[str, Any]:
    kept = replace(
        report,
        skipped=_first_of_each("reason", report.skipped),
        guessed=_first_of_each("encoding", report.guessed),
        moving=report.moving[:PATHS_KEPT],
        retiring=report.retiring[:PATHS_KEPT],
    )
    sizes = Counter(skip["reason"] for skip in report.skipped) + Counter(each["encoding"] for each in report.guessed)
    return {"report": asdict(kept), "skipped": len(report.skipped), "group_sizes": sizes, "final": is_final}


def _first_of_each(key: str, rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """The rows to keep, so that a thousand icons do not crowd out the one note that failed."""
    groups = paths_by(key, rows).items()
    return [{"path": path, key: name} for name, paths in groups for path in paths[:KEPT_OF_A_GROUP]][:PATHS_KEPT]


def group_rows(job: Job, key: str, rows: list[dict[str, str]]) -> list[tuple[str, list[str], int]]:
    """Each reason or encoding in a stored report, with the paths that were kept, and how many there were."""
    sizes = job.result.get("group_sizes", {})
    return [(name, paths, sizes.get(name, len(paths))) for name, paths in paths_by(key, rows).items()]


def load_report(job: Job) -> Report:
    return Report(**job.result.get("report", {}))


def is_running(job: Job) -> bool:
    """Whether an import may still add something.

    A cancelled import goes on to the end of the item in hand, and only then has its whole report.
    """
    is_stopping = job.status == Job.Status.CANCELLED and not job.result.get("final")
    return job.is_active or bool(is_stopping and job.lease_until and job.lease_until > timezone.now())


def record(space: Space, names: Iterable[str], options: Options, report: Report, status: Job.Status) -> None:
    result = store_report(report, is_final=True)
    jobs.create(space, Job.Kind.IMPORT, status=status, options=job_options(names, options), result=result)
