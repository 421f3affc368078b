"""Chooses the raw chat that a prompt is given. It is mostly old orders, which mislead, so most prompts get none."""

import re
from collections.abc import Iterator
from dataclasses import replace

from changes.recall import Recall
from knowledge import suggestions
from knowledge.recall import ranking
from knowledge.recall.delivery import Reason, Recipient
from knowledge.recall.items import RecallItem, drop_rejected, mask_items
from knowledge.recall.overruled import add_later_words, list_later_reversals
from knowledge.recall.rejections import Rejections
from spaces.lib import limits
from spaces.lib.sentences import split_sentences
from spaces.models import Record, Space
from spaces.search.index.analysis import analyse
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms
from spaces.search.query.work_words import cut_middle
from spaces.search.scope import Scope

Kind = Record.Kind

CANDIDATES = 20
# How many of each kind. The last two are only named: nobody vouches for their text, and the agent may have a shell.
MOST = {Kind.MESSAGE: 4, Kind.ANSWER: 1, Kind.SOURCE: 1}
MOST_STATEMENTS = 2
MOST_CHECKED = 6  # statements, since each costs a search
# What a match needs. docs/performance.md says how these were chosen.
WEIGHT = 0.78
FOCUS = 0.48
# More is asked of what nobody asked for, of raw material, which matches by chance, and of another repository's.
STRICTNESS = 1.5
NEW_WORDS = 2

_ASKING = r"(?:^|[,:;] |\b(?:and|but|so) )(?:what|which|when|where|who|whom|why|how|did|have|has|had|was|were)\b"
ABOUT_THE_PAST = re.compile(
    rf"{_ASKING}.*\b(?:(?:did|had|was|were|have)(?:n't)? (?:i|we)|(?:i|we) (?:\w+ed|chose|said|made|had|did))\b"
    r"|^(?:did|have|had|was|were)(?:n't)? (?:i|we)\b"
    rf"|{_ASKING}.*\b(?:last (?:time|week|month|year|session)|the other day|yesterday|previously|ago)\b"
    r"|\b(?:(?:do|can) you (?:remember|recall)|remind me|remember (?:when|how|what)|we (?:discussed|talked about))\b"
    r"|\b(?:like|as|same as) (?:(?:i|we|you) did )?last time\b"
    r"|\bour (?:previous|last|earlier) (?:chat|conversation)"
    r"|记[得不].*[吗么得]|(?:上次|上回|之前|以前|当时|那天|[昨前]天|上周|上个月).*(?:什么|怎么|为什么|哪|多少|谁|来着)"
    r"|[像和跟同]上[次回]"
)
# The verbs by which one asks about the past. The earlier message seldom has them, so they are not searched for.
RECALLING = re.compile(r"(?i)\b(?:decided?|agreed?|discuss(?:ed)?|say|said|again)\b|决定|讨论|说过|来着")
ABOUT_ONESELF = re.compile(
    r"\b(?:what|which|when|where|who|how (?:many|much|long|often|old))\b(?!.*\b(?:should|can|could) (?:i|we)\b)"
    r".*\b(?:i|my|me)\b|(?<![帮给])我(?!们).*(?:什么|哪|多少|几|谁|多[大久])"
)


def choose_earlier_words(recipient: Recipient, prompt: str) -> list[tuple[Reason, RecallItem]]:
    """Return lasting statements that bear on a prompt or, if it asks about the past, whatever answers it."""
    text = cut_middle(prompt, limits.QUERY)
    sentences = [text[start:end].lower() for start, end in split_sentences(text)]
    is_about_past = any(map(ABOUT_THE_PAST.search, sentences))
    is_personal = any(map(ABOUT_ONESELF.search, sentences))
    # Words alone: in one repository, every old order is near in meaning.
    query = Query(RECALLING.sub(" ", text) if is_about_past else text, by_meaning=False, is_literal=True)
    recall = Recall(recipient.space, query)
    others = Scope(except_threads=frozenset([recipient.thread.pk] if recipient.thread else []), except_scripted=True)
    kinds = [Kind.MEMORY, *(MOST if is_about_past or is_personal else [Kind.MESSAGE, Kind.SOURCE])]
    found: list[tuple[Reason, RecallItem]] = []
    for item in ranking.rank_items(recall, kinds, CANDIDATES, others, recipient.repository)[:CANDIDATES]:
        if item.is_weak or item.record.kind == Kind.MEMORY:  # A memory is there to stand for the words that it cites.
            continue
        if is_about_past or item.record.kind == Kind.SOURCE or (is_personal and not item.repository):
            found.append((Reason.MATCH if item.record.kind == Kind.MESSAGE else Reason.NAMED, item))
        elif item.record.kind == Kind.MESSAGE:
            found += [(Reason.STATEMENT, each) for each in _cut_statements(recipient.space, item)]
    return _select(recall, others, [(reason, item) for reason, item in found if _is_strong(recall, reason, item)])


def _cut_statements(space: Space, item: RecallItem) -> Iterator[RecallItem]:
    """Only a message's first passage is read, since a later one may lie inside what was pasted."""
    for each in suggestions.find_statements(item.hit.text, at_work=bool(item.repository)) if not item.hit.start else ():
        is_lasting = not (each.is_hint or each.needs_context or (item.is_elsewhere and each.is_local))
        if is_lasting and not suggestions.was_deleted(space, each):
            is_all = item.hit.is_whole and each.text == item.hit.text
            yield item if is_all else replace(item, hit=item.hit.within(each.start, each.end, analyse(each.text)))


def _select(recall: Recall, scope: Scope, found: list[tuple[Reason, RecallItem]]) -> list[tuple[Reason, RecallItem]]:
    """Keep a few that each say something new, with what overrules them and without what must not be given."""
    items = [item for _reason, item in found]
    ranking.add_changes(recall.space, items, None)
    add_later_words(recall.space, items)
    rejections = Rejections(recall.space)
    for statement in [item for reason, item in found if reason == Reason.STATEMENT and not item.later][:MOST_CHECKED]:
        reversals = drop_rejected(rejections, list_later_reversals(recall.space, statement, scope))
        statement.later = next((each.hit for each in reversals), None)
    told = extract_required_terms(recall.query.text)
    chosen: list[tuple[Reason, RecallItem]] = []
    for reason, whole in found:
        for item in mask_items(drop_rejected(rejections, [whole])):
            kind = Kind(item.record.kind)
            terms = extract_required_terms(item.hit.text) if kind == Kind.MESSAGE else set()
            most = MOST_STATEMENTS if reason == Reason.STATEMENT else MOST[kind]
            has_room = sum(each.record.kind == kind for _reason, each in chosen) < most
            is_news = kind != Kind.MESSAGE or len(terms - told) >= NEW_WORDS
            if has_room and is_news and _is_strong(recall, reason, item):  # Words that were cut out count for nothing.
                chosen.append((reason, item))
                told |= terms
    return chosen


def _is_strong(recall: Recall, reason: Reason, item: RecallItem) -> bool:
    strength = recall.strength.measure(item.hit.held)
    scale = STRICTNESS if item.is_elsewhere or reason != Reason.MATCH else 1
    scale *= STRICTNESS if item.record.kind == Kind.SOURCE else 1
    is_all_asked = reason == Reason.MATCH and strength.share == 1
    return (
        (strength.words >= 2 or is_all_asked) and strength.weight >= WEIGHT * scale and strength.focus >= FOCUS * scale
    )
