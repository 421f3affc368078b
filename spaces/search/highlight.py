"""Finds a query's words in the original text, in whatever form they stand there."""

from functools import lru_cache

from django.utils.html import format_html
from django.utils.safestring import SafeString

from spaces.lib.clauses import split_clauses
from spaces.lib.markup import mark
from spaces.lib.sentences import split, split_sentences
from spaces.lib.spans import Span, merge_spans
from spaces.search.index import analysis, vocabulary
from spaces.search.query import syntax
from spaces.search.query.related import STATES
from spaces.search.query.spelling import list_typed_words, resembles
from spaces.search.query.terms import extract_required_terms, is_wordlike, weigh_terms

LONGEST_SENTENCE = 240
MOST_GUESSED = 3  # A text that lacks more words than this was found by its others.


@lru_cache(maxsize=8)
def terms_of(query: str) -> set[str]:
    return extract_required_terms(syntax.parse(query)[0])


@lru_cache(maxsize=8)
def words_of(query: str) -> dict[str, str]:
    return list_typed_words(syntax.parse(query)[0])


def find_matches(text: str, query: str) -> list[Span]:
    terms = terms_of(query)
    spans: list[Span] = []
    for token in analysis.TOKEN.finditer(text) if terms else ():
        if not analysis.RUN.match(token[0]):
            spans += [token.span()] if terms.intersection(analysis.analyse(token[0]).split()) else []
            continue
        run = token[0].translate(analysis.SIMPLIFIED)
        spans += [
            (token.start() + at, token.start() + at + size)
            for size in (1, 2)
            for at in range(len(run) - size + 1)
            if run[at : at + size] in terms
        ]
    return spans


def find_shown_matches(text: str, query: str) -> list[Span]:
    """The matches and, for a word that the text lacks, what a search may have taken it for."""
    spans = find_matches(text, query)
    held = {term for start, end in spans for term in analysis.analyse(text[start:end]).split()}
    lacking = [word for word, term in words_of(query).items() if term not in held]
    for token in analysis.TOKEN.finditer(text) if 0 < len(lacking) <= MOST_GUESSED else ():
        if any(resembles(word, term) for term in analysis.analyse(token[0]).split() for word in lacking):
            spans.append(token.span())
    return sorted(spans)


def find_best_sentence(text: str, query: str) -> Span | None:
    """The sentence that holds most of the query's words, or the part of a long one that is around them."""
    spans = sorted(find_matches(text, query)) or find_shown_matches(text, query)

    def words_in(sentence: Span) -> int:
        return len({text[start:end].casefold() for start, end in spans if sentence[0] <= start < sentence[1]})

    parts = [part for each in split_sentences(text) for part in split(text, LONGEST_SENTENCE, *each)]
    return max(parts, key=words_in) if spans else None


def find_best_clause(text: str, statement: str) -> Span | None:
    """The clause that a statement or a query is about, or else its best sentence."""
    return next(iter(find_closest_clauses(text, statement)), None) or find_best_sentence(text, statement)


def find_closest_clauses(text: str, statement: str) -> list[Span]:
    """The clauses that share most with a statement, if any shares a word or a state such as where one lives."""
    wanted = weigh_terms(vocabulary.NOW_WORDS.sub(" ", statement))

    def closeness(span: Span) -> tuple[float, int]:
        held = weigh_terms(text[slice(*span)])
        shared = sum(wanted[term] for term in held if term in wanted and is_wordlike(term))
        has_same_state = any(term in wanted or not STATES[term].isdisjoint(wanted) for term in held if term in STATES)
        return shared + has_same_state, -len(held)

    scores = {span: closeness(span) for span in split_clauses(text)}
    best = max(scores.values(), default=(0, 0))
    return [span for span, score in scores.items() if score == best] if best[0] >= 1 else []


def _find_densest_window(text: str, spans: list[Span], size: int) -> int:
    """Where the `size` characters begin that have most of the spans, with a little before the first."""
    thickest = max(spans[:50], key=lambda at: sum(0 <= start - at[0] < size for start, _ in spans[:100]), default=None)
    return max(0, min(thickest[0] - size // 5, len(text) - size)) if thickest else 0


def cut_snippet(text: str, query: str, size: int) -> SafeString:
    """About `size` characters from where the matches are thickest, with the matches marked."""
    text = " ".join(text.split())
    spans = find_shown_matches(text, query)
    start = _find_densest_window(text, spans, size)
    shown = mark(text[start : start + size], [(low - start, high - start) for low, high in spans])
    return format_html("{}{}{}", "…" * bool(start), shown, "…" * (start + size < len(text)))


def cut_excerpt(text: str, query: str, size: int) -> str:
    """Up to `size` characters, word for word, from where the matches are thickest.

    It starts with a sentence where it can, so that no "if" or "not" is cut off.
    """
    if len(text) <= size:
        return text
    start = _find_densest_window(text, find_shown_matches(text, query), size)
    start = next((low for low, high in split_sentences(text) if start < high and start - low < size // 3), start)
    return text[slice(*next(split(text, size, start)))].strip()


def find_shared_words(text: str, query: str) -> list[str]:
    """The words of a text that a query has too."""
    return list(
        {text[start:end].casefold(): text[start:end] for start, end in merge_spans(find_matches(text, query))}.values()
    )
