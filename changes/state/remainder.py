"""What still holds of a memory or a summary item, once changes have replaced parts of it.

It leaves recall whole, so the rest goes with the latest of those changes. The rest is never stored: it follows
each change that is confirmed or lifted, and goes when the memory is deleted.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from changes.models import Change
from changes.state.lines import CoverRow, find_covers_in_force
from spaces.db.sql import among, fetch
from spaces.lib import acting
from spaces.lib.clauses import HAN, find_remainder, has_same_words, split_clauses
from spaces.lib.limits import is_repeated_in
from spaces.lib.masking import find_secrets
from spaces.lib.spans import Span
from spaces.models import Record, Space, Version
from spaces.models.privacy import fetch_in_sight, in_sight_sql
from spaces.search.query.terms import extract_required_terms

GAP = " … "
NEXT_WORD = re.compile(r" ?\w")
_PARTLY_COVERED = f"""
    SELECT DISTINCT cover.change_id, record.id
    FROM changes_cover cover JOIN spaces_record record ON record.id = cover.record_id
    WHERE {among("cover.change_id", "keys")} AND cover."end" IS NOT NULL
        AND record.is_live AND record.kind IN ('memory', 'summary_item')"""
_COVERED_UNSEEN = f"""
    SELECT DISTINCT record.id
    FROM changes_change change
    JOIN spaces_record statement ON statement.id = change.record_id
    JOIN changes_cover cover ON cover.change_id = change.record_id
    JOIN spaces_record record ON record.id = cover.record_id
    WHERE change.space_id = %(space)s AND change.status = 'accepted' AND NOT {in_sight_sql("statement")}
        AND cover."end" IS NOT NULL AND record.is_live AND record.kind = 'memory'"""


class Remainder(NamedTuple):
    version: Version
    spans: list[Span]
    title: str  # unless it says a part that was replaced

    @property
    def text(self) -> str:
        """Its parts, with a gap between them, and after one that stops in the middle of a clause."""
        body = self.version.body
        rest = GAP.join(body[start:end] for start, end in self.spans)
        is_unfinished = rest[-1:].isalnum() and NEXT_WORD.match(body, self.spans[-1][1])
        rest = f"{rest}{GAP}".rstrip() if is_unfinished else rest
        # The title may give the rest its subject, or say the replaced part in other words, so it is not asserted.
        label = "{}［原标题：{}］" if HAN.search(rest) else "{} [old title: {}]"
        return label.format(rest.rstrip(".。"), self.title) if self.title and rest else rest


def find_partly_covered(change_ids: Collection[int]) -> dict[int, list[int]]:
    """Return the memories and summary items of which each of some changes covers a part."""
    found = defaultdict(list)
    for change_id, record_id in fetch(_PARTLY_COVERED, keys=list(change_ids)) if change_ids else ():
        found[change_id].append(record_id)
    return found


def find_covered_unseen(space: Space) -> frozenset[int]:
    """Return the memories of which another person's private change covers a part."""
    rows = fetch_in_sight(_COVERED_UNSEEN, space=space.pk) if acting.person_id() else ()
    return frozenset(key for (key,) in rows)


def find_remainder_of(version: Version, covers: list[CoverRow], statement: str) -> Remainder:
    """Return what no cover takes of a text, and a statement does not repeat. A cut must not bare a secret."""
    text = version.body
    taken = [(row.start, row.end or len(text)) for row in covers]
    said = [statement[start:end] for start, end in split_clauses(statement)]
    repeated = [span for span in split_clauses(text) if any(has_same_words(text[slice(*span)], each) for each in said)]
    secrets = [(each.start, each.end) for each in find_secrets(text)]
    replaced = extract_required_terms(" ".join(text[start:end] for start, end in taken))
    is_stale = is_repeated_in(version.title, text) or replaced & extract_required_terms(version.title)
    rest = find_remainder(text, [*taken, *repeated, *secrets])
    is_said = len(rest) == 1 and statement.rstrip(".。").endswith(text[slice(*rest[0])].rstrip(".。"))
    return Remainder(version, [] if is_said else rest, "" if is_stale else version.title)


def list_parts(change: Change) -> list[tuple[int, int | None]]:
    """Return where a change covers its target, in order."""
    return list(change.covers.filter(record=change.target.record_id).order_by("start").values_list("start", "end"))


def preview_remainder(change: Change) -> str:
    """Return what a change that waits would leave of its memory."""
    record = change.target.record
    own = [CoverRow.of_target(change)._replace(start=start, end=end) for start, end in list_parts(change)]
    covers = [*find_covers_in_force([record.pk]).get(record.pk, []), *own]
    is_part = change.end and record.kind == Record.Kind.MEMORY
    return find_remainder_of(change.target, covers, change.record.current.body).text if is_part else ""


def join_rest(statement: str, parts: list[str]) -> str:
    rest = "; ".join(part.rstrip(".。;；") for part in parts if part)
    if not (statement and rest):
        return statement or rest
    label = "（其余照旧：{}）" if HAN.search(statement) else "(Otherwise as before: {})"
    return f"{statement}\n{label.format(rest)}"
