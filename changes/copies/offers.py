"""Which other places that say an old statement are offered for a change, and which of them are ticked."""

from dataclasses import replace

from changes.copies.candidates import Copy, find_alike, find_dependent, find_quoted, find_repeats, find_searched
from changes.copies.source_copies import says_same
from changes.coverage.claims import find_retired_claims
from changes.coverage.covers import PARTIAL_KINDS, RecordSpan, copy_covers, get_target, narrow_to, read_claim
from changes.coverage.repeats import is_elsewhere
from changes.models import RETIRED_WHOLE, Change
from changes.state.lines import find_covers_in_force
from changes.state.states import find_holding, get_state
from spaces import visibility
from spaces.accounts import roles
from spaces.lib.clauses import has_same_words
from spaces.models import Citation, Record, Role, Space, Status
from spaces.search.query.terms import extract_required_terms

OFFERED = 40  # besides the ticked ones


def find_copies(space: Space, target: RecordSpan, change: Change | None = None, find: str = "") -> list[Copy]:
    """The statements to offer for covering: the change's own, any that the owner searched for, then the likely ones.

    Those in the same words, or that the target quotes, are ticked, unless the owner has already chosen for this change.
    """
    chosen = [RecordSpan(each.record, each.start, each.end) for each in copy_covers(change)] if change else []
    previous = _find_previous(space, target, change)
    suggested = _suggest(space, target, previous, change.record.current.body if change else "")
    if change and (change.are_copies_chosen or change.status == Status.ACCEPTED):
        suggested = [replace(copy, is_ticked=False) for copy in suggested]
    searched = [replace(_narrow(copy, [find]), is_ticked=False) for copy in find_searched(space, find)] if find else []
    offered = [*(Copy(each, each.text, is_ticked=True) for each in chosen), *searched]
    for copy in suggested:
        if not any(copy.extent.overlaps(each.extent) for each in offered) and not copy.extent.overlaps(target):
            offered.append(copy)
    if target.record.private_to_id and not roles.may(space, Role.REVIEWER):
        offered = [each for each in offered if each.record.private_to_id or each.is_source]
    retired = [target.record, previous.record] if previous else [target.record]
    found: dict[RecordSpan, Copy] = {}
    for copy in _without_marked(offered, retired, chosen):
        is_evidence = change and copy.record.pk == change.evidence_id and copy.extent not in chosen
        if not (copy.extent.overlaps(target) or is_evidence or visibility.is_hidden(space, copy.record)):
            found.setdefault(copy.extent, copy)
    return [copy for position, copy in enumerate(found.values()) if copy.is_ticked or position < len(chosen) + OFFERED]


def find_ticked(change: Change) -> list[RecordSpan]:
    """Return the copies that a change's card shows as ticked."""
    return [copy.extent for copy in find_copies(change.space, get_target(change), change) if copy.is_ticked]


def _find_previous(space: Space, target: RecordSpan, change: Change | None) -> Change | None:
    """Return the change before this one in its line, whose statement is the one to retire."""
    if not change:
        holding = find_holding(space, target.record, target.span if target.end else None)
        return holding.change if holding else None
    return space.changes.filter(pk=get_state(change).position.predecessor or 0).first()


def _suggest(space: Space, target: RecordSpan, previous: Change | None, new: str) -> list[Copy]:
    """Return the likely copies that no change has retired yet, the likeliest first."""
    owner = previous.record if previous else target.record
    old = owner.current.body if previous else read_claim(owner.current, target.span)
    claims = find_retired_claims(old, new)
    whole = owner.current.body if owner.kind in RETIRED_WHOLE else old
    found = [*find_quoted(owner, claims), *find_dependent(space, target)]
    for claim in claims:
        found += [*find_repeats(target.record, claim), *find_alike(space, claim)]
    if claims != [whole]:  # A memory or a summary item that says it all is a copy too.
        found += [copy for copy in find_alike(space, whole) if copy.record.kind not in PARTIAL_KINDS]
    if previous:
        found += [replace(copy, is_ticked=False) for copy in find_alike(space, target.text)]
    found = [_narrow(copy, claims) for copy in found]
    found = [replace(copy, is_ticked=False) if is_elsewhere(copy.record, target.record) else copy for copy in found]
    found = [copy for copy in _without_covered(found) if not has_same_words(copy.text, new)]
    terms = extract_required_terms(old)

    def is_aside(copy: Copy) -> bool:
        """Whether it is an answer with no word of the statement. Most such only acknowledge it."""
        return copy.record.kind == Record.Kind.ANSWER and terms.isdisjoint(extract_required_terms(copy.text))

    return sorted(found, key=lambda copy: (not copy.is_ticked, is_aside(copy)))


def _narrow(copy: Copy, claims: list[str]) -> Copy:
    """Offer only the part of a memory that says some claims. It is ticked if it has the same words as one."""
    is_whole_memory = copy.record.kind in RETIRED_WHOLE and copy.text == copy.extent.text and not copy.extent.end
    if not (is_whole_memory and (part := narrow_to(copy.record, claims)).end):
        return copy
    return Copy(part, part.text, copy.is_ticked or any(has_same_words(part.text, claim) for claim in claims))


def _without_covered(copies: list[Copy]) -> list[Copy]:
    covers = find_covers_in_force({copy.record.pk for copy in copies})
    return [
        copy
        for copy in copies
        if copy.text != copy.extent.text
        or not any(row.covers_most_of(copy.extent.span) for row in covers.get(copy.record.pk, ()))
    ]


def _without_marked(copies: list[Copy], retired: list[Record], chosen: list[RecordSpan]) -> list[Copy]:
    """Leave out the words of sources that another row answers for, since a tick on them would decide nothing.

    Those are quoted by what is retired or by a copy that is ticked or says the same, or were ticked in an earlier text.
    """
    quoting = {each.record.pk: each for each in reversed(copies) if not each.is_source}
    quoting |= {each.pk: Copy(RecordSpan(each), "", is_ticked=True) for each in retired}
    citations = Citation.objects.filter(owner__in=quoting).values_list("owner", "version__record", "start", "end")
    earlier = {(each.record.replaced_by_id, each.text) for each in chosen}

    def is_marked(copy: Copy) -> bool:
        low, high = copy.extent.span
        owners = (
            quoting[pk] for pk, of, start, end in citations if of == copy.record.pk and start < high and low < end
        )
        is_quoted = any(owner.is_ticked or says_same(owner.text, copy.text) for owner in owners)
        return is_quoted or any(pk == copy.record.pk and text in copy.text for pk, text in earlier)

    return [each for each in copies if not each.is_source or each.extent in chosen or not is_marked(each)]
