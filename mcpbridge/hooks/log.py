"""Logs hooks' events and what they added, and stores their turns."""

from chat.capture import hooks, withheld
from chat.models import Role
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hosts.events import Kind
from spaces.lib import limits
from spaces.models import Addition, HookEvent, Imported, Space
from spaces.transactions import write_transaction, writes

Omission = HookEvent.Omission
# How many of the events that stored nothing are kept. The others last as long as their messages.
SIZE = 500


@writes
def save_event(space: Space, report: Report) -> HookEvent | None:
    """Log an event, with its turn stored unless that must stay out. One that is reported twice is logged once."""
    key = Imported.make_key(report.identity)
    if report.id and report.captures and not hooks.claim(space, report.id, report.at):
        # Another hook may have delivered it from the spool, while its own still waits for the context.
        same = space.hook_events.filter(session_key=key, message__message__client_id=hooks.make_client_id(report.id))
        return None if report.is_late else same.first()
    logged = HookEvent(
        space=space, host=report.host, kind=report.kind, session_key=key, repository=report.repository, at=report.at
    )
    logged.omission = _find_omission(logged, report)
    if report.kind != Kind.START and not logged.omission:
        role = Role.USER if report.kind == Kind.PROMPT else Role.ASSISTANT
        message = hooks.store(space, report.identity, report.repository, role, report.text, logged.at, report.id)
        if not message:
            return None
        logged.message = message.record
    logged.save()
    if not logged.message:
        bare = space.hook_events.filter(message=None)
        bare.filter(pk__in=bare.order_by("-pk").values("pk")[SIZE:]).delete()
    return logged


def save_additions(logged: HookEvent, additions: list[Addition]) -> None:
    if additions:
        with write_transaction(logged):
            logged.additions.add(*additions, bulk=False)


def _find_omission(logged: HookEvent, report: Report) -> str:
    if withheld.is_paused(logged.space, logged.at):
        return Omission.PAUSED
    if report.kind == Kind.START:
        return ""
    if report.kind == Kind.ANSWER:  # It would give away a prompt that was made in a pause.
        prompt = logged.space.hook_events.filter(session_key=logged.session_key, kind=Kind.PROMPT).order_by("pk").last()
        if prompt and prompt.omission == Omission.PAUSED:
            return prompt.omission
    reasons = [
        (not report.text, Omission.PRIVATE),
        (not report.captures, Omission.NO_CAPTURE),
        (hooks.is_deleted(logged.space, report.identity), Omission.DELETED),
        (report.is_too_long or len(report.text) > limits.MESSAGE, Omission.TOO_LONG),
    ]
    return next((reason for holds, reason in reasons if holds), "")
