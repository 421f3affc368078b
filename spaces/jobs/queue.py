"""The job queue. A job is a row, so any process can add, cancel or run it."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from spaces.accounts import roles
from spaces.lib import acting
from spaces.lib.lookup import find
from spaces.models import Job, Role, Space
from spaces.transactions import write_transaction, writes


@writes
def create(space: Space, kind: Job.Kind, **fields: Any) -> Job:
    """Queue a job. It is private to whoever starts it, unless it works on a shared record alone."""
    if kind != Job.Kind.IMPORT:  # The others use the model.
        roles.require(space, Role.CONTRIBUTOR)
    author = record.private_to_id if (record := fields.get("record")) else acting.person_id()
    return space.jobs.create(kind=kind, language=translation.get_language(), private_to_id=author, **fields)


def current(space: Space) -> QuerySet[Job]:
    """The space's jobs, with none left running whose runner has died."""
    fail_abandoned()
    return space.jobs.all()


def get_job(space: Space, job_id: str | UUID) -> Job:
    return find(current(space), job_id)


def fail_abandoned() -> None:
    """Fail the jobs whose lease has run out."""
    fail_interrupted(Job.objects.filter(status=Job.Status.RUNNING, lease_until__lt=timezone.now()))


@acting.unrestricted()
def fail_interrupted(running: QuerySet[Job]) -> None:
    """Fail jobs whose runner has stopped. They are not requeued, since a cut-off call may have been paid for."""
    for job in running:
        with translation.override(job.language), write_transaction(None):
            error = _("Xingxi was stopped while this ran. Try again.")
            running.filter(pk=job.pk).update(status=Job.Status.FAILED, error=error)


@writes
def cancel(job: Job) -> bool:
    if job.started_by_id != acting.person_id():
        roles.require(job, Role.REVIEWER)
    return bool(Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(status=Job.Status.CANCELLED))


@writes
def requeue(job: Job, options: dict[str, Any]) -> Job:
    """Requeue a failed or cancelled job. It resumes at `job.done`."""
    roles.require(job, Role.CONTRIBUTOR)
    stopped = Job.objects.filter(pk=job.pk, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    stopped.update(status=Job.Status.QUEUED, error="", options=options, started_by=acting.person_id())
    job.refresh_from_db()
    return job
