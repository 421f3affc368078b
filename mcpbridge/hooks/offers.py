"""Shows the person a new proposal in their host, and carries out their "keep" or "drop".

A code is good in one session, for one revision. It goes only into a notice, which no host gives its model.
"""

import re
import secrets

from django.conf import settings
from django.db.models import Q

from changes import services as changes
from changes.decisions import CHANGE_RULES
from changes.state.states import find_current_changes
from knowledge import memories, suggestions
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.models import Memory
from knowledge.sources.corrections import turn_into_change
from mcpbridge.hooks import notices
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hosts.events import Kind
from mcpbridge.models import Offer
from spaces.lib.credentials import MASK
from spaces.lib.errors import AppError
from spaces.models import Citation, HookEvent, Imported, Record, Space, Status, Version
from spaces.models.actor import OWNER, Actor
from spaces.transactions import write_transaction, writes

# Nothing in a code can be misread, and it spells no word.
DIGITS = "23456789"
LETTERS = "bcdfghjkmnqrstvwxz"
CODE = re.compile(r"(?<![a-z0-9])[2-9][a-z]{2}[2-9](?![a-z0-9])", re.IGNORECASE)


def offer_next(event: HookEvent, turn: Record, *, is_by_key: bool) -> str:
    """Return the notice of the next proposal that quotes this session, unless this turn has had its one."""
    space = event.space
    offers = space.offers.filter(session_key=event.session_key)
    quoting = Citation.objects.filter(version__record__thread=turn.thread_id).values("owner")
    waiting = space.records.filter(Q(memory__status=Status.PENDING) | Q(change__status=Status.PENDING), pk__in=quoting)
    records = list(waiting.select_related("current").order_by("-pk"))
    shown = set(offers.values_list("record", "revision")) if records else set()
    record = next((each for each in records if (each.pk, _get_revision(each)) not in shown), None)
    if not record or (event.kind == Kind.ANSWER and _has_had_notice(event)):
        return ""
    has_code = not (is_by_key or _is_team(space) or _is_held(record)) and notices.is_shown_whole(record)
    rival = suggestions.find_rival(record.memory) if has_code and record.kind == Record.Kind.MEMORY else None
    with write_transaction(space):
        notice = notices.format_offer(record, _save_offer(event, record, has_code=has_code))
        if rival and notices.fits(rival.text):
            code = _save_offer(event, record, has_code=True, rival=rival.record.current)
            notice += f"\n{notices.format_rival(record, rival.text, code)}"
        elif has_code and suggestions.is_suggested_change(record):
            code = _save_offer(event, record, has_code=True, rival=record.change.target)
            notice += f"\n{notices.format_both(record, code)}"
    return notice


def decide(space: Space, report: Report, *, is_by_key: bool) -> str:
    """Carry out a reply such as "keep 7kq2", and return what the person is told."""
    verb, _space, code = report.text.partition(" ")
    if is_by_key or _is_team(space):
        return notices.explain_team(space)
    offers = space.offers.filter(session_key=Imported.make_key(report.identity)).exclude(code="")
    with write_transaction(space):
        offer = offers.filter(code=code).select_related("record__current").first()
        if not (offer and offer.record) or offer.is_used or not _is_as_shown(offer, offer.record):
            return notices.explain_refusal(space, offer)
        twins = list(offers.filter(record=offer.record).values_list("pk", flat=True))
        try:
            decided = _decide(offer, offer.record, OWNER.named(report.host), is_kept=verb == "keep")
        except AppError as error:
            return notices.explain_error(offer.record, error)
        offers.filter(pk__in=twins).update(is_used=True, record=decided)
    return notices.format_outcome(decided, is_kept=verb == "keep")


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


@writes
def _decide(offer: Offer, record: Record, actor: Actor, *, is_kept: bool) -> Record:
    """Return the record that was decided. A second code makes a change of a memory, or a memory of a change."""
    revision = offer.revision
    if offer.rival and is_kept and record.kind == Record.Kind.CHANGE:
        record = suggestions.turn_into_memory(record.change).record
        revision = record.current.number
    elif offer.rival and is_kept:
        record = _turn_into_change(record.memory, offer.rival.record, actor, revision)
        revision = offer.rival.number
    if record.kind == Record.Kind.MEMORY and is_kept:
        memories.accept(record.memory, actor=actor, revision=revision, was=Status.PENDING, outright=False)
    elif record.kind == Record.Kind.MEMORY:
        memories.archive(record.memory, actor=actor, revision=revision)
    elif is_kept:
        changes.accept(record.change, actor=actor, revision=revision, was=Status.PENDING)
    else:
        changes.archive(record.change, actor=actor, revision=revision)
    return record


def _turn_into_change(proposal: Memory, target: Record, actor: Actor, revision: int) -> Record:
    change = find_current_changes(proposal.space, [target.pk]).get(target.pk)
    body = suggestions.add_remainder(proposal.body, change.body if change else target.current.body)
    return turn_into_change(proposal, target.memory, actor=actor, revision=revision, body=body).record


def _save_offer(event: HookEvent, record: Record, *, has_code: bool, rival: Version | None = None) -> str:
    offers = event.space.offers
    taken = offers.filter(session_key=event.session_key).values_list("code", flat=True)
    code = _make_code(set(taken)) if has_code else ""
    offers.create(session_key=event.session_key, record=record, revision=_get_revision(record), rival=rival, code=code)
    return code


def _make_code(taken: set[str]) -> str:
    while (code := "".join(map(secrets.choice, (DIGITS, LETTERS, LETTERS, DIGITS)))) in taken:
        pass
    return code


def _get_revision(record: Record) -> int:
    """A change is never edited, but the statement that it replaces can be."""
    return (record if record.kind == Record.Kind.MEMORY else record.change.target.record).current.number


def _is_as_shown(offer: Offer, record: Record) -> bool:
    item = record.memory if record.kind == Record.Kind.MEMORY else record.change
    return item.status == Status.PENDING and _get_revision(record) == offer.revision


def _is_held(record: Record) -> bool:
    if record.kind == Record.Kind.MEMORY:
        return bool(MEMORY_RULES.hold_reason(record.memory) or MEMORY_RULES.bulk_hold_reason(record.memory))
    return bool(CHANGE_RULES.bulk_hold_reason(record.change))


def _is_team(space: Space) -> bool:
    return bool(settings.PUBLIC_URL) or space.has_members


def _has_had_notice(answer: HookEvent) -> bool:
    session = Q(session_key=answer.session_key)
    prompt = answer.space.hook_events.filter(session, kind=Kind.PROMPT).order_by("pk").last()
    return bool(prompt and answer.space.offers.filter(session, at__gte=prompt.at).exists())
