"""Answers one event of an agent's session: stores its turn, chooses what to add, and logs both."""

from django.utils import timezone

from chat.capture import hooks, withheld
from chat.models import Role
from knowledge import suggestions
from knowledge.recall import brief, prompt_context
from mcpbridge.hooks import context, failures
from mcpbridge.hooks.reports import Report
from mcpbridge.pending import count_pending
from spaces.lib import limits
from spaces.models import Addition, HookEvent, Imported, Space
from spaces.transactions import write_transaction, writes

Kind = HookEvent.Kind
Omission = HookEvent.Omission
WITHHELD = (Omission.PAUSED, Omission.PRIVATE)
# How many of the events that stored nothing are kept. The others last as long as their messages.
LOG_SIZE = 500


def answer(space: Space, report: Report) -> str:
    """The context to add, which is mostly none."""
    if not (logged := _log_and_store(space, report)):
        return ""
    is_given = report.takes_context and not report.is_late and logged.omission not in WITHHELD
    added = _add_context(space, report, logged) if is_given else ""
    if report.kind == Kind.PROMPT and logged.message:
        try:
            suggestions.suggest_from_prompt(logged.message)
        except Exception as error:  # The agent must still get its context, and `suggest` can find the statement later.
            failures.log_failure(report.host, error)
    return added


def _add_context(space: Space, report: Report, logged: HookEvent) -> str:
    thread = hooks.find_thread(space, report.identity)
    if report.kind == Kind.START:
        added = context.format_brief(brief.build_brief(space, logged.repository, thread=thread), count_pending(space))
    else:
        given = Addition.objects.filter(event__space=space, event__session_key=logged.session_key)
        earlier = list(given.select_related("version").defer("version__body"))
        added = context.format_prompt_context(
            prompt_context.choose_prompt_context(space, report.text, logged.repository, thread, earlier)
        )
    if added.additions:
        with write_transaction(space):
            logged.additions.add(*added.additions, bulk=False)
    return added.text


@writes
def _log_and_store(space: Space, report: Report) -> HookEvent | None:
    """Log an event, with its turn stored unless that must stay out. One that is reported twice is logged once."""
    key = Imported.make_key(report.identity)
    if report.id and not hooks.claim(space, report.id, report.at):
        # Another hook of its laptop may have sent it first, while its own still waits for the context.
        unanswered = space.hook_events.filter(session_key=key, additions=None)
        return unanswered.filter(message__message__client_id=hooks.make_client_id(report.id)).first()
    logged = HookEvent(
        space=space,
        host=report.host,
        kind=report.kind,
        session_key=key,
        repository=report.repository,
        at=report.at if report.is_late else timezone.now(),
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
        bare.filter(pk__in=bare.order_by("-pk").values("pk")[LOG_SIZE:]).delete()
    return logged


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
