"""Masks a passage of stored text by the secrets of the whole text, whose tags and labels may lie outside it."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from django.db.models import Q

from spaces.lib import limits
from spaces.lib.credentials.echoes import mask_echoes
from spaces.lib.masking import MARKS, PRIVATE_MARK, Secret, find_secrets, mask
from spaces.lib.private_text import (
    ANY_COPY,
    COPY,
    find_private,
    list_numbers,
    read_private,
    strip_copy_tags,
    strip_private,
)
from spaces.lib.sentences import find_spans_outside, split_sentences
from spaces.lib.spans import Span, merge_spans
from spaces.models import Record, Version
from spaces.search.hits import Hit
from spaces.search.index.analysis import analyse
from spaces.search.query.terms import extract_required_terms

__all__ = [
    "cut_out",
    "find_secret_terms",
    "keep_quotes_secret",
    "keep_secret",
    "list_guarded_terms",
    "mask_heading",
    "mask_hit",
    "mask_passage",
    "mask_repeats",
    "read_secrets",
]

SHORT = 20_000  # characters, which are scanned in less time than a query takes


def read_secrets(version: Version) -> Sequence[Secret]:
    """Return the secrets of a stored text. A source can run to megabytes, so each process scans it once."""
    if _is_earlier(version):
        record = version.record
        return _scan_earlier_text(version.pk, version.created_at, record.replaced_by_id or record.pk, record.current_id)
    if "body" not in version.get_deferred_fields() and len(version.body) <= SHORT:
        return find_secrets(version.body)
    return _scan(version.pk, version.created_at)


def mask_passage(version: Version, start: int, text: str) -> str:
    """Mask the `text` that stands at `start` in a version."""
    return mask(text, read_secrets(version), start) if text else ""


def mask_heading(version: Version) -> str:
    """Mask a version's heading. If a file's or a memory's latest title is private, so are its earlier ones."""
    if _is_earlier(version) and find_private((version.record.replaced_by or version.record).current.title):
        return PRIVATE_MARK
    return mask(version.heading)


def mask_repeats(text: str, *cited: Version) -> str:
    """Mask the credentials of some stored texts where an agent's words repeat them. It may have read their files."""
    return mask_echoes(text, of="\n\n".join(each.body for each in set(cited) if read_secrets(each)))


def cut_out(version: Version, start: int, passage: str) -> tuple[str, int]:
    """Return a passage as a text of its own, and its offset in that. It gets tags if its own stay behind."""
    if mask(passage) == mask_passage(version, start, passage):
        return passage, 0
    return COPY.format(passage), COPY.index("{}")


def list_guarded_terms(text: str) -> set[str]:
    """Return the terms by which one text is known to repeat another's secret."""
    return extract_required_terms(text) | list_numbers(text)


def find_secret_terms(version: Version, start: int, passage: str) -> set[str]:
    """Return the terms that masking takes from a passage."""
    if (shown := mask_passage(version, start, passage)) == passage:
        return set()
    terms = list_guarded_terms(passage) - list_guarded_terms(shown)
    if latest := version.record.replaced_by:  # An earlier text is masked by whole sentences, and keeps its own tags.
        terms -= _list_open_terms(latest.current_id, latest.current.created_at)
    return terms


def keep_secret(
    title: str, body: str, version: Version, start: int, passage: str, *, title_limit: int
) -> tuple[str, str]:
    """Put private tags around what the owner wrote of a passage, if it repeats words that are masked there.

    A title goes with its body, since it may say the same in other words.
    """
    if not (secret_terms := find_secret_terms(version, start, passage)):
        return title, body
    in_title, in_body = (secret_terms & list_guarded_terms(mask(text)) for text in (title, body))
    if (in_title or in_body) and not ANY_COPY.fullmatch(title):
        title = limits.shorten_private(title.strip() or limits.derive_title(body), title_limit)
    return title, COPY.format(strip_copy_tags(body).strip()) if in_body else body


def keep_quotes_secret(title: str, body: str, owner: Record, *, title_limit: int) -> tuple[str, str]:
    """Do the same for each passage that a record quotes."""
    for each in owner.citations.select_related("version__record"):
        title, body = keep_secret(title, body, each.version, each.start, each.quote, title_limit=title_limit)
    return title, body


def mask_hit(hit: Hit) -> Hit | None:
    """Mask a hit, or return None if only its secrets matched: to return it would confirm a guess at them."""
    text = mask(hit.text) if hit.is_whole else mask_passage(hit.record.current, hit.start, hit.text)
    if text == hit.text:
        return hit
    if hit.score and not _analyse_masked(text).strip():
        return None
    stored = analyse(hit.text)
    shown = _analyse_masked(f"{mask(hit.record.heading)}\n{text}")
    secret_terms = {term for term in hit.held if term in stored and term not in shown}
    if secret_terms and secret_terms.issuperset(hit.matched or hit.held):
        return None
    return replace(hit, text=text, held=hit.held - secret_terms)


def _is_earlier(version: Version) -> bool:
    """Whether a stored text has been followed by another version of its record, or another text of its file."""
    return bool(version.pk and (version.record.replaced_by_id or version.record.current_id != version.pk))


@lru_cache(maxsize=4_096)
def _scan(version_id: int, _created_at: datetime) -> Sequence[Secret]:
    """The time is part of the cache's key, since a restore or a rollback can give a key to another text."""
    body = Version._base_manager.filter(pk=version_id).values_list("body", flat=True).first()
    if body is None:  # It was deleted since its passage was read.
        return [Secret(0, sys.maxsize, PRIVATE_MARK)]
    return find_secrets(body)


@lru_cache(maxsize=256)
def _scan_earlier_text(version_id: int, created_at: datetime, latest_id: int, _current_id: int) -> Sequence[Secret]:
    """What any text of a file or a memory marks as private is so in its earlier ones, until its latest says it openly.

    The current version is part of the cache's key, since a memory is edited under one id.
    """
    own = _scan(version_id, created_at)
    bodies = Version._base_manager.values_list("body", flat=True)
    texts = Record._base_manager.filter(Q(pk=latest_id) | Q(replaced_by=latest_id))
    tagged = bodies.filter(record__in=texts, body__icontains="private")
    if not (private := "\n".join(filter(None, map(read_private, tagged.iterator())))):
        return own
    public = strip_private(bodies.filter(record=latest_id).order_by("number").last() or "")
    terms = list_guarded_terms(private) - list_guarded_terms(public)
    hidden = set(_list_sentences(private).values()) - set(_list_sentences(public).values())
    marks = {(each.start, each.end): each.mark for each in own}
    earlier = _list_sentences(bodies.filter(pk=version_id).first() or "")
    found = [span for span, text in earlier.items() if text in hidden or terms & list_guarded_terms(text)]
    return [Secret(*span, marks.get(span, PRIVATE_MARK)) for span in merge_spans([*found, *marks])]


@lru_cache(maxsize=4)
def _list_open_terms(version_id: int, _created_at: datetime) -> set[str]:
    """Return the terms that a text has only outside its secrets."""
    body = Version._base_manager.values_list("body", flat=True).get(pk=version_id)
    return list_guarded_terms(mask(body)) - list_guarded_terms(read_private(body))


def _list_sentences(text: str) -> dict[Span, str]:
    """Return the sentences outside a text's private parts, since a closing tag would run two together."""
    parts = find_spans_outside(text, find_private(text))
    spans = ((low + start, low + end) for low, high in parts for start, end in split_sentences(text[low:high]))
    return {span: text[slice(*span)] for span in spans}


def _analyse_masked(text: str) -> str:
    for mark in MARKS:
        text = text.replace(mark, " ")
    return analyse(text)
