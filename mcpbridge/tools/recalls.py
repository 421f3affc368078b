"""The recall that each tool for one kind of record makes, which the Agents page then shows."""

from dataclasses import replace
from datetime import datetime

from django.db.models import Q

from changes.recall import Recalled, recall
from knowledge.experience import recall_log
from spaces.models import Record, Space
from spaces.models.actor import Actor
from spaces.text.outgoing import mask_hit

KINDS = {
    "context_get": Record.Kind.MEMORY,
    "source_search": Record.Kind.SOURCE,
    "conversation_recall": Record.Kind.MESSAGE,
    "summary_recall": Record.Kind.SUMMARY_ITEM,
}


def logged_recall(
    space: Space, caller: Actor, tool: str, query: str, limit: int, as_of: datetime | None, among: Q | None = None
) -> Recalled:
    found = _mask_hits(recall(space, KINDS[tool], query, limit, as_of, among))
    served = [*map(recall_log.Served.of, found.hits), *(recall_log.Served(c.change.pk, False) for c in found.changes)]
    recall_log.log(space, caller, tool, found.query.text, served)
    return found


def _mask_hits(found: Recalled) -> Recalled:
    rows = [(masked, changes) for hit, changes in found.rows if (masked := mask_hit(hit))]
    beside = {position: changes for position, (_hit, changes) in enumerate(rows)}
    return replace(found, hits=[hit for hit, _changes in rows], beside=beside)
