"""Shows the person a new proposal in their host, with the codes that decide it.

A code is good in one session, for one revision. It goes only into a notice, which no host gives its model.
"""

import re
import secrets

from django.conf import settings
from django.db.models import Q

from changes.decisions import CHANGE_RULES
from knowledge import suggestions
from knowledge.memories.decisions import MEMORY_RULES
from mcpbridge.hooks import notices
from mcpbridge.hosts.events import Kind
from spaces.lib.credentials import MASK
from spaces.models import Citation, HookEvent, Record, Space, Status, Version
from spaces.transactions import write_transaction

# Nothing in a code can be misread, and it spells no word.
DIGITS = "23456789"
LETTERS = "bcdfghjkmnqrstvwxz"
SHAPE = "[2-9][a-z]{2}[2-9]"
# A reply may run into the next prompt, with no space.
CODE = re.compile(rf"(?<![a-z0-9]){SHAPE}(?![a-z0-9])|(?:(?<=keep|drop)|(?<=keep |drop )){SHAPE}", re.IGNORECASE)


def offer_next(event: HookEvent, turn: Record, *, is_by_key: bool) -> str:
    """Return the notice of the next proposal that quotes this session, unless this turn has had its one."""
    space = event.space
    offers = space.offers.filter(session_key=event.session_key)
    quoting = Citation.objects.filter(version__record__thread=turn.thread_id).values("owner")
    waiting = space.records.filter(Q(memory__status=Status.PENDING) | Q(change__status=Status.PENDING), pk__in=quoting)
    records = list(waiting.select_related("current").order_by("-pk"))
    shown = set(offers.values_list("record", "revision")) if records else set()
    record = next((each for each in records if (each.pk, get_revision(each)) not in shown), None)
    if not record or (event.kind == Kind.ANSWER and _has_had_notice(event)):
        return ""
    has_code = not (is_by_key or is_team(space) or _is_held(record)) and notices.is_shown_whole(record)
    rival = suggestions.find_rival(record.memory) if has_code and record.kind == Record.Kind.MEMORY else None
    old = suggestions.find_replaced(record.current.body, rival.record).text if rival else ""
    with write_transaction(space):
        notice = notices.format_offer(record, _save_offer(event, record, has_code=has_code))
        if rival and notices.fits(old):
            code = _save_offer(event, record, has_code=True, rival=rival.record.current)
            notice += f"\n{notices.format_rival(record, old, code)}"
        elif has_code and suggestions.is_suggested_change(record):
            code = _save_offer(event, record, has_code=True, rival=record.change.target)
            notice += f"\n{notices.format_both(record, code)}"
    return notice


def void_mentioned(space: Space, text: str) -> str:
    """Return a turn without the live codes in it. The model has seen those, so their proposals are offered afresh."""
    mentioned = {each.lower() for each in CODE.findall(text)}
    live = space.offers.filter(code__in=mentioned, is_used=False)
    if not (codes := set(live.values_list("code", flat=True)) if mentioned else set()):
        return text
    with write_transaction(space):
        same = space.offers.filter(session_key__in=live.values("session_key"), record__in=live.values("record"))
        same.update(is_used=True, revision=0)  # No revision has been shown, then.
    return CODE.sub(lambda match: MASK if match[0].lower() in codes else match[0], text)


def _save_offer(event: HookEvent, record: Record, *, has_code: bool, rival: Version | None = None) -> str:
    offers = event.space.offers
    taken = offers.filter(session_key=event.session_key).values_list("code", flat=True)
    code = _make_code(set(taken)) if has_code else ""
    offers.create(session_key=event.session_key, record=record, revision=get_revision(record), rival=rival, code=code)
    return code


def _make_code(taken: set[str]) -> str:
    while (code := "".join(map(secrets.choice, (DIGITS, LETTERS, LETTERS, DIGITS)))) in taken:
        pass
    return code


def get_revision(record: Record) -> int:
    """A change is never edited, but the statement that it replaces can be."""
    return (record if record.kind == Record.Kind.MEMORY else record.change.target.record).current.number


def _is_held(record: Record) -> bool:
    if record.kind == Record.Kind.MEMORY:
        return bool(MEMORY_RULES.hold_reason(record.memory) or MEMORY_RULES.bulk_hold_reason(record.memory))
    return bool(CHANGE_RULES.bulk_hold_reason(record.change))


def is_team(space: Space) -> bool:
    return bool(settings.PUBLIC_URL) or space.has_members


def _has_had_notice(answer: HookEvent) -> bool:
    """A notice no longer counts once the agent has replaced its proposal, since its code then decides nothing."""
    session = Q(session_key=answer.session_key)
    prompt = answer.space.hook_events.filter(session, kind=Kind.PROMPT).order_by("pk").last()
    return bool(prompt and answer.space.offers.filter(session, at__gte=prompt.at).exclude(record=None).exists())
