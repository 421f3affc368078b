"""Merges duplicates. What a merge gives the kept memory is noted, so that `unmerging` can take it back."""

from django.utils.translation import gettext as _

from changes.coverage.claims import find_clauses_about
from changes.coverage.covers import RecordSpan, carry_along_quotes, cover, find_quoted_passages, narrow_to, read_claim
from changes.coverage.repeats import sides_with_new
from changes.models import Change, Cover
from changes.state.states import list_changes
from knowledge import relations
from knowledge.memories import wikilinks
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.memories.evidence import check_quotes
from knowledge.memories.lookup import get_memory, reload_memory
from knowledge.models import Memory, Merge
from spaces.accounts import roles
from spaces.db.lists import any_of
from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.models import Citation, Event, Status
from spaces.models.actor import OWNER, Actor
from spaces.review import gate
from spaces.text import records
from spaces.transactions import writes


def _hand_over(duplicate: Memory, kept: Memory, actor: Actor) -> None:
    merge = Merge.objects.create(duplicate=duplicate)
    merge.citations.set(_copy_citations(duplicate, kept))
    merge.relations.set(relations.copy(duplicate, kept, actor=actor))
    with acting.unrestricted():  # A change that its author has yet to share must follow the merge too.
        merge.covers.set(_copy_covers(duplicate, kept))
    _carry_standing(merge, kept, actor)


def _carry_standing(merge: Merge, kept: Memory, actor: Actor) -> None:
    """A rule must not drop out of the brief because it was merged into its twin."""
    duplicate = merge.duplicate
    twin = Memory.objects.filter(pk=kept.pk, is_standing=False)
    if duplicate.is_standing:
        merge.gave_standing = bool(twin.update(is_standing=True, standing_in=duplicate.standing_in))
    elif duplicate.standing_suggested:
        merge.gave_suggestion = bool(twin.filter(standing_suggested=False).update(standing_suggested=True))
    merge.save()
    if merge.gave_standing and kept.status == Status.ACCEPTED:
        records.log(kept.record, Event.Action.STANDING, actor)


def _copy_citations(duplicate: Memory, kept: Memory) -> list[Citation]:
    own = set(kept.record.citations.values_list("version", "start", "end"))
    return [
        kept.record.citations.create(version_id=each.version_id, start=each.start, end=each.end, quote=each.quote)
        for each in duplicate.record.citations.all()
        if (each.version_id, each.start, each.end) not in own
    ]


def _copy_covers(duplicate: Memory, kept: Memory) -> list[Cover]:
    """Extend the duplicate's changes, confirmed or not, to the kept memory, unless that says the new thing already."""
    covering = list_changes(kept.space).filter(covers__record=duplicate.pk).exclude(covers__record=kept.pk)
    changes = [change for change in covering if not sides_with_new(change, kept.body)]
    covers = Cover.objects.filter(change__in=changes)
    earlier = list(covers.values_list("pk", flat=True))
    for change in changes:
        claim = read_claim(change.target, change.span)
        is_of_all = change.covers.filter(record=duplicate.pk, end=None).exists()
        if is_of_all or find_clauses_about(kept.body, claim):
            with carry_along_quotes(change):
                cover(change, [narrow_to(kept.record, [claim]), *_find_own_words(kept, change, claim)])
    return list(covers.exclude(pk__in=any_of(earlier)))


def _find_own_words(kept: Memory, change: Change, claim: str) -> list[RecordSpan]:
    """Return where the kept memory's messages say a retired claim. A change that waits ticks those on its card."""
    quoted = find_quoted_passages(kept.record, [claim]) if change.status == Status.ACCEPTED else []
    others = [each for each in quoted if not each.record.private_to_id and each.record.pk != change.evidence_id]
    return [each for each in others if find_clauses_about(each.text, claim)]


@writes
def merge(
    duplicate: Memory, kept: Memory, *, actor: Actor = OWNER, revision: int | None = None, always: bool | None = None
) -> Memory:
    """Archive a duplicate, and give its evidence, relations, changes and standing to `kept`, whose wording stays.

    `always` is the box "Make it standing", if the duplicate's card was on show.
    """
    duplicate, kept = reload_memory(duplicate), get_memory(duplicate.space, kept.record.uuid)
    roles.check_may_decide(actor, duplicate.space)
    duplicate.check_shared()
    kept.check_shared()
    if duplicate.merged_into:
        raise AppError(_("This memory has been merged into “%(title)s” already.") % {"title": duplicate.survivor.title})
    if duplicate == kept or kept.status == Status.ARCHIVED:
        raise AppError(_("Choose another memory to merge into, one that is not archived."))
    if always is not None:
        duplicate.standing_in = duplicate.repository if always else ""
        duplicate.is_standing = always
        duplicate.save(update_fields=["is_standing", "standing_in"])
    _hand_over(duplicate, kept, actor)
    check_quotes(kept.space, [], already=kept.record.citations.count())
    gate.decide(MEMORY_RULES, duplicate, Status.ARCHIVED, actor=actor, revision=revision, action=Event.Action.MERGED)
    Memory.objects.filter(pk=duplicate.pk).update(merged_into=kept)
    wikilinks.resolve_links_to(duplicate)
    return kept
