"""Reading memories."""

from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from changes.coverage.repeats import find_contradicting_changes
from changes.recall import Recall, recall
from changes.state import states
from knowledge import memories, relations, sources
from knowledge.memories import queries, sharing, standing, wikilinks
from knowledge.memories.comparison import list_differences
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.models import Memory
from knowledge.views.forms import CompareForm, LibraryFilter
from spaces import quotes
from spaces.lib.pagination import Page, paginate
from spaces.models import Record, Space, Status
from spaces.review import withdrawal
from spaces.text import records
from spaces.views.pages import space_view

PAGE = 60


def _paginate_exact_first(found: QuerySet[Memory], before: str | None) -> Page[Memory]:
    """A page of the exact matches, after the last of which come the newest near ones. With none, those are paged."""
    exact, near = (found.filter(Q(is_exact=value)) for value in (True, False))
    if not exact.exists():
        return paginate(near, "updated_at", before, PAGE)
    page = paginate(exact, "updated_at", before, PAGE)
    return page if page.has_more else replace(page, rows=[*page, *paginate(near, "updated_at", None, PAGE)])


@space_view("GET")
def library(request: HttpRequest, space: Space) -> HttpResponse:
    chosen = LibraryFilter(request.GET).values()
    status = chosen["status"] or Status.ACCEPTED
    found = queries.list_library(space, status=status, kind=chosen["kind"], query=chosen["q"])
    if source := chosen["source"] and sources.get_source(space, chosen["source"]):
        found = found.filter(pk__in=sources.list_citations(source).values("owner"))
    # The owner picks a day, and means all of it.
    as_of = chosen["as_of"] and chosen["as_of"] + timedelta(days=1, microseconds=-1)
    found = queries.filter_as_of(found, as_of) if as_of else found
    before = request.GET.get("before")
    page = _paginate_exact_first(found, before) if chosen["q"] else paginate(found, "updated_at", before, PAGE)
    changed = states.find_current_changes(space, [memory.pk for memory in page], as_of)
    changes = Recall(space, chosen["q"]).find_changes(as_of=as_of) if chosen["q"] or as_of else []
    context = {
        "page": page,
        "source": source,
        "rows": [(memory, changed.get(memory.pk)) for memory in page],
        "change_states": [each for each in changes if not as_of or each.target_said_at <= as_of],
        "sources": recall(space, Record.Kind.SOURCE, chosen["q"], 5, once=True) if chosen["q"] and not page else None,
        "chosen": chosen | {"status": status},
        "is_filtered": any(chosen.values()),
        "kinds": Memory.Kind.choices,
        "statuses": Status.choices,
    }
    return TemplateResponse(request, "knowledge/library.html", context)


@space_view("GET")
def detail(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    context = build_memory_context(memory) | {
        "line": states.list_line(space, memory.record),
        "duplicates": memory.merged_from.select_related("record__current").order_by("pk"),
        "against": find_contradicting_changes(space, memory.record) if memory.status == Status.PENDING else [],
        "repositories": standing.list_known_repositories(space),
        "is_held": bool(MEMORY_RULES.hold_reason(memory)),
        "may_withdraw": withdrawal.may_withdraw(MEMORY_RULES, memory),
        "was_confirmed": memory.status == Status.ARCHIVED and memories.was_confirmed(memory),
    }
    return TemplateResponse(request, "knowledge/memory.html", context)


def build_memory_context(memory: Memory) -> dict[str, object]:
    return {
        "memory": memory,
        "proposer": records.find_proposer(memory.record),
        "in_host": records.find_decision_in_host(memory.record),
        "confirmer": records.find_confirmer(memory.record) if memory.status == Status.ACCEPTED else None,
        "links": wikilinks.build_page_links(memory),
        "evidence": quotes.get_context(memory.record),
        "relations": relations.list_memory_relations(memory),
        "current_change": states.find_current_changes(memory.space, [memory.pk]).get(memory.pk),
    }


@space_view("GET")
def history(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = memories.get_memory(space, memory_id)
    chosen = CompareForm(request.GET).values()
    shown = chosen["new"] or memory.revision
    versions = sharing.list_versions(memory)
    numbers = [each.number for each in versions]
    before = max((number for number in numbers if number < shown), default=0)
    # The first version has none before it, so it is compared with the one that replaced it.
    other = chosen["old"] or before or min((number for number in numbers if number > shown), default=shown)
    earlier, later = sorted([shown, other])
    context = {
        "memory": memory,
        "versions": versions,
        "drafts": [] if memory.private_to_id else memory.drafts.values_list("number", flat=True),
        "numbers": {"shown": shown, "other": other, "earlier": earlier, "later": later},
        "shown": memories.get_wording(memory, shown),
        "differences": list_differences(memories.get_wording(memory, earlier), memories.get_wording(memory, later)),
    }
    return TemplateResponse(request, "knowledge/history.html", context)
