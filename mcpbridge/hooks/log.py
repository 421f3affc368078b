"""Logs hooks' events and what they added, and stores their turns."""

from django.db.models import Subquery
from django.db.models.functions import Coalesce

from chat.capture import hooks, withheld
from chat.models import Role
from knowledge.experience import recall_log
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hosts.events import STARTS, Kind
from spaces.lib import limits
from spaces.models import Addition, HookEvent, Imported, Space, Version
from spaces.transactions import write_transaction, writes

Omission = HookEvent.Omission
# How many of the events that stored nothing are kept. The others last as long as their messages.
SIZE = 500
NOT_GIVEN = (Addition.Reason.TITLE, Addition.Reason.OWN_FILE)


@writes
def save_event(space: Space, report: Report) -> HookEvent | None:
    """Log an event, with its turn stored unless that must stay out. One that is reported twice is logged once."""
    key = Imported.make_key(report.identity)
    if report.id and report.captures and not hooks.claim(space, report.id, report.at):
        # Another hook may have delivered it from the spool, while its own still waits for the context.
        same = space.hook_events.filter(session_key=key, message__message__client_id=hooks.make_client_id(report.id))
        return None if report.is_late else same.first()
    logged = _build_event(space, report)
    logged.omission = _find_omission(logged, report)
    if report.kind not in STARTS and not logged.omission:
        role = Role.USER if report.kind == Kind.PROMPT else Role.ASSISTANT
        message = hooks.store(space, report.identity, report.repository, role, report.text, logged.at, report.id)
        if not message:
            return None
        logged.message = message.record
        hooks.note_work(space, report.identity, report.branch, is_scripted=report.is_scripted)
    return _save(logged)


def save_changed_files(space: Space, report: Report) -> None:
    if not withheld.is_paused(space, report.at) and not _follows_paused_prompt(_build_event(space, report)):
        hooks.note_work(space, report.identity, report.branch, report.paths)


def list_given(space: Space, report: Report) -> list[Addition]:
    """Return what is in an agent's context: all that it was given since it started, or was last compacted."""
    events = space.hook_events.filter(session_key=Imported.make_key(report.identity), subagent=report.subagent)
    start = Coalesce(Subquery(events.filter(kind=Kind.START).order_by("-pk").values("pk")[:1]), 0)
    given = Addition.objects.filter(event__in=events.filter(pk__gte=start))
    return list(given.select_related("version").defer("version__body", "version__details"))


def save_additions(space: Space, report: Report, logged: HookEvent | None, additions: list[Addition]) -> None:
    if not additions or not (logged or report.kind == Kind.TOOL):
        return
    with write_transaction(space):
        logged = logged or _save(_build_event(space, report))
        # What was chosen was read with no lock, so it may have been deleted since.
        kept = set(Version.objects.filter(pk__in=[each.version_id for each in additions]).values_list("pk", flat=True))
        for addition in additions:
            addition.event = logged
        additions = Addition.objects.bulk_create(each for each in additions if each.version_id in kept)
        given = [each.version.record_id for each in additions if each.reason not in NOT_GIVEN]
        if space.has_members and not report.wants_brief:  # All see the total, which would tell of private prompts.
            return
        recall_log.count(list(space.memories.filter(pk__in=given).only("pk", "space")), "given")


def _build_event(space: Space, report: Report) -> HookEvent:
    return HookEvent(
        space=space,
        host=report.host,
        kind=report.kind,
        session_key=Imported.make_key(report.identity),
        subagent=report.subagent,
        repository=report.repository,
        at=report.at,
    )


def _save(logged: HookEvent) -> HookEvent:
    logged.save()
    if not logged.message:
        bare = logged.space.hook_events.filter(message=None)
        bare.filter(pk__in=bare.order_by("-pk").values("pk")[SIZE:]).delete()
    return logged


def _follows_paused_prompt(logged: HookEvent) -> bool:
    """Whether an event would give away a prompt that was made in a pause."""
    prompt = logged.space.hook_events.filter(session_key=logged.session_key, kind=Kind.PROMPT).order_by("pk").last()
    return bool(prompt and prompt.omission == Omission.PAUSED)


def _find_omission(logged: HookEvent, report: Report) -> str:
    if withheld.is_paused(logged.space, logged.at):
        return Omission.PAUSED
    if report.kind in STARTS:
        return ""
    if report.kind == Kind.ANSWER and _follows_paused_prompt(logged):
        return Omission.PAUSED
    reasons = [
        (not report.text, Omission.PRIVATE),
        (not report.captures, Omission.NO_CAPTURE),
        (hooks.is_deleted(logged.space, report.identity), Omission.DELETED),
        (report.is_too_long or len(report.text) > limits.MESSAGE, Omission.TOO_LONG),
    ]
    return next((reason for holds, reason in reasons if holds), "")
