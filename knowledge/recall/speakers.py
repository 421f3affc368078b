"""Tells whose "I" a team's memory is, so that one member's agent does not take it for its own user's."""

import re

from django.db.models import Q

from changes.state.states import ChangeState
from knowledge.models import Source
from knowledge.suggestions import speaks_of_oneself
from spaces.lib import acting
from spaces.models import Event, Record
from spaces.models.actor import IMPORTED_PREFIX

# An agent words what its user says of themselves in the third person.
OF_THE_USER = re.compile(r"\bthe user\b|^user\b|^用户", re.IGNORECASE | re.MULTILINE)


def name_other_speaker(record: Record) -> str:
    """Return the member who proposed a memory or a change about themselves, unless that is the acting person.

    A change's explanation has the same words, and so the same speaker.
    """
    if not (acting.person() and _is_claim(record) and _is_personal(record)):
        return ""
    is_source = record.kind == Record.Kind.SOURCE
    of_claim = Q(version__record__change__evidence=record) if is_source else Q(version__record=record)
    events = Event.objects.filter(of_claim, action__in=[Event.Action.PROPOSED, Event.Action.SHARED])
    name = events.exclude(user_name="").order_by("pk").values_list("user_name", flat=True).first() or ""
    return "" if name.removeprefix(IMPORTED_PREFIX) == acting.person_name() else name


def name_change_speaker(change: ChangeState) -> str:
    """Do the same for a change, which may come with the rest of a colleague's memory, or have only that.

    One that names nobody, as "Lives in York now", is about the person whose memory it changes.
    """
    if not acting.person():
        return ""
    record = change.change.record
    own = [record if _is_personal(record) else change.change.target.record] if change.statement else []
    rests = [each.version.record for each in change.remainders]
    return next(filter(None, map(name_other_speaker, [*own, *rests])), "")


def _is_personal(record: Record) -> bool:
    """Its quotes tell the agent's user from the user of a product, whom a team's rules often name."""
    body = record.current.body
    quotes = record.citations.values_list("quote", flat=True) if OF_THE_USER.search(body) else []
    return any(map(speaks_of_oneself, [body, *quotes]))


def _is_claim(record: Record) -> bool:
    if record.kind == Record.Kind.SOURCE:
        return record.source.channel == Source.Channel.EXPLANATION
    return record.kind in (Record.Kind.MEMORY, Record.Kind.CHANGE)
