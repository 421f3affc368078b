"""Knowledge's items in the review inbox."""

from dataclasses import replace
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext_lazy as _

from changes.coverage.repeats import build_warnings, find_contradicting_changes
from changes.models import is_covered
from knowledge import relations, suggestions
from knowledge.experience.submissions import find_submission
from knowledge.memories import duplicates, wikilinks
from knowledge.memories.decisions import FLAG_RULES, MEMORY_RULES
from knowledge.models import Flag, Memory, Relation
from knowledge.views.edit_form import EditForm
from spaces import quotes
from spaces.accounts import roles
from spaces.lib.credentials import holds_credential
from spaces.models import Citation, Record, Role, Space, Status
from spaces.review.queues import Description, Queue
from spaces.search.hits import Hit
from spaces.text import records

REPORTS_SHOWN = 20
# When the latest message that a memory quotes was said. A shared memory cites no private text, so nothing is filtered.
SAID_AT = Subquery(
    Citation._base_manager.filter(owner=OuterRef("pk"), version__record__kind=Record.Kind.MESSAGE)
    .order_by("-version__record__at")
    .values("version__record__at")[:1]
)


def _build_memory_card(memory: Memory) -> dict[str, Any]:
    return {
        "memory": memory,
        "proposer": records.find_proposer(memory.record),
        "evidence": quotes.get_context(memory.record),
        "links": wikilinks.build_page_links(memory),
    }


def _list_similar(proposal: Memory) -> list[Hit]:
    """The memory that it may replace comes first, though it may share no word with it."""
    similar = duplicates.find_duplicates(proposal)
    if not (rival := suggestions.find_rival(proposal)):
        return similar
    others = [hit for hit in similar if hit.record != rival.record]
    return [replace(Hit.opening(rival.record, duplicates.SHOWN), text=rival.text), *others]


def _has_credential(memory: Memory) -> bool:
    submission = find_submission(memory)
    texts = [memory.title, memory.body, *memory.record.citations.values_list("quote", flat=True)]
    return any(map(holds_credential, [*texts, submission.body if submission else ""]))


class MemoryQueue(Queue[Memory]):
    name = "memory"
    label = _("Memory")
    card_template = "knowledge/cards/memory.html"
    rules = MEMORY_RULES
    id_field = "record__uuid"
    title_field = "record__current__title"
    time_field = "updated_at"
    author_field = "private_to"
    listed_fields = {"own_kind": "kind", "number": "number", "private_to": "private_to", "said_at": SAID_AT}
    kind_labels = dict(Memory.Kind.choices)
    is_grouped = True

    def pending(self, space: Space) -> QuerySet[Memory]:
        return self.rules.items(space).filter(status=Status.PENDING)

    def card(self, item: Memory) -> dict[str, Any]:
        submission = find_submission(item)
        rules = (Memory.Kind.RULE, Memory.Kind.WORKFLOW)
        return _build_memory_card(item) | {
            "said_at": Memory.objects.filter(pk=item.pk).values_list(SAID_AT, flat=True).first(),
            "times": suggestions.count_sessions(item.record),
            "against": find_contradicting_changes(item.space, item.record),
            "similar": (similar := _list_similar(item)),
            "nearest_confirmed": next((hit for hit in similar if hit.record.is_live), None),
            "rules": duplicates.search_confirmed(item, duplicates.build_query(item), 3, rules) if submission else [],
            "has_credential": _has_credential(item),
            "form": EditForm(item) if self.rules.hold_reason(item) and roles.may(item, Role.REVIEWER) else None,
        }

    def describe(self, item: Memory) -> Description:
        lesson = item.lesson
        proposer = records.find_proposer(item.record)
        context = {
            "Origin": f"{item.get_author_display()} {proposer.name if proposer else ''}".strip(),
            "Scope": " / ".join(lesson.scope.names),
            "Said": f"In {times} sessions" if (times := suggestions.count_sessions(item.record)) > 1 else "",
            "Files": "\n".join(lesson.references),
            "Tags": ", ".join(lesson.tags),
            "Suggested": "Put it first in every session. `review accept --always` does." * item.standing_suggested,
            "Standing": "Once it is confirmed. That was ticked on a duplicate of it." * item.is_standing,
        }
        warnings = build_warnings(item.space, item.record)
        if _has_credential(item):
            warnings.append("It seems to hold a password, key or token.")
        evidence = list(quotes.evidence().filter(owner=item.record))
        return Description(item.body, evidence, [each for each in context.items() if each[1]], warnings)


class FlagQueue(Queue[Flag]):
    """The flagged memories. A flag goes by its memory's id, and a change to that memory answers it."""

    name = "flag"
    label = _("Flagged memory")
    card_template = "knowledge/cards/flag.html"
    rules = FLAG_RULES
    id_field = "memory__record__uuid"
    title_field = "memory__record__current__title"
    listed_fields = {"number": "memory__number"}

    def pending(self, space: Space) -> QuerySet[Flag]:
        return self.rules.items(space).filter(~is_covered("memory__record"), is_open=True, memory__record__is_live=True)

    def card(self, item: Flag) -> dict[str, Any]:
        return _build_memory_card(item.memory) | {"reports": item.reports.order_by("-pk")[:REPORTS_SHOWN]}

    def describe(self, item: Flag) -> Description:
        reports = [(each.get_reason_display(), each.note) for each in item.reports.order_by("-pk")[:REPORTS_SHOWN]]
        return Description(item.memory.body, list(quotes.evidence().filter(owner=item.memory.record)), reports)


class RelationQueue(Queue[Relation]):
    name = "relation"
    label = _("Suggested relation")
    card_template = "knowledge/cards/relation.html"
    rules = relations.RELATION_RULES
    title_field = "source__record__current__title"
    listed_fields = {"relation": "label", "other_title": "target__record__current__title"}

    def pending(self, space: Space) -> QuerySet[Relation]:
        archived_end = Q(source__status=Status.ARCHIVED) | Q(target__status=Status.ARCHIVED)
        return self.rules.items(space).filter(status=Status.PENDING).exclude(archived_end)

    def card(self, item: Relation) -> dict[str, Any]:
        return {
            "relation": item,
            "ends": [(end, wikilinks.build_page_links(end)) for end in (item.source, item.target)],
        }

    def describe(self, item: Relation) -> Description:
        ends = [(f"#{end.number} {end.title}", end.body) for end in (item.source, item.target)]
        body = f"{item.source.title} {item.wording} {item.target.title}"
        return Description(body, context=[*ends, ("Origin", item.get_origin_display())])
