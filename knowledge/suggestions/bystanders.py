"""Finds the rules that were only said with another statement, and must not go when that is replaced."""

from dataclasses import replace
from itertools import takewhile

from changes.coverage.repeats import share
from knowledge.suggestions.grammar import Weight
from knowledge.suggestions.joints import DENIAL, split_rules
from knowledge.suggestions.stance import Stance, read_stance
from knowledge.suggestions.statements import Statement, find_statements
from knowledge.suggestions.terms import select_names
from spaces.lib.spans import Span
from spaces.search.query.work_subjects import get_subjects

CLAIMED = 0.5  # of a rule's terms


def split_off_rules(reversal: Statement, old: str) -> list[Statement]:
    """Return the news in a reversal, and then each rule before or after it that stands alone, if there are any.

    A change gives way whole to the next in its line, which would take those rules with it.
    """
    known = read_stance(old)
    spans = list(split_rules(reversal.text))
    stances = {span: read_stance(reversal.text[slice(*span)]) for span in spans}
    if not (first := next((span for span in spans if _is_about_change(stances[span], known)), None)):
        return []
    apart = {span: _find_rule(reversal, span, stances[first], known) for span in spans if span != first}
    before = list(takewhile(apart.get, spans))
    after = list(takewhile(apart.get, reversed(spans)))
    start, end = spans[len(before)][0], spans[-1 - len(after)][1]
    news = replace(reversal, text=reversal.text[start:end], start=reversal.start + start)
    rules = [rule for span in sorted([*before, *after]) if (rule := apart[span])]
    return [news, *rules] if rules and _names_a_successor(read_stance(news.text), known) else []


def list_unclaimed(statement: Statement, quoted: Span, claim: str) -> list[Statement]:
    """Return the rules in a statement that a claim leaves out. One in another language is known by its quote alone."""
    spans = list(split_rules(statement.text))
    terms = read_stance(claim).terms
    inside = [span for span in spans if statement.start + span[0] < quoted[1] and quoted[0] < statement.start + span[1]]
    shares = {span: share(read_stance(statement.text[slice(*span)]).terms, terms) for span in inside}
    claimed = [span for span in inside if shares[span] >= min(CLAIMED, max(shares.values()))]
    return [rule for span in spans if span not in claimed and (rule := _read_rule(statement, span))]


def _is_about_change(clause: Stance, old: Stance) -> bool:
    scraps = bool(clause.given_up) and not DENIAL.search(clause.text)
    return clause.is_news or scraps or bool(clause.terms & old.tools) or clause.differs(old) or clause.gives_up(old)


def _names_a_successor(news: Stance, old: Stance) -> bool:
    return bool(select_names(news.wanted - old.terms)) or news.differs(old)


def _find_rule(reversal: Statement, span: Span, news: Stance, old: Stance) -> Statement | None:
    """A rule may share the news's topic, but not its old or new thing."""
    clause = read_stance(reversal.text[slice(*span)])
    topic = (news.wanted & old.wanted) | {term for term in clause.terms if _names_a_subject(term)}
    is_tied = (clause.terms - topic) & (news.terms | old.terms) or _is_about_change(clause, old)
    return None if is_tied else _read_rule(reversal, span)


def _read_rule(whole: Statement, span: Span) -> Statement | None:
    """Return a part as a statement, if it stands alone. A denial of a single term, as "never on Fridays", does not."""
    text = whole.text[slice(*span)]
    fewest_terms = 2 if DENIAL.match(text) else 1
    found = find_statements(text, at_work=True) if len(read_stance(text).terms) >= fewest_terms else []
    if not (rule := next((each for each in found if not each.needs_context), None)):
        return None
    return replace(rule, start=whole.start + span[0] + rule.start, cue=replace(rule.cue, weight=Weight.FACT))


def _names_a_subject(term: str) -> bool:
    return any(term not in subject.tools for subject in get_subjects().get(term, ()))
