"""The one check that a quote really stands in its source."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from operator import itemgetter

from django.db.models import F, IntegerField, Prefetch, Q, QuerySet
from django.db.models.functions import Least, Substr
from django.utils.translation import gettext as _

from spaces.lib import folding, limits, validation
from spaces.lib.errors import AppError
from spaces.lib.folding import FoldedText, positions, strip_markup
from spaces.lib.masking import MARKS
from spaces.lib.private_text import TAG
from spaces.lib.sentences import split_sentences
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Version
from spaces.text import excerpts
from spaces.text.outgoing import mask_passage, read_secrets

__all__ = [
    "Quote",
    "QuoteError",
    "QuoteFinder",
    "add_originals",
    "cite",
    "evidence",
    "explain_not_found",
    "find_author",
    "get_context",
    "is_cited",
    "prefetch_evidence",
    "replace_with_excerpts",
    "shareable",
    "through_excerpts",
]

SURROUNDINGS = 400
# The nearest passage is found by this much of a quote's start, and must be this alike, out of 100.
PROBE = 64
ALIKE = 60
STRUCK = re.compile(r"~~([^~\s][^~\n]*+)~~")


class QuoteError(AppError):
    pass


@dataclass(frozen=True)
class Quote:
    version: Version
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.version.body[self.start : self.end]

    @property
    def private_to(self) -> int | None:
        return self.version.record.private_to_id


class QuoteFinder:
    """Finds quotes in version.body[start:end]."""

    def __init__(self, version: Version, start: int = 0, end: int | None = None) -> None:
        self.version = version
        self.offset = start
        self.text = version.body[start:end]

    def find(self, quote: str, *, near: int = 0, limit: int = limits.QUOTE) -> Quote:
        """Find a quote: its first occurrence from `near` on, or else its first outside the assistant's turns."""
        quote = validation.check_text(quote, _("The quote"), limit).strip()
        if not (found := self.locate(quote, near) or self.locate(quote, 0)):
            # Only a source is shown: the rest of a message may be hidden or covered.
            is_source = self.version.record_id and not self.version.record.thread_id
            raise explain_not_found(quote, mask_passage(self.version, self.offset, self.text) if is_source else "")
        if not near and self.version.speaker_at(*found) == "assistant":
            found = next(filterfalse(self.is_assistants, self.occurrences(quote, 0)), found)
        result = Quote(self.version, *found)
        validation.check_text(result.text, _("The quote"), limit)
        return result

    def locate(self, quote: str, since: int) -> Span | None:
        return next(self.occurrences(quote, since), None)

    def still_says(self, quote: str) -> bool:
        """Whether the text has a quote, with no word of it struck out that was not so in the quote."""
        struck = [] if STRUCK.search(quote) else [match.span(1) for match in STRUCK.finditer(self.text)]
        found = ((start - self.offset, end - self.offset) for start, end in self.occurrences(quote, 0))
        return any(not any(low < end and start < high for low, high in struck) for start, end in found)

    def occurrences(self, quote: str, since: int) -> Iterator[Span]:
        """Each place of a quote from an offset on: the exact ones, then those that need forgiving."""
        since = max(since - self.offset, 0)
        for start in positions(self.text, quote, since):
            yield self.offset + start, self.offset + start + len(quote)
        for start, end in self.folded.occurrences(quote, since):
            yield self.offset + start, self.offset + end
        for start, end in self.plain.occurrences(strip_markup(_without_tags(quote)), since):
            yield self.offset + start, self.offset + end
        if self.masked:
            for start, end in self.masked.occurrences(strip_markup(_without_marks(quote)), since):
                yield self.offset + start, self.offset + end

    def is_assistants(self, span: Span) -> bool:
        """Whether a span touches one of the assistant's turns."""
        turns = self.assistant_turns
        at = bisect_right(turns, span[0], key=itemgetter(1))
        return at < len(turns) and turns[at][0] < span[1]

    @cached_property
    def assistant_turns(self) -> list[Span]:
        return list(self.version.section_set.filter(role="assistant").order_by("end").values_list("start", "end"))

    @cached_property
    def folded(self) -> FoldedText:
        return FoldedText(self.text)

    @cached_property
    def plain(self) -> FoldedText:
        return FoldedText(strip_markup(_without_tags(self.text)))

    @cached_property
    def masked(self) -> FoldedText | None:
        """The text without its secrets, in which a quote of what was handed out is found. None if it has none."""
        spans = [(start - self.offset, end - self.offset) for start, end, _mark in read_secrets(self.version)]
        return FoldedText(strip_markup(_without_marks(folding.drop(self.text, spans)))) if spans else None


def _without_tags(text: str) -> str:
    return folding.drop(text, (tag.span() for tag in TAG.finditer(text)))


def _without_marks(text: str) -> str:
    for mark in MARKS:
        text = text.replace(mark, folding.DROPPED * len(mark))
    return text


def explain_not_found(quote: str, text: str) -> QuoteError:
    """The refusal of a quote, with the passage of a text that is nearest to it."""
    message = _("The quote “%(quote)s” is not in its source. Copy one continuous passage, word for word.")
    message %= {"quote": limits.shorten(quote, 40)}
    if passage := _find_nearest(quote, text):
        message += " " + _("The nearest is “%(passage)s”.") % {"passage": limits.shorten(passage, 300)}
    return QuoteError(message)


def _find_nearest(quote: str, text: str) -> str:
    """The sentences of a text that are most like a quote, if any are."""
    from rapidfuzz.fuzz import partial_ratio_alignment  # Only a refusal pays for the import.

    if not (match := partial_ratio_alignment(quote[:PROBE], text, score_cutoff=ALIKE)):
        return ""
    origin = max(match.dest_start - PROBE, 0)
    end = match.dest_start + len(quote)
    around = text[origin : end + PROBE]
    kept = [span for span in split_sentences(around) if match.dest_start < origin + span[1] and origin + span[0] < end]
    return around[kept[0][0] : kept[-1][1]] if kept else ""


def cite(owner: Record, quotes: Iterable[Quote]) -> None:
    """Give a record evidence. A shared one cites an excerpt in place of private text."""
    quotes = quotes if owner.private_to_id else map(shareable, quotes)
    citations = [Citation(owner=owner, version=q.version, start=q.start, end=q.end, quote=q.text) for q in quotes]
    Citation.objects.bulk_create(citations, ignore_conflicts=True)


def shareable(quote: Quote) -> Quote:
    """Return a quote as it is or, if it is private, as an excerpt: a source that holds its words alone."""
    if not quote.private_to:
        return quote
    return Quote(*excerpts.make_excerpt(quote.version, quote.start, quote.end))


def find_author(quotes: Iterable[Quote]) -> int | None:
    """The person whose private text is among some quotes, if any is."""
    return next(filter(None, (quote.private_to for quote in quotes)), None)


def replace_with_excerpts(owner: Record) -> None:
    """Point a record that has become shared at excerpts of the private text that it cites."""
    private = owner.citations.exclude(version__record__private_to=None).select_related("version__record")
    for citation in private:
        quote = shareable(Quote(citation.version, citation.start, citation.end))
        citation.version = quote.version
        citation.start = quote.start
        citation.end = quote.end
        citation.save()


def add_originals(citations: QuerySet[Citation]) -> QuerySet[Citation]:
    """Some citations, and those of the excerpts that they cite."""
    return Citation.objects.filter(Q(pk__in=citations) | Q(owner__in=citations.values("version__record")))


def is_cited(owner: Record, quote: Quote) -> bool:
    """Whether a record has a quote, itself or as an excerpt."""
    citations = add_originals(owner.citations.all())
    return citations.filter(version=quote.version, start=quote.start, end=quote.end).exists()


def through_excerpts(citations: QuerySet[Citation]) -> QuerySet[Citation]:
    """Some citations, and those that cite the excerpts among their owners."""
    owners = Version.objects.filter(record__in=citations.values("owner"))
    return Citation.objects.filter(Q(pk__in=citations) | Q(version__in=owners))


def evidence() -> QuerySet[Citation]:
    """Citations with what is needed to name their sources, and say who wrote them, but not the sources' bodies."""
    return Citation.objects.select_related("version__record__thread", "version__record__source").defer("version__body")


def prefetch_evidence(path: str = "citations") -> Prefetch:  # type: ignore[type-arg]
    return Prefetch(path, evidence())


def get_context(owner: Record, surroundings: int = SURROUNDINGS) -> QuerySet[Citation]:
    """The owner's citations, each with the text `before` and `after` it."""
    before = Least(F("start"), surroundings, output_field=IntegerField())
    return (
        evidence()
        .filter(owner=owner)
        .annotate(
            before=Substr("version__body", F("start") - before + 1, before),
            after=Substr("version__body", F("end") + 1, surroundings),
        )
    )
