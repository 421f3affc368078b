"""What the services ensure and the database does not. Anyone can write a file, so its rows must be shown to obey."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from django.db.models import F, Model, Q, QuerySet
from django.db.models.functions import Length, Substr

from changes.models import Change
from changes.services import TARGET_KINDS
from chat.models import Message, Reference, Reply, Role, Summary, SummaryItem, Topic
from knowledge.memories import CITABLE_KINDS
from knowledge.models import Memory, Source
from spaces.models import Citation, Event, Job, Record, Section, Space, Status, Thread, Version
from spaces.visibility import CHAT_KINDS
from xingxi.transfer.spacefile.tables import BY_MODEL

Kind = Record.Kind
POSITIONS = (1, 2**30)  # Half of what the column holds, which leaves room for later turns.


class Rule(NamedTuple):
    fault: str
    model: type[Model]
    must: Q
    among: Q = Q()


def _owned(kinds: list[str], model: type[Model], name: str) -> Iterator[Rule]:
    """The records of some kinds, and no others, each have a row of a model."""
    fault = f"a record and its {model._meta.verbose_name} do not match"
    yield Rule(fault, Record, Q(**{f"{name}__isnull": False}), among=Q(kind__in=kinds))
    yield Rule(fault, model, Q(record__kind__in=kinds))


def _rules() -> Iterator[Rule]:
    yield from _owned([Kind.SOURCE], Source, "source")
    yield from _owned([Kind.MEMORY], Memory, "memory")
    yield from _owned([Kind.CHANGE], Change, "change")
    yield from _owned([Kind.MESSAGE, Kind.ANSWER], Message, "message")
    yield from _owned([Kind.SUMMARY_ITEM], SummaryItem, "summary_item")

    fault = "a row is in the wrong conversation"
    yield Rule(fault, Thread, Q(session__isnull=False))
    yield Rule(fault, Record, Q(kind__in=CHAT_KINDS), among=Q(thread__isnull=False))
    yield Rule(fault, Message, Q(record__thread=F("session")))
    yield Rule(fault, Summary, Q(first_message__session=F("session"), last_message__session=F("session")))
    yield Rule(fault, SummaryItem, Q(record__thread=F("summary__session")))
    yield Rule(fault, Reply, Q(job__thread=F("question__session")))
    yield Rule(fault, Topic, Q(check_in__session=F("version__record__thread")), among=Q(check_in__isnull=False))
    yield Rule("a turn has no valid position", Record, Q(position__range=POSITIONS), among=Q(thread__isnull=False))
    said = Q(role=Role.USER, record__kind=Kind.MESSAGE) | Q(role=Role.ASSISTANT, record__kind=Kind.ANSWER)
    yield Rule("a message has the wrong speaker", Message, said)

    fault = "something that is not confirmed is in recall"
    yield Rule(fault, Memory, Q(status=Status.ACCEPTED), among=Q(record__is_live=True))
    yield Rule(fault, Change, Q(status=Status.ACCEPTED), among=Q(record__is_live=True))
    yield Rule(fault, SummaryItem, Q(summary__status=Status.ACCEPTED), among=Q(record__is_live=True))

    fault = "a version is of an unknown kind"
    yield Rule(fault, Version, Q(details__kind__in=Memory.Kind.values), among=Q(record__kind=Kind.MEMORY))
    yield Rule(fault, Version, Q(details__kind__in=TARGET_KINDS), among=Q(record__kind=Kind.DELETED))

    fault = "a row refers to the wrong kind of record"
    yield Rule(fault, Change, Q(target__record__kind__in=[*TARGET_KINDS, Kind.DELETED]))
    yield Rule(fault, Citation, Q(version__record__kind__in=[Kind.SOURCE, Kind.MESSAGE, Kind.ANSWER]))
    claims = Q(owner__kind__in=[Kind.MEMORY, Kind.CHANGE])
    yield Rule(fault, Citation, Q(version__record__kind__in=CITABLE_KINDS), among=claims)
    yield Rule(fault, Change, Q(evidence__kind__in=CITABLE_KINDS), among=Q(evidence__isnull=False))
    yield Rule(fault, Record, Q(kind=Kind.SOURCE, replaced_by__kind=Kind.SOURCE), among=Q(replaced_by__isnull=False))
    yield Rule(fault, Event, Q(other__record__kind=Kind.MEMORY), among=Q(kind=Event.Kind.RELATION))
    yield Rule(fault, Event, Q(version__record__kind__in=CHAT_KINDS), among=Q(kind=Event.Kind.SUMMARY))
    yield Rule(fault, Topic, Q(version__record__kind=Kind.MESSAGE))
    for section, kind in [(Reference.Section.SUMMARY, Kind.SUMMARY_ITEM), (Reference.Section.PASSAGE, Kind.SOURCE)]:
        yield Rule(fault, Reference, Q(version__record__kind=kind), among=Q(section=section))

    fault = "a passage lies outside its text"
    yield Rule(fault, Source, Q(length=Length("record__current__body")))
    yield Rule(fault, Section, Q(start__lte=F("end"), end__lte=F("version__record__source__length")))
    yield Rule(fault, Citation, Q(end=F("start") + Length("quote")))
    quoted = Substr("version__body", F("start") + 1, Length("quote"))
    yield Rule("a quote is not in its source", Citation, Q(quote=quoted))

    # Or importing a file could start paid work.
    yield Rule("a job is waiting to run", Job, Q(kind=Job.Kind.REPLY) & ~Q(status__in=Job.ACTIVE))


def first_fault(space: Space) -> str | None:
    for rule in _rules():
        rows = rule.model._base_manager.filter(rule.among, **{BY_MODEL[rule.model].path_to_space: space})
        # Counted, since the negation of a condition passes over the rows for which it is null.
        if rows.filter(rule.must).count() != rows.count():
            return rule.fault
    if _has_cycle(space.memories.all(), "merged_into") or _has_cycle(space.records.all(), "replaced_by"):
        return "some rows take each other's place in a circle"
    return None


def _has_cycle(rows: QuerySet[Any], pointer: str) -> bool:
    pairs = rows.filter(**{f"{pointer}__isnull": False}).values_list("pk", pointer)
    try:
        TopologicalSorter({key: [following] for key, following in pairs}).prepare()
    except CycleError:
        return True
    return False
