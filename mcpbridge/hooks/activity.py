"""What agents were given and what was stored of their sessions, as it may be shown today."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import F, IntegerField, Prefetch
from django.db.models.functions import Least, Substr

from changes.state.states import ChangeState, find_covered_passages, get_headings, select_changes_touching
from knowledge.experience import recall_log
from knowledge.models import AgentRecall, Feedback, ServedMemory, ServedRecord
from spaces import visibility
from spaces.lib.pagination import Page, paginate
from spaces.lib.spans import Span
from spaces.models import Addition, HookEvent, Record, Space

PAGE = 20
OPENING = 160  # characters of each addition


@dataclass
class ServedItem:
    record: Record
    span: Span | None = None
    addition: Addition | None = None
    score: float | None = None
    feedback: list[Feedback] = field(default_factory=list)
    title: str = ""
    changes: list[ChangeState] = field(default_factory=list)  # that have retired it


@dataclass
class ActivityEntry:
    """A hook's event or a tool's recall."""

    pk: int
    at: datetime
    given: list[ServedItem]
    event: HookEvent | None = None
    recall: AgentRecall | None = None
    stored: ServedItem | None = None
    hidden: int = 0


def list_activity(space: Space, only: str, before: str | None) -> Page[ActivityEntry]:
    """The latest first. `only` is "hooks", "recalls" or empty."""
    recall_log.save_if_free()
    found = [
        *(_list_hook_events(space, before) if only != "recalls" else ()),
        *(_list_recalls(space, before) if only != "hooks" else ()),
    ]
    page = Page(sorted(found, key=lambda entry: (entry.at, entry.pk), reverse=True), "at", has_more=False).first(PAGE)
    for entry in page:
        _drop_hidden_items(space, entry)
    _attach_titles_and_changes(space, [each for entry in page for each in (*entry.given, entry.stored) if each])
    return page


def _list_hook_events(space: Space, before: str | None) -> list[ActivityEntry]:
    additions = Addition.objects.select_related("version__record__thread", "version__record__current").defer(
        "version__body", "version__record__current__body"
    )
    length = Least(F("end") - F("start"), OPENING, output_field=IntegerField())
    additions = additions.annotate(opening=Substr("version__body", F("start") + 1, length))
    rows = space.hook_events.select_related("message__current", "message__thread")
    return [
        ActivityEntry(
            event.pk,
            event.at,
            [ServedItem(each.version.record, (each.start, each.end), each) for each in event.additions.all()],
            event=event,
            stored=ServedItem(event.message) if event.message else None,
        )
        for event in paginate(rows.prefetch_related(Prefetch("additions", additions)), "at", before, PAGE + 1)
    ]


def _list_recalls(space: Space, before: str | None) -> list[ActivityEntry]:
    others = ServedRecord.objects.select_related("record__thread", "record__current").defer("record__current__body")
    memories = ServedMemory.objects.select_related("memory__record__current")
    rows = space.agent_recalls.prefetch_related(
        Prefetch("served", memories), Prefetch("served_records", others), "feedback"
    )
    return [
        ActivityEntry(each.pk, each.at, _list_served_items(each), recall=each)
        for each in paginate(rows, "at", before, PAGE + 1)
    ]


def _list_served_items(recall: AgentRecall) -> list[ServedItem]:
    verdicts = list(recall.feedback.all())
    return [
        *(
            ServedItem(
                each.memory.record, score=each.score, feedback=[v for v in verdicts if v.memory_id == each.memory_id]
            )
            for each in recall.served.all()
        ),
        *(ServedItem(each.record) for each in recall.served_records.all()),
    ]


def _drop_hidden_items(space: Space, entry: ActivityEntry) -> None:
    """Leave out, and count, what a recall switch hides."""
    shown = [each for each in entry.given if not visibility.is_hidden(space, each.record)]
    entry.given, entry.hidden = shown, len(entry.given) - len(shown)
    if entry.stored and visibility.is_hidden(space, entry.stored.record):
        entry.stored = None
        entry.hidden = entry.hidden + 1


def _attach_titles_and_changes(space: Space, given: list[ServedItem]) -> None:
    keys = {each.record.pk for each in given}
    covered = find_covered_passages(space, keys)
    headings = get_headings(space, keys)
    for each in given:
        each.title = headings.get(each.record.pk) or each.record.heading
        each.changes = select_changes_touching(covered, each.record.pk, each.span)
