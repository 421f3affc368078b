"""Tells which clauses of a text a change is about, so that it takes no other fact with it."""

from spaces.lib.clauses import has_same_words, list_words, split_clauses
from spaces.lib.spans import Span
from spaces.search.highlight import find_closest_clauses
from spaces.search.query.related import RELATED
from spaces.search.query.terms import extract_required_terms


def find_retired_claims(old: str, new: str) -> list[str]:
    """Return the clauses of an old statement that a new one replaces, or all of it as one if that cannot be told."""
    if (count := len(split_clauses(old))) < 2:
        return [old]
    kept = _clause_texts(new)
    replaced = [old[start:end] for start, end in find_clauses_about(old, new)]
    replaced = [claim for claim in replaced if not any(has_same_words(claim, clause) for clause in kept)]
    return replaced if 0 < len(replaced) < count else [old]


def find_clauses_about(text: str, statement: str) -> list[Span]:
    """Return the clauses of a text that are closest to each of a statement's, and any that restate those."""
    closest = {span for clause in _clause_texts(statement) for span in find_closest_clauses(text, clause)}
    claims = [text[start:end] for start, end in closest]
    return [
        (start, end)
        for start, end in split_clauses(text)
        if any(is_restatement(text[start:end], claim) for claim in claims)
    ]


def is_restatement(one: str, other: str) -> bool:
    """Whether two clauses differ only by order and related words, as "I work at Acme" and "Acme is my employer" do."""
    terms = extract_required_terms(one)
    others = extract_required_terms(other)
    return _are_related(terms - others, others - terms) and _are_related(others - terms, terms - others)


def is_taken_from(statement: str, text: str, claim: str) -> bool:
    """Whether a statement makes a claim, and says nothing that a text does not say in the same words."""
    own, said = ([list_words(clause) for clause in _clause_texts(each)] for each in (statement, text))
    return list_words(claim) in own and all(clause in said for clause in own)


def _are_related(terms: set[str], others: set[str]) -> bool:
    return all(any(other in RELATED.get(term, ()) for other in others) for term in terms)


def _clause_texts(text: str) -> list[str]:
    return [text[start:end] for start, end in split_clauses(text)]
