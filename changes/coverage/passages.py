"""The choice, in a change's pages, of the passage that no longer stands."""

from bisect import bisect_left
from typing import Any

from django.http import QueryDict

from changes.coverage.claims import find_clauses_about
from changes.coverage.covers import RecordSpan
from changes.models import Change
from changes.state.states import find_covered_passages, select_changes_touching
from spaces.lib.clauses import LIST, LIST_JOINT, split_clauses
from spaces.lib.spans import Span
from spaces.models import Record
from spaces.models.actor import Actor
from spaces.quotes import QuoteFinder
from spaces.text import records
from spaces.views.pages import SpanForm

CLAUSES_OFFERED = 40
OWN_WORDS = "words"  # In place of a span: the passage is the one that the field of this name quotes.


def describe_choices(target: RecordSpan, *, is_chosen: bool = False) -> dict[str, Any]:
    """Return the context of changes/parts/passage.html, or nothing if there is nothing to choose."""
    record = target.record
    is_message = record.kind == Record.Kind.MESSAGE
    spans = split_clauses(record.current.body)
    is_list = not is_message and LIST.search(record.current.body)
    if not (is_message or is_list or target.end or len(spans) > 1 or LIST_JOINT.search(record.current.body)):
        return {}
    spans = sorted({*spans, target.span}) if target.end else spans
    first = max(bisect_left(spans, target.span) - CLAUSES_OFFERED // 2, 0)
    choices = [RecordSpan(record, *span) for span in spans[first : first + CLAUSES_OFFERED]] if len(spans) > 1 else []
    is_whole = not target.end and (is_chosen or not (choices or is_list))
    covered = find_covered_passages(record.space, [record.pk])
    offered = [(each, select_changes_touching(covered, record.pk, each.span)) for each in choices]
    return {"may_choose": True, "extent": target, "choices": offered, "is_whole": is_whole}


def needs_choice(change: Change) -> bool:
    """Whether an agent or a model proposed to retire all of a statement that says several things.

    A memory may be meant whole: Xingxi has weighed its parts, and an agent that names one may have reworded it.
    """
    old = change.target.body
    if change.are_copies_chosen or change.end or len(split_clauses(old)) < 2:
        return False
    proposer = records.find_proposer(change.record)
    if not proposer or proposer.kind == Actor.Kind.OWNER:
        return False
    is_meant_whole = proposer.kind == Actor.Kind.XINGXI or find_clauses_about(old, change.record.current.body)
    return change.target.record.kind == Record.Kind.MESSAGE or not is_meant_whole


def read_passage(record: Record, fields: QueryDict) -> Span | None:
    """Return the passage of a record that a form names, if any."""
    if fields.get("passage") != OWN_WORDS:
        return read_span(fields.get("passage", ""))
    near = fields.get("near", "")
    quote = QuoteFinder(record.current).find(fields.get(OWN_WORDS, ""), near=int(near) if near.isdecimal() else 0)
    return quote.start, quote.end


def read_span(text: str) -> Span | None:
    """Read "start:end"."""
    start, _colon, end = text.partition(":")
    values = SpanForm({"start": start, "end": end}).values()
    return (values["start"], values["end"]) if text else None
