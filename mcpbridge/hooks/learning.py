"""Learns from a prompt that has just been stored, and asks the agent to help where its context is needed."""

from knowledge import suggestions
from knowledge.experience import recall_log
from knowledge.models import Memory
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hooks.context import Context
from mcpbridge.hosts.events import Kind
from spaces.accounts import roles
from spaces.models import Addition, HookEvent, Record, Role, Space
from spaces.search.query import ASKS
from spaces.transactions import writes

ASK = (
    "From Xingxi: this prompt may correct you. If the correction will hold in later sessions too, call `remember` "
    "with the rule worded to stand alone, and the user's exact words as `quote`. If it overturns a memory, give that "
    "ref as `replaces`. If it is for this task, do nothing."
)
PROPOSED = "From Xingxi: the user is being asked whether to keep what this prompt states, so do not propose it again."
# Words cannot tell every reversal, as one in another language, but the agent can.
AS_NEW = "But if it overturns a memory that you were given, call `remember` with that ref as `replaces`."
AS_CHANGE = "It would change a memory. If that loses a part which still holds, `remember` that part."
# The agent is asked for one prompt in five. Corrections come in runs, so quiet prompts save up for them.
PROMPTS_PER_ASK = 5
FIRST_ASKS = 2
WINDOW = 50
LONGEST_REMARK = 200  # characters


def learn(event: HookEvent, prompt: Record, report: Report, context: Context) -> None:
    noticed = suggestions.suggest_from_prompt(prompt, "\n".join(report.rules.values()))
    if noticed.known:
        _count_not_followed(event, noticed.known)
    if report.is_late or not report.takes_context:
        return
    if noticed.is_settled:
        context.add([f"{PROPOSED} {_advise(noticed.proposed)}"] if noticed.proposed else [])
    elif _may_ask(event, report) and _may_correct(event.space, report) and context.add([ASK]):
        _note_asking(event)


def _may_correct(space: Space, report: Report) -> bool:
    """Another value for a memory's subject may be an order for this task, or the end of that memory."""
    if suggestions.needs_agent(report.text):
        return True
    is_short_remark = len(report.text) <= LONGEST_REMARK and not ASKS.search(report.text)
    return is_short_remark and suggestions.Neighbours(space, report.text, report.repository).sets_other_value


def _advise(proposed: list[Record]) -> str:
    return AS_CHANGE if any(each.kind == Record.Kind.CHANGE for each in proposed) else AS_NEW


@writes
def _count_not_followed(event: HookEvent, said_again: list[Memory]) -> None:
    """Count the memories that the person had to say again, though the session had been given them."""
    earlier = event.space.hook_events.filter(session_key=event.session_key, pk__lt=event.pk)
    given = Addition.objects.filter(event__in=earlier).exclude(reason=Addition.Reason.TITLE)
    recall_log.count([each for each in said_again if given.filter(version__record=each.pk).exists()], "not_followed")


def _may_ask(event: HookEvent, report: Report) -> bool:
    space = event.space
    before = space.hook_events.filter(kind=Kind.PROMPT).exclude(pk=event.pk).order_by("-at")[: WINDOW - 1]
    is_wanted = space.suggests and not report.is_scripted and roles.may(space, Role.CONTRIBUTOR)
    asked = list(before.values_list("has_asked_agent", flat=True)) if is_wanted else []
    return is_wanted and sum(asked) < max((len(asked) + 1) // PROMPTS_PER_ASK, FIRST_ASKS)


@writes
def _note_asking(event: HookEvent) -> None:
    event.has_asked_agent = True
    event.save(update_fields=["has_asked_agent"])
