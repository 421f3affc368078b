"""Searches one shelf. It knows nothing of changes or switches: recall, in the changes app, supplies those."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Substr

from spaces.models import Passage, Record, Shelf, Space
from spaces.search import postings
from spaces.search.query import check_query, required_terms, weighted_terms
from spaces.search.scoring import Candidate, Scorer

POOL = 120
MOST_TERMS = 48
# A record's further passages must be much better than another record's first.
REPEAT_DISCOUNT = 0.6


@dataclass(frozen=True)
class Hit:
    record: Record  # with its current version, whose body is deferred
    start: int
    end: int
    text: str
    is_whole: bool
    score: float = 0.0
    coverage: float = 0.0  # the share of the query that it holds
    by_context: bool = False
    # The whole words of the query that it holds, as needles, each with a rarity from 0 to 1.
    matched: Mapping[str, float] = field(default_factory=dict)


def search(space: Space, kind: str, query: str, limit: int, allowed: Q) -> list[Hit]:
    """The best passages that pass `allowed`, a condition on Passage; for an empty query, the newest."""
    if not check_query(query):
        return newest(space, kind, limit, allowed)
    ranked = rank(space, kind, query, limit, allowed, max(POOL, 2 * limit))
    return hits_for(best_of(ranked, limit, once=kind != Record.Kind.SOURCE))


def best_records(space: Space, kind: str, query: str, limit: int, allowed: Q) -> list[int]:
    """A lighter search, for a side list."""
    return [found.record_id for found in best_of(rank(space, kind, query, limit, allowed, 3 * limit), limit, once=True)]


def rank(space: Space, kind: str, query: str, limit: int, allowed: Q, pool_size: int) -> list[Candidate]:
    from spaces.search.candidates import ranked_batches  # numpy would slow every start.

    if not (shelf := Shelf.objects.filter(space=space, kind=kind).first()):
        return []
    wanted = weighted_terms(query)
    terms = sorted(postings.look_up(shelf.pk, wanted), key=lambda term: term.passages)[:MOST_TERMS]
    if not terms:
        return []
    scorer = Scorer(shelf, wanted, terms)
    pool: list[Candidate] = []
    for ids in ranked_batches(shelf.pk, terms, scorer.weights, pool_size):
        rows = Passage.objects.filter(allowed, pk__in=postings.id_list(ids))
        fields = rows.values_list("pk", "record_id", "record__thread_id", "length", "heading", "words")
        pool += [Candidate(*row) for row in fields]
        if len({candidate.record_id for candidate in pool}) >= limit or len(pool) >= 10 * POOL:
            break
    for candidate in pool:
        scorer.score(candidate)
    return [candidate for candidate in pool if scorer.is_match(candidate)]


def best_of(candidates: list[Candidate], limit: int, *, once: bool) -> list[Candidate]:
    seen: Counter[int] = Counter()
    kept = []
    for candidate in sorted(candidates, key=best_first):
        if not (once and seen[candidate.record_id]):
            candidate.score *= REPEAT_DISCOUNT ** seen[candidate.record_id]
            kept.append(candidate)
        seen[candidate.record_id] += 1
    return sorted(kept, key=best_first)[:limit]


def best_first(candidate: Candidate) -> tuple[float, int]:
    return -candidate.score, -candidate.passage_id


def with_text(passages: QuerySet[Passage]) -> dict[int, tuple[Record, int, int, str, bool]]:
    """Cuts the text in the database, since a source's body can run to megabytes."""
    rows = (
        passages.select_related("record__current", "record__thread")
        .defer("heading", "words", "record__aliases", "record__current__body")
        .annotate(text=Substr("record__current__body", F("start") + 1, F("end") - F("start") + 1))
    )
    found = {}
    for row in rows:  # The character read past the end tells whether the body goes on.
        size = row.end - row.start
        found[row.pk] = (row.record, row.start, row.end, row.text[:size], row.start == 0 and len(row.text) == size)
    return found


def hits_for(candidates: list[Candidate]) -> list[Hit]:
    if not candidates:
        return []
    texts = with_text(Passage.objects.filter(pk__in=[candidate.passage_id for candidate in candidates]))
    return [
        Hit(*texts[candidate.passage_id], candidate.score, candidate.coverage, candidate.by_context, candidate.matched)
        for candidate in candidates
        if candidate.passage_id in texts  # Another process may have deleted it meanwhile.
    ]


def newest(space: Space, kind: str, limit: int, allowed: Q) -> list[Hit]:
    earlier = Passage.objects.filter(record=OuterRef("record"), pk__lt=OuterRef("pk"))
    first_passages = Passage.objects.filter(allowed, ~Exists(earlier), record__space=space, record__kind=kind)
    return [Hit(*row) for row in with_text(first_passages.order_by("-record__at", "-record_id")[:limit]).values()]


def holding_every_word(space: Space, kind: str, query: str) -> QuerySet[Passage]:
    """For the library, where a search narrows a list rather than ranks it."""
    from spaces.search.candidates import holding_all

    required = required_terms(check_query(query))
    shelf = Shelf.objects.filter(space=space, kind=kind).first()
    if not shelf or not required or len(terms := postings.look_up(shelf.pk, required)) < len(required):
        return Passage.objects.none()
    return Passage.objects.filter(pk__in=postings.id_list(holding_all(shelf.pk, terms)))
