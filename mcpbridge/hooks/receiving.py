"""Reads the report that a hook on another computer has posted."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, ValidationError

from mcpbridge.hooks.client.reports import Report
from mcpbridge.hosts import HOSTS
from spaces.lib import clones, limits, validation
from spaces.lib.errors import AppError
from spaces.lib.private_text import strip_private
from spaces.lib.times import YEARS

# Within this, a sender's clock counts as right: the difference may be only the time that the request took.
CLOCK_SLACK = timedelta(seconds=5)


class Posted(BaseModel):
    report: Report
    sent_at: AwareDatetime  # by the clock that timed the report


def read_report(body: bytes) -> Report:
    """The report, fit to be stored and timed by this server's clock, as pauses are."""
    if len(body) > limits.HOOK_EVENT_BYTES:
        raise AppError("The event is over the limit of 5 MB.")
    try:
        posted = Posted.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        raise AppError(f"This is no hook's event. {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
    report = posted.report
    now = timezone.now()
    if report.host not in {host.title for host in HOSTS.values()}:
        raise AppError("The event is from an unknown host.")
    if timezone.is_naive(report.at):
        raise AppError("The event's time has no offset.")
    is_right = abs(now - posted.sent_at) < CLOCK_SLACK
    age = max((now if is_right else posted.sent_at) - report.at, timedelta())
    if age.days > 365 * (now.year - YEARS.start):
        raise AppError("The event's time is before 1900.")
    validation.check_lines(list(report.moves), "moves", limits.REFERENCE)
    validation.check_lines(list(report.moves.values()), "moves", limits.REFERENCE)
    return replace(
        report,
        id=validation.check_text(report.id, "id", limits.LABEL, required=False),
        identity=validation.check_text(report.identity, "identity", limits.REFERENCE),
        repository=clones.identify_by_name(report.repository),
        text=strip_private(limits.make_storable(report.text).strip()),
        at=now - age,
        subagent=validation.check_text(report.subagent, "subagent", limits.LABEL, required=False),
        branch=validation.check_line(report.branch, "branch", limits.TITLE, required=False),
        paths=tuple(validation.check_lines(list(report.paths), "paths", limits.REFERENCE)),
    )
