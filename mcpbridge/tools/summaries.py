from django.db.models import prefetch_related_objects

from changes.state.states import find_current_changes
from chat import sessions, summaries
from chat.models import Summary, SummaryItem
from chat.summaries import summariser
from mcpbridge.output import results, shapes
from mcpbridge.output.results import Result
from mcpbridge.tools.recalls import logged_recall
from mcpbridge.tools.registry import Before, Group, Limit, Offset, Query, Time
from spaces import jobs, quotes
from spaces.lib.lookup import find
from spaces.lib.pagination import paginate
from spaces.lib.times import iso
from spaces.models import Job, Space
from spaces.models.actor import Actor

group = Group("chat")

QUOTE_ROOM = 700


def _summary_shape(summary: Summary) -> Result:
    return {
        "id": str(summary.uuid),
        "status": summary.status,
        "revision": summary.revision,
        "createdAt": iso(summary.created_at),
    }


def _item_shape(item: SummaryItem, body: str) -> Result:
    evidence = [
        {
            "messageId": str(citation.version.record.uuid),
            **results.cut_excerpt("quote", shapes.quote(citation), QUOTE_ROOM),
        }
        for citation in item.record.citations.all()
    ]
    return {
        "position": item.position,
        "role": item.role,
        **results.cut_excerpt("body", body, 3_500),
        "evidence": evidence,
    }


@group.tool(calls_model=True)
def summary_build(space: Space, session_id: str) -> Result:
    """Have the owner's model summarise a conversation's next messages, for review. Poll summary_job."""
    return shapes.format_job(summariser.start(sessions.get_session(space, session_id)))


@group.tool(read_only=True)
def summary_job(space: Space, session_id: str, job_id: str) -> Result:
    """Read a summary job, which has a summaryId once it is done."""
    thread = sessions.get_session(space, session_id).thread
    job = find(jobs.current(space).filter(kind=Job.Kind.SUMMARY, thread=thread), job_id)
    return {"summaryId": None} | shapes.format_job(job)


@group.tool(read_only=True)
def summary_list(space: Space, session_id: str, before: Before = None) -> Result:
    """List a conversation's summaries, the latest first."""
    rows = sessions.get_session(space, session_id).summaries.all()
    return results.format_page("summaries", paginate(rows, "created_at", before, 50), _summary_shape)


@group.tool(read_only=True)
def summary_read(space: Space, session_id: str, summary_id: str, offset: Offset = 0) -> Result:
    """Read a summary's items with their quotes. Only status `accepted` has been reviewed."""
    summary = find(sessions.get_session(space, session_id).summaries.all(), summary_id)
    items = list(summaries.list_items(summary))
    changed = find_current_changes(space, [item.pk for item in items])
    shown = [
        _item_shape(item, item.body) | {"currentChange": shapes.format_current_change(changed.get(item.pk))}
        for item in items
    ]
    return results.format_listing("items", shown, offset, **_summary_shape(summary))


@group.tool(read_only=True)
def summary_recall(
    space: Space, caller: Actor, query: Query = "", limit: Limit = 4, as_of: Time | None = None, offset: Offset = 0
) -> Result:
    """Recall reviewed summary items. One with role `assistant` is a suggestion, not something the user said."""
    found = logged_recall(space, caller, "summary_recall", query, limit, as_of)
    prefetch_related_objects([hit.record for hit in found.hits], "summary_item__summary", quotes.prefetch_evidence())
    items = [
        _item_shape(hit.record.summary_item, hit.text)
        | {
            "summaryId": str(hit.record.summary_item.summary.uuid),
            "revision": hit.record.summary_item.summary.revision,
            "sessionId": str(hit.record.thread and hit.record.thread.uuid),
            "createdAt": iso(hit.record.at),
        }
        | shapes.format_changes_beside(changes)
        for hit, changes in found.rows
    ]
    return shapes.format_recalled("items", items, found, offset)
