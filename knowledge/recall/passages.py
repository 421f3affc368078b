"""Chooses the passages of sources that go to a model, beside the memories that it is given."""

from collections.abc import Iterator
from dataclasses import replace

from changes.coverage.repeats import find_repeated_changes
from changes.recall import Recall
from changes.state.loading import has_changes
from changes.state.states import deduplicate_changes
from knowledge.memories.search_scope import KnowledgeScope
from knowledge.models import Source
from knowledge.recall.items import RecallItem
from knowledge.recall.ranking import PER_KIND, add_changes, rank_items
from knowledge.recall.relevance import is_relevant
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import Span
from spaces.models import Citation, Record
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query.terms import EVERYDAY_TERMS, extract_content_tokens, extract_required_terms
from spaces.text.outgoing import mask_hit

# The others speak through their memory or their change, and only while that is confirmed.
DIRECT = KnowledgeScope(except_channels=(Source.Channel.SUBMISSION, Source.Channel.EXPLANATION))


def choose_passages(recall: Recall, limit: int, memories: list[Record]) -> list[RecallItem]:
    """The best passages, each with the changes that bear on it, and without the words that `memories` cite."""
    space = recall.space
    citations = list(
        Citation.objects.filter(owner__in=memories).select_related("version__record").defer("version__body")
    )
    items = [
        replace(item, hit=hit)
        for item in rank_items(recall, [Record.Kind.SOURCE], PER_KIND, DIRECT)
        if _is_wanted(recall, item) and mask_hit(item.hit) and (hit := _cut_uncited(recall, item.hit, citations))
    ][:limit]
    add_changes(space, items, None)
    if has_changes(space):
        for item in items:  # A note can say the old thing though nothing cites it.
            item.changes = deduplicate_changes([*item.changes, *find_repeated_changes(space, item.hit.text)])
    return items


def _is_wanted(recall: Recall, item: RecallItem) -> bool:
    """Small talk such as "OK, thanks" is matched in full by chance, so everyday words alone must match a title."""
    is_everyday = EVERYDAY_TERMS.issuperset(extract_content_tokens(recall.query.text))
    return not item.is_weak and (not is_everyday or bool(recall.strength.held_by(item.title)))


def _cut_uncited(recall: Recall, hit: Hit, citations: list[Citation]) -> Hit | None:
    """The hit or, if it is cited, its longest other part that still matches and is more than a heading."""
    if not (cited := list(_find_cited_spans(hit, citations))):
        return hit
    parts = [hit.within(start, end, analyse(hit.text[start:end])) for start, end in find_spans_outside(hit.text, cited)]
    known = extract_required_terms(f"{hit.record.current.title}\n{recall.query.text}")
    telling = [
        part for part in parts if is_relevant(part, recall.strength) and extract_required_terms(part.text) - known
    ]
    return max(telling, key=lambda part: len(part.text), default=None)


def _find_cited_spans(hit: Hit, citations: list[Citation]) -> Iterator[Span]:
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
