"""How many items wait in Review. Every page, brief and `recall` says so, which is why one statement counts them all."""

from django.utils import timezone

from changes.state.conditions import COVERS_IN_FORCE
from spaces.accounts import roles
from spaces.models import Role, Space
from spaces.models.privacy import fetch_in_sight, in_sight_sql


def _is_decidable(alias: str) -> str:
    return f"{in_sight_sql(alias)} AND (%(is_reviewer)s OR {alias}.private_to_id IS NOT NULL)"


def _is_shown(thread: str) -> str:
    return f"({thread}.id IS NULL OR (%(chat_recall)s AND {thread}.recall_enabled))"


# Each part counts what one queue's `pending` lists.
_COUNT = f"""SELECT (
    SELECT count(*) FROM knowledge_memory memory
    WHERE space_id = %(space)s AND status = 'pending' AND {_is_decidable("memory")}
) + (
    SELECT count(*) FROM knowledge_flag flag JOIN spaces_record record ON record.id = flag.memory_id
    WHERE %(is_reviewer)s AND flag.space_id = %(space)s AND flag.is_open AND record.is_live
        AND NOT EXISTS (SELECT 1 FROM {COVERS_IN_FORCE})
) + (
    SELECT count(*) FROM knowledge_relation relation
    JOIN knowledge_memory source ON source.record_id = relation.source_id
    JOIN knowledge_memory target ON target.record_id = relation.target_id
    WHERE %(is_reviewer)s AND relation.space_id = %(space)s AND relation.status = 'pending'
        AND source.status <> 'archived' AND target.status <> 'archived'
) + (
    SELECT count(*) FROM chat_summary summary JOIN chat_session chat ON chat.thread_id = summary.session_id
    WHERE summary.space_id = %(space)s AND summary.status = 'pending' AND {_is_decidable("chat")}
) + (
    SELECT count(*) FROM changes_change change
    JOIN spaces_record record ON record.id = change.record_id
    JOIN spaces_version version ON version.id = change.target_id
    JOIN spaces_record target ON target.id = version.record_id
    LEFT JOIN spaces_thread target_thread ON target_thread.id = target.thread_id
    LEFT JOIN spaces_record evidence ON evidence.id = change.evidence_id
    LEFT JOIN spaces_thread evidence_thread ON evidence_thread.id = evidence.thread_id
    WHERE change.space_id = %(space)s AND change.needs_decision AND {_is_decidable("record")}
        AND {_is_shown("target_thread")} AND {_is_shown("evidence_thread")}
)"""


def count_pending(space: Space) -> int:
    """Return how many items wait for the acting person. Unless they are a reviewer, those are their private ones."""
    person = {"is_reviewer": roles.may(space, Role.REVIEWER), "chat_recall": space.chat_recall}
    return int(fetch_in_sight(_COUNT, space=space.pk, as_of=None, now=timezone.now(), **person)[0][0])
