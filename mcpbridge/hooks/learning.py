"""Learns from a prompt that has just been stored, and asks the agent to help where its context is needed."""

from knowledge import suggestions
from knowledge.experience import recall_log
from knowledge.models import Memory
from knowledge.suggestions import Neighbours
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hooks.context import Context
from mcpbridge.hosts.events import Kind
from spaces.accounts import roles
from spaces.lib.lookup import make_ref
from spaces.models import Addition, HookEvent, Record, Role, Space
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
    remark = _read_remark(event.space, report) if not noticed.is_settled else None
    breached = [remark.breached.record.memory] if remark and remark.breached else []
    if said_again := noticed.known or breached:
        _count_not_followed(event, said_again)
    if report.is_late or not report.takes_context:
        return
    if noticed.is_settled:
        context.add([f"{PROPOSED} {_advise(noticed.proposed)}"] if noticed.proposed else [])
    elif _may_correct(report, remark, _count_asks_left(event, report)) and context.add([_word_ask(remark)]):
        _note_asking(event)


def _read_remark(space: Space, report: Report) -> Neighbours | None:
    is_remark = space.suggests and not report.is_scripted and len(report.text) <= LONGEST_REMARK
    return Neighbours(space, report.text, report.repository) if is_remark else None


def _may_correct(report: Report, remark: Neighbours | None, asks_left: int) -> bool:
    """A remark on a memory's subject may be an order for this task, or the end of that memory.

    Unless it sets another value, that is a weak sign, and leaves an ask for a stronger one.
    """
    if not asks_left or suggestions.needs_agent(report.text):
        return bool(asks_left)
    if not remark or remark.stance.is_reproach:
        return bool(remark and not remark.breached)
    if suggestions.sets_a_task(report.text) or not remark.nearest:
        return False
    return remark.sets_other_value or (asks_left > 1 and (remark.nearest.is_sure or bool(remark.rival)))


def _word_ask(remark: Neighbours | None) -> str:
    memory = remark.nearest if remark else None
    return f"{ASK} The memory nearest to it is {make_ref(memory.record.uuid)}." if memory else ASK


def _advise(proposed: list[Record]) -> str:
    return AS_CHANGE if any(each.kind == Record.Kind.CHANGE for each in proposed) else AS_NEW


@writes
def _count_not_followed(event: HookEvent, said_again: list[Memory]) -> None:
    """Count the memories that the person had to say again, though the session had been given them."""
    earlier = event.space.hook_events.filter(session_key=event.session_key, pk__lt=event.pk)
    given = Addition.objects.filter(event__in=earlier).exclude(reason=Addition.Reason.TITLE)
    recall_log.count([each for each in said_again if given.filter(version__record=each.pk).exists()], "not_followed")


def _count_asks_left(event: HookEvent, report: Report) -> int:
    space = event.space
    if not space.suggests or report.is_scripted or not roles.may(space, Role.CONTRIBUTOR):
        return 0
    before = space.hook_events.filter(kind=Kind.PROMPT).exclude(pk=event.pk).order_by("-at")[: WINDOW - 1]
    asked = list(before.values_list("has_asked_agent", flat=True))
    return max(max((len(asked) + 1) // PROMPTS_PER_ASK, FIRST_ASKS) - sum(asked), 0)


@writes
def _note_asking(event: HookEvent) -> None:
    event.has_asked_agent = True
    event.save(update_fields=["has_asked_agent"])
