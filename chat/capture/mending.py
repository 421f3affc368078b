"""Brings a stored conversation in line with a new reading of its export or log.

Only turns that the file names by their ids are touched. Those of an older branch, those that a hook captured and those
said in Xingxi stay as they are.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from changes.coverage.title_search import index_title, is_named_after
from changes.deletion import delete_records
from chat.capture.host_logs import PAIRED
from chat.models import Role, Session
from chat.sessions import list_messages
from chat.turns import Conversation, Turn
from knowledge.models import Assignment
from spaces.db.lists import any_of
from spaces.lib import credentials, limits
from spaces.lib.batches import in_batches
from spaces.lib.private_text import TAG
from spaces.models import Record, Section, Thread, Version
from spaces.search.index.writer import renumber_slots
from spaces.text import positions, records
from spaces.transactions import write_transaction, writes

# What can follow an answer without being more of it: a break before a repeated paragraph, or a citation mark.
FILLER = re.compile(r"\n\n|\[\w+:\d+\]")
BOUNDS_SUMMARY = ("first_message", "last_message")


class Stored(NamedTuple):
    pk: int
    role: str
    body: str
    is_deleted: bool


class Repair(NamedTuple):
    pk: int
    old: str
    new: str  # Empty if it is to be erased.


@dataclass
class Mend:
    """What is to be put right in one conversation or, once saved, what was."""

    session: Session
    conversation: Conversation
    repairs: list[Repair] = field(default_factory=list)
    held: list[UUID] = field(default_factory=list)  # the turns that stay wrong, since something rests on them
    title: str | None = None
    is_out_of_order: bool = False

    def __bool__(self) -> bool:
        return bool(self.repairs or self.held or self.title is not None or self.is_out_of_order)


def plan(
    session: Session, conversation: Conversation, stored: Mapping[str, Stored], added: Sequence[Turn], copies: Set[str]
) -> Mend:
    """`stored` is in reading order, by client id. `copies` are the ids of turns that belong to another conversation."""
    texts = {
        turn.id: _new_text(stored[turn.id], turn, conversation) for turn in conversation.turns if turn.id in stored
    }
    texts |= dict.fromkeys(stored.keys() & (conversation.left_out | copies), "")
    repairs = [
        Repair(stored[key].pk, stored[key].body, text) for key, text in texts.items() if text != stored[key].body
    ]
    held = _held_among(session, repairs)
    mend = Mend(session, conversation, [each for each in repairs if each.pk not in held], list(held.values()))
    mend.title = _new_title(mend, stored, copies)
    if not session.thread.title and not any(row.role == Role.USER for row in stored.values()):
        mend.title = next((limits.derive_title(turn.text) for turn in added if turn.role == Role.USER), None)
    places = _locate_turns([*stored, *(turn.id for turn in added)], conversation)
    known = [place for place in places if place is not None]
    mend.is_out_of_order = known != sorted(known)
    return mend


def _new_text(row: Stored, turn: Turn, conversation: Conversation) -> str:
    """What a stored turn should say."""
    if row.is_deleted or turn.text == row.body or turn.role != row.role:
        return row.body
    # Keeping credentials is for what is new. It does not put back any that were removed.
    text = credentials.mask(turn.text)[0] if credentials.MASK in row.body else turn.text
    if not turn.has_own_id:  # Another turn may have taken its place, so only its credentials can be told from that.
        return text if credentials.mask(row.body)[0] == text else row.body
    if has_grown(row, turn) or (turn is conversation.turns[-1] and _is_cut_short(row, text)):
        return row.body
    return text


def has_grown(row: Stored, turn: Turn) -> bool:
    """Whether an answer was stored while half written. It gains a version, so that quotes of it stay true."""
    return turn.role == row.role == Role.ASSISTANT and turn.text != row.body and turn.text.startswith(row.body)


def _is_cut_short(row: Stored, text: str) -> bool:
    """Whether the file is an earlier copy, made while this answer was half written."""
    if row.role != Role.ASSISTANT or not row.body.startswith(text):
        return False
    return any(part.strip() not in text for part in FILLER.split(row.body.removeprefix(text)))


def _held_among(session: Session, repairs: Sequence[Repair]) -> dict[int, UUID]:
    """The turns that something cites, covers or has copied, and those whose erasure would take more with them."""
    if not repairs:
        return {}
    turns = Record.objects.filter(pk__in=any_of(each.pk for each in repairs))
    erased = any_of(each.pk for each in repairs if not each.new)
    reasons = [
        Q(versions__cited_by__isnull=False),
        Q(versions__targeted_by__isnull=False),
        Q(covers__isnull=False),
        Q(evidence_for__isnull=False),
        Q(pk__in=erased, message__replies__isnull=False),
        *(Q(pk__in=erased) & Q(pk__in=session.summaries.values(bound)) for bound in BOUNDS_SUMMARY),
    ]
    resting = {pk for reason in reasons for pk in turns.filter(reason).values_list("pk", flat=True)}
    saved = Section.objects.filter(version__record__source__saved_from=session.thread)
    copied = set(saved.values_list("message", flat=True))
    return {pk: uuid for pk, uuid in turns.values_list("pk", "uuid") if pk in resting or str(uuid) in copied}


def _is_masked_form(new: str, old: str) -> bool:
    """Whether a title is an earlier one with its credentials masked, or in private tags and perhaps cut to fit."""
    is_enclosed = bool(TAG.match(new)) and old.startswith(TAG.sub("", new).rstrip("…"))
    return new != old and (is_enclosed or credentials.mask(old)[0] == new)


def _new_title(mend: Mend, stored: Mapping[str, Stored], copies: Set[str]) -> str | None:
    """A title in place of one that shows a secret, or that was taken from words which are to go."""
    thread = mend.session.thread
    conversation = mend.conversation
    if thread.is_title_derived or (thread.title == conversation.title and not copies):
        return None
    opening = next((row.pk for row in stored.values() if row.role == Role.USER), None)
    if not any(each.pk == opening and is_named_after(thread, each.old) for each in mend.repairs):
        return conversation.title if _is_masked_form(conversation.title, thread.title) else None
    own = [turn for turn in conversation.turns if turn.id in stored and turn.id not in copies]
    is_fork = own and (copies or conversation.turns[0].id not in stored)
    return limits.derive_title(own[0].text) if is_fork else conversation.title


def _locate_turns(client_ids: Iterable[str], conversation: Conversation) -> list[int | None]:
    """Where each stored turn stands in the file, if it does."""
    places = {turn.id: place for place, turn in enumerate(conversation.turns)}
    return [places.get(client_id.removeprefix(PAIRED)) for client_id in client_ids]


def save(mend: Mend, size: int) -> Iterator[Mend]:
    """Carry out a mend in transactions of about `size` characters, and yield each part once it has committed."""
    session = mend.session
    if mend.title is not None:  # First, since nothing tells afterwards where the old title came from.
        with write_transaction(session):
            Thread.objects.filter(pk=session.pk, title=session.thread.title).update(title=mend.title)
            index_title(session.thread)
    yield Mend(session, mend.conversation, held=mend.held, title=mend.title)
    for batch in in_batches(mend.repairs, lambda repair: len(repair.old), size):
        yield _repair_turns(session, mend.conversation, batch)
    if mend.is_out_of_order:
        put_in_order(session, mend.conversation)


@writes
def _repair_turns(session: Session, conversation: Conversation, repairs: Sequence[Repair]) -> Mend:
    held = _held_among(session, repairs)  # An agent may have cited one since the plan was made.
    free = {each.pk: each for each in repairs if each.pk not in held}
    turns = list(Record.objects.filter(pk__in=any_of(free)).select_related("current"))
    for record in turns:
        if text := free[record.pk].new:
            _rewrite(record, text)
    delete_records(Record.objects.filter(pk__in=any_of(pk for pk, each in free.items() if not each.new)))
    settle(session.thread)
    return Mend(session, conversation, [free[record.pk] for record in turns], list(held.values()))


def _rewrite(record: Record, text: str) -> None:
    """Erase a turn's text, with all that points into it, and store another under the same id."""
    version = records.revise(record, "", text)
    record.versions.exclude(pk=version.pk).delete()
    Version.objects.filter(pk=version.pk).update(number=0)
    record.compiled_ranges.all().delete()


@writes
def put_in_order(session: Session, conversation: Conversation) -> None:
    """Move each turn that was stored late to just before the first one that follows it in the file."""
    client_ids = dict(list_messages(session).values_list("pk", "client_id"))
    places = dict(zip(client_ids, _locate_turns(client_ids.values(), conversation), strict=True))
    due = sorted(((place, pk) for pk, place in places.items() if place is not None), reverse=True)
    wanted = []
    for pk, place in places.items():
        if place is None:
            wanted.append(pk)
        while place is not None and due and due[-1][0] <= place:
            wanted.append(due.pop()[1])
    in_place = next((count for count, (pk, old) in enumerate(zip(wanted, places, strict=True)) if pk != old), None)
    if in_place is not None:
        positions.move_to_end(session.thread, wanted[in_place:])
        settle(session.thread)


def settle(thread: Thread) -> None:
    renumber_slots(thread)
    index_title(thread)
    Assignment.objects.filter(record__thread=thread).delete()  # They name their turns by key and offset.
