"""Takes back what a merge gave, as if it had never been made.

A gift that another duplicate has too passes to that one's merge. Any other goes, and so do the copies that later
merges made of it.
"""

from django.db.models import Q, QuerySet

from changes.coverage.claims import find_clauses_about
from changes.coverage.covers import cover, index_old_wording, narrow_to, read_claim
from changes.coverage.repeats import sides_with_new
from changes.models import Change, Cover
from changes.state.states import list_changes
from knowledge.memories import wikilinks
from knowledge.memories.tags import list_secret_terms, retag
from knowledge.models import Memory, Merge, Relation
from spaces.lib import acting
from spaces.lib.private_text import ANY_COPY
from spaces.models import Citation, Event, Status
from spaces.models.actor import Actor
from spaces.text import records


def unmerge(duplicate: Memory, actor: Actor) -> None:
    survivor = duplicate.survivor
    kept = Memory.objects.get(merged_from=duplicate)
    duplicate.merged_into = None
    duplicate.save(update_fields=["merged_into"])
    for merge in Merge.objects.filter(duplicate=duplicate):
        with acting.unrestricted():  # A change that its author has yet to share followed the merge too.
            _take_back(merge, kept, actor)
        merge.delete()
    with acting.unrestricted():
        _follow_later_changes(duplicate, kept)
    if ANY_COPY.search(kept.title):  # It may owe those tags to the duplicate's quotes.
        retag(kept, list_secret_terms(duplicate.record.citations.all()), actor)
    wikilinks.resolve_links_to(survivor)
    wikilinks.resolve_links_to(duplicate)


def _follow_later_changes(duplicate: Memory, kept: Memory) -> None:
    """What was changed while the two were one has changed in both."""
    merged = Event.objects.filter(version__record=duplicate.pk, action=Event.Action.MERGED).order_by("pk").last()
    later = list_changes(kept.space).filter(target__record=kept.pk, created_at__gt=merged.at) if merged else ()
    for change in later:
        claim = read_claim(change.target, change.span)
        if find_clauses_about(duplicate.body, claim) and not sides_with_new(change, duplicate.body):
            cover(change, [narrow_to(duplicate.record, [claim])])


def _take_back(merge: Merge, kept: Memory, actor: Actor) -> None:
    _take_back_quotes(kept, list(merge.citations.all()))
    for relation in merge.relations.all():
        _take_back_relation(relation)
    for change in list_changes(kept.space).filter(pk__in=merge.covers.values("change")):
        _take_back_change(kept, change, merge.covers.filter(change=change))
        index_old_wording(change)
    if merge.gave_standing:
        _take_back_standing(kept, actor)
    if merge.gave_suggestion:
        _take_back_suggestion(kept)


def _find_heir(duplicates: QuerySet[Memory]) -> Merge | None:
    """Return the merge of one of some duplicates. The earliest releases stored none, so it may have to be made."""
    duplicate = duplicates.order_by("pk").first()
    return Merge.objects.get_or_create(duplicate=duplicate)[0] if duplicate else None


def _take_back_quotes(memory: Memory, given: list[Citation]) -> None:
    """Remove given quotes from a memory, unless that would leave it with none."""
    lost = []
    for citation in given:
        same = Citation.objects.filter(version=citation.version_id, start=citation.start, end=citation.end)
        if heir := _find_heir(memory.merged_from.filter(pk__in=same.values("owner"))):
            heir.citations.add(citation)
        else:
            lost.append(citation)
    if len(lost) == memory.record.citations.count():
        return
    Citation.objects.filter(pk__in=[each.pk for each in lost]).delete()
    if memory.merged_into:
        passages = {(each.version_id, each.start, each.end) for each in lost}
        passed_on = Citation.objects.filter(merges__duplicate=memory)
        copies = [each for each in passed_on if (each.version_id, each.start, each.end) in passages]
        _take_back_quotes(memory.merged_into, copies)


def _take_back_relation(relation: Relation) -> None:
    source = relation.source_id
    target = relation.target_id
    alike = Relation.objects.filter(label=relation.label, status=Status.ACCEPTED)
    at_source = Q(merged_into=source, pk__in=alike.filter(target=target).values("source"))
    at_target = Q(merged_into=target, pk__in=alike.filter(source=source).values("target"))
    if heir := _find_heir(Memory.objects.filter(at_source | at_target)):
        heir.relations.add(relation)
        return
    Relation.objects.filter(pk=relation.pk).delete()
    for copy in alike.filter(Q(merges__duplicate=source, target=target) | Q(merges__duplicate=target, source=source)):
        _take_back_relation(copy)


def _take_back_change(memory: Memory, change: Change, given: QuerySet[Cover]) -> None:
    """Lift a change from a memory. `given` also has the covers on the words that the memory quotes."""
    if heir := _find_heir(memory.merged_from.filter(record__covers__change=change)):
        heir.covers.add(*given)
        return
    given.delete()
    if memory.merged_into:
        _take_back_change(memory.merged_into, change, change.covers.filter(merges__duplicate=memory))


def _take_back_standing(memory: Memory, actor: Actor) -> None:
    heir = _find_heir(memory.merged_from.filter(is_standing=True))
    place = heir.duplicate.standing_in if heir else ""
    standing = Memory.objects.filter(pk=memory.pk, is_standing=True)
    if not standing.update(is_standing=bool(heir), standing_in=place):
        return
    if heir:
        Merge.objects.filter(pk=heir.pk).update(gave_standing=True)
    elif memory.status == Status.ACCEPTED:
        records.log(memory.record, Event.Action.NOT_STANDING, actor)
    if memory.merged_into and Merge.objects.filter(duplicate=memory, gave_standing=True).update(gave_standing=False):
        _take_back_standing(memory.merged_into, actor)


def _take_back_suggestion(memory: Memory) -> None:
    if heir := _find_heir(memory.merged_from.filter(standing_suggested=True)):
        Merge.objects.filter(pk=heir.pk).update(gave_suggestion=True)
        return
    Memory.objects.filter(pk=memory.pk).update(standing_suggested=False)
    passed_on = Merge.objects.filter(duplicate=memory, gave_suggestion=True)
    if memory.merged_into and passed_on.update(gave_suggestion=False):
        _take_back_suggestion(memory.merged_into)
