"""Tells whose "I" a team's memory is, so that one member's agent does not take it for its own user's."""

from knowledge.suggestions import speaks_of_oneself
from spaces.lib import acting
from spaces.models import Event, Record


def name_other_speaker(record: Record) -> str:
    """Return the member who proposed a memory or a change about themselves, unless that is the acting person."""
    if not acting.person() or record.kind not in (Record.Kind.MEMORY, Record.Kind.CHANGE):
        return ""
    if not speaks_of_oneself(record.current.body):
        return ""
    events = Event.objects.filter(version__record=record, action__in=[Event.Action.PROPOSED, Event.Action.SHARED])
    name = events.exclude(user_name="").order_by("pk").values_list("user_name", flat=True).first() or ""
    return "" if name == acting.person_name() else name
