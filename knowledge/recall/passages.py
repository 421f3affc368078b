"""Chooses the passages of sources that go to a model, beside the memories that it is given."""

from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Q

from changes.coverage.repeats import repeated_by
from changes.state.states import distinct_changes, has_changes
from knowledge.models import Source
from knowledge.recall.items import RecallItem
from knowledge.recall.ranking import PER_KIND, Ranking, add_changes
from spaces.lib.sentences import outside
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Space
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query import Query
from spaces.search.query.terms import EVERYDAY_TERMS, content_tokens, required_terms
from spaces.text.outgoing import mask_hit

# These speak through their memory or their change, and only while that is confirmed.
INDIRECT = Q(record__source__channel__in=[Source.Channel.SUBMISSION, Source.Channel.EXPLANATION])


def choose_passages(space: Space, query: Query, limit: int, memories: list[Record]) -> list[RecallItem]:
    """The best passages, each with the changes that bear on it, and without the words that `memories` cite."""
    ranking = Ranking(space, query, "", None, ~INDIRECT, once=False)
    citations = list(
        Citation.objects.filter(owner__in=memories).select_related("version__record").defer("version__body")
    )
    items = [
        replace(item, hit=hit)
        for item in ranking.ranked([Record.Kind.SOURCE], PER_KIND)
        if is_wanted(ranking, item) and mask_hit(item.hit) and (hit := uncited(ranking, item.hit, citations))
    ][:limit]
    add_changes(space, items, None)
    if has_changes(space):
        for item in items:  # A note can say the old thing though nothing cites it.
            item.changes = distinct_changes([*item.changes, *repeated_by(space, item.hit.text)])
    return items


def is_wanted(ranking: Ranking, item: RecallItem) -> bool:
    """Small talk such as "OK, thanks" is matched in full by chance, so everyday words alone must match a title."""
    is_everyday = EVERYDAY_TERMS.issuperset(content_tokens(ranking.query.text))
    return not item.is_weak and (not is_everyday or bool(ranking.scorer.held_by(item.title)))


def uncited(ranking: Ranking, hit: Hit, citations: list[Citation]) -> Hit | None:
    """The hit or, if it is cited, its longest other part that still matches and is more than a heading."""
    if not (cited := list(cited_spans(hit, citations))):
        return hit
    parts = [hit.within(start, end, analyse(hit.text[start:end])) for start, end in outside(hit.text, cited)]
    known = required_terms(f"{hit.record.current.title}\n{ranking.query.text}")
    telling = [part for part in parts if ranking.is_enough(part) and required_terms(part.text) - known]
    return max(telling, key=lambda part: len(part.text), default=None)


def cited_spans(hit: Hit, citations: list[Citation]) -> Iterator[Span]:
    """Where the citations stand in a hit's text. One of its file's earlier text is found by its words."""
    for citation in citations:
        cited = citation.version.record
        if cited == hit.record and citation.start < hit.end and hit.start < citation.end:
            yield max(citation.start - hit.start, 0), citation.end - hit.start
        elif cited.replaced_by_id == hit.record.pk:
            if (start := hit.text.find(citation.quote)) >= 0:
                yield start, start + len(citation.quote)
            elif hit.text in citation.quote:
                yield 0, len(hit.text)
