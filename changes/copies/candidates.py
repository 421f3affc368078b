"""Finds the passages that may say an old statement: by their words, and by what ties them to it."""

from collections.abc import Iterator
from dataclasses import dataclass

from changes.copies.source_copies import find_in_sources, says_same
from changes.coverage.answers import find_final_answers
from changes.coverage.claims import is_restatement, is_taken_from
from changes.coverage.covers import PARTIAL_KINDS, WITHHELD_KINDS, RecordSpan, find_quoted_passages, get_target
from changes.coverage.repeats import share
from changes.models import Cover, in_force
from changes.recall import Recall
from changes.state.states import get_states, list_changes
from spaces.lib import limits
from spaces.lib.clauses import has_same_words, split_clauses
from spaces.lib.sentences import CLAUSE_END, split_sentences
from spaces.models import Addition, Record, Space, Status
from spaces.quotes import through_excerpts
from spaces.search.engine import Search
from spaces.search.highlight import find_best_clause
from spaces.search.hits import Hit
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms
from spaces.search.scope import Scope

PER_KIND = 20
CLAUSES = 8
ANSWERS = 10
LIKENESS = 0.4
CLAUSE_LIKENESS = 0.6


@dataclass(frozen=True)
class Copy:
    extent: RecordSpan
    text: str
    is_ticked: bool = False

    @property
    def record(self) -> Record:
        return self.extent.record

    @property
    def is_source(self) -> bool:
        return self.record.kind == Record.Kind.SOURCE

    @property
    def value(self) -> str:
        """How a form names it."""
        return f"{self.record.uuid}:{self.extent.start}:{self.extent.end}" if self.extent.end else str(self.record.uuid)


def find_searched(space: Space, words: str) -> Iterator[Copy]:
    """What the owner's own search finds. Words that a message has verbatim are also offered by themselves."""
    for hit in _search(space, words):
        extents = _find_passages(hit.record, hit.start, hit.text, words)
        if (start := hit.text.find(words)) >= 0 and len(extract_required_terms(words)) > 1:
            span = (hit.start + start, hit.start + start + len(words))
            extents.append(RecordSpan.of(hit.record, span if hit.record.kind in PARTIAL_KINDS else None))
        yield from (Copy(each, each.text) for each in extents)
    yield from (Copy(each, each.text) for each in find_in_sources(space, words))


def find_alike(space: Space, claim: str) -> Iterator[Copy]:
    """What shares most words with a claim, or with one part of it. Those in the same words are ticked."""
    parts = [part for part in CLAUSE_END.split(claim) if len(extract_required_terms(part)) > 1]
    queries = {claim: LIKENESS} | (dict.fromkeys(parts[:CLAUSES], CLAUSE_LIKENESS) if len(parts) > 1 else {})
    for query, least in queries.items():
        for hit in _search(space, query):
            if hit.likeness >= least:
                extents = _find_passages(hit.record, hit.start, hit.text, query)
                yield from (Copy(each, each.text, has_same_words(each.text, claim)) for each in extents)
        yield from (Copy(each, each.text, says_same(each.text, claim)) for each in find_in_sources(space, query, least))


def find_repeats(message: Record, claim: str) -> Iterator[Copy]:
    """The clauses of a message that share much of a claim which it makes. Those that restate it are ticked."""
    if message.kind == Record.Kind.MESSAGE and message.is_live:
        for each in _find_passages(message, 0, message.current.body, claim):
            yield Copy(each, each.text, is_restatement(each.text, claim))


def find_quoted(owner: Record, claims: list[str]) -> Iterator[Copy]:
    """The words of messages that a record rests on, ticked, and what else in those messages is like its claims."""
    quoted = [each for each in find_quoted_passages(owner, claims) if each.record.is_live]
    yield from (Copy(each, each.text, is_ticked=True) for each in quoted)
    for message in dict.fromkeys(each.record for each in quoted):
        for claim in claims:
            yield from find_repeats(message, claim)


def find_dependent(space: Space, target: RecordSpan) -> Iterator[Copy]:
    """What rests on a statement however it is worded: what quotes it, and the answers that were given it.

    One that only repeats the target's message is ticked, since its other facts are still recalled from there.
    """
    citing = through_excerpts(target.record.current.cited_by.filter(target.touching()))
    for linked in (RecordSpan(each.owner) for each in citing.select_related("owner__current")):
        if linked.record.kind in WITHHELD_KINDS and linked.record.is_live:
            yield Copy(linked, linked.text, is_taken_from(linked.text, target.record.current.body, target.text))
    yield from (Copy(each, each.text) for each in map(RecordSpan, _find_answers(target.record)))
    # A change that quotes the target may say the old thing too. Covering that change's own target supersedes it.
    for resting in get_states(list_changes(space).filter(in_force(), pk__in=citing.values("owner"))):
        if resting.statement and not resting.successor and resting.change.target.record.is_live:
            yield Copy(get_target(resting.change), resting.statement)


def _search(space: Space, text: str) -> list[Hit]:
    query = Query(text[: limits.QUERY], is_literal=True)
    hits = [hit for own in Recall(space, query).find_all(WITHHELD_KINDS, PER_KIND).values() for hit in own]
    if more := _list_unrecalled_memories(space):
        hits += Search(space, query).find(Record.Kind.MEMORY, PER_KIND, Scope(records=more, with_unconfirmed=True))
    return sorted(hits, key=lambda hit: -hit.likeness)


def _list_unrecalled_memories(space: Space) -> frozenset[int]:
    """Return the proposals, and the memories of which a part has changed, whose rest is given with that change."""
    pending = space.memories.filter(status=Status.PENDING).values_list("pk", flat=True)
    parts = Cover.objects.filter(change__space=space, change__status=Status.ACCEPTED).exclude(end=None)
    changed = parts.filter(record__kind=Record.Kind.MEMORY, record__is_live=True).values_list("record", flat=True)
    return frozenset([*pending, *changed])


def _find_passages(record: Record, offset: int, text: str, claim: str) -> list[RecordSpan]:
    """All of a record or, of a message, each passage of `text` that says a claim or much of it, the surest first."""
    if record.kind != Record.Kind.MESSAGE:
        return [RecordSpan(record)]
    clauses = split_clauses(text)
    terms = extract_required_terms(claim)
    same = [
        span for span in [*clauses, *split_sentences(text), (0, len(text))] if has_same_words(text[slice(*span)], claim)
    ]
    near = [span for span in clauses if share(terms, extract_required_terms(text[slice(*span)])) >= LIKENESS]
    spans = [*same, *near] or [find_best_clause(text, claim) or (0, len(text))]
    return [RecordSpan.of(record, (offset + start, offset + end)) for start, end in dict.fromkeys(spans)]


def _find_answers(record: Record) -> list[Record]:
    """The assistant's turns after a message, and the latest ones for which a statement was recalled or added."""
    later = Record.objects.filter(thread=record.thread_id or 0, position__gt=record.position)
    following = later.order_by("position")[:1]
    given = Record.objects.filter(
        message__reply__references__version__record=record, message__reply__references__section__in=["M", "Q", "S"]
    )
    additions = Addition.objects.filter(version__record=record, event__message__isnull=False).order_by("-pk")
    prompts = [*additions.values_list("event__message", flat=True)[:ANSWERS], *[record.pk] * bool(record.thread_id)]
    final = Record.objects.filter(pk__in=find_final_answers(prompts))
    answers = [*following, *final, *given.distinct().order_by("-pk")[:ANSWERS]]
    return [each for each in answers if each.kind == Record.Kind.ANSWER]
