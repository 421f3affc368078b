"""Proposes the other facts of a change that has given way to the next in its line, which takes it whole."""

import re
from collections.abc import Iterator

from changes.coverage.claims import find_clauses_about
from changes.coverage.covers import read_claim
from changes.models import Change
from changes.state import states
from knowledge import memories
from knowledge.memories.scope import get_repository
from knowledge.models import Memory
from knowledge.suggestions.joints import REASON
from knowledge.suggestions.proposing import build_wording
from knowledge.suggestions.stance import read_stance
from spaces.accounts import roles
from spaces.lib.clauses import split_clauses
from spaces.lib.masking import find_secrets
from spaces.models import Record, Role
from spaces.quotes import Quote, QuoteFinder

AFTER_REASON = re.compile(rf"(?:{REASON})\W*\Z", re.IGNORECASE)


def propose_left_out(change: Change) -> None:
    """They may hold still, or have ended with the fact beside them. Only the person can say, so they go to Review."""
    earlier = states.get_state(change).old
    if not earlier or earlier.version.record.kind != Record.Kind.CHANGE:
        return
    citation = earlier.version.record.citations.select_related("version").first()
    if not (citation and roles.may(change.space, Role.CONTRIBUTOR)):
        return
    target = change.target.record
    kind = target.memory.kind if target.kind == Record.Kind.MEMORY else Memory.Kind.CONCEPT
    evidence = QuoteFinder(citation.version, citation.start, citation.end)
    for claim in _list_left_out(earlier.text, read_claim(change.target, change.span), change.record.current.body):
        quote = Quote(citation.version, *(evidence.locate(claim, 0) or (citation.start, citation.end)))
        wording = build_wording(claim, kind, get_repository(target))
        memories.propose(change.space, wording, [quote], Memory.Author.XINGXI)


def _list_left_out(earlier: str, first: str, new: str) -> Iterator[str]:
    """Yield the clauses that the new statement is not about, and that do not explain or depend on those that it is.

    If it shares no word with any, it replaces what answers to the line's first statement.
    """
    replaced = find_clauses_about(earlier, new) or find_clauses_about(earlier, first)
    claim = " ".join(earlier[slice(*span)] for span in replaced)
    original = " ".join(first[slice(*span)] for span in find_clauses_about(first, claim)) or first
    values = read_stance(original).terms ^ read_stance(claim).terms  # What both have is the topic.
    taken = [*replaced, *(each[:2] for each in find_secrets(earlier))]
    for start, end in split_clauses(earlier) if replaced else ():
        clause = read_stance(earlier[start:end])
        is_taken = any(low < end and start < high for low, high in taken)
        names_a_value = clause.terms & values or clause.find_overturned(read_stance(original))
        is_tied = names_a_value or clause.is_news or AFTER_REASON.search(earlier, 0, start)
        if clause.terms and not (is_taken or is_tied):
            yield earlier[start:end]
