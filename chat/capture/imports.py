"""Saves imported conversations in bulk, adding only what is new, and mending what now reads differently."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from django.db import IntegrityError

from changes.coverage import title_search
from chat.capture import mending
from chat.capture.host_logs import Matcher, Matches, build_seen_turn
from chat.models import Message, Role, SeenTurn, Session
from chat.sessions import RECORD_KINDS, list_messages
from chat.signals import messages_added
from chat.turns import Conversation, Turn
from spaces.db import bulk
from spaces.db.lists import any_of
from spaces.lib import limits, repositories
from spaces.lib.batches import in_batches
from spaces.models import Imported, Record, Space, Thread
from spaces.text import records
from spaces.transactions import write_transaction


@dataclass
class Plan:
    """What saving some conversations would do."""

    additions: list[tuple[Session, list[Turn]]] = field(default_factory=list)
    new_sessions: dict[str, Session] = field(default_factory=dict)  # by import key
    matches: Matches = field(default_factory=Matches)
    mends: list[mending.Mend] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    unchanged: int = 0

    @property
    def turn_count(self) -> int:
        return sum(len(turns) for _session, turns in self.additions)

    def parts(self, size: int) -> Iterator["Plan"]:
        """Smaller plans that together do the same. A new session is made by the part that has its first turn."""
        if self.matches:
            yield Plan(matches=self.matches)
        unmade = {id(session): key for key, session in self.new_sessions.items()}  # An unsaved row has no hash.
        turns = [(session, turn) for session, own in self.additions for turn in own]
        for batch in in_batches(turns, lambda pair: len(pair[1].text), size):
            part = Plan()
            for identity, group in groupby(batch, lambda pair: id(pair[0])):
                sessions, own = zip(*group, strict=True)
                part.additions.append((sessions[0], list(own)))
                if key := unmade.pop(identity, None):
                    part.new_sessions[key] = sessions[0]
            yield part


def plan(space: Space, conversations: Sequence[Conversation], *, restore_deleted: bool) -> Plan:
    keyed = {Imported.make_key(conversation.identity): conversation for conversation in conversations}
    known = {row.key: row.thread for row in space.imported.filter(key__in=keyed).select_related("thread__session")}
    result = Plan()
    matcher = Matcher(space, result.matches, restore_deleted=restore_deleted)
    # The known ones go first, so that a fork does not take the turns that are its parent's.
    for key, conversation in sorted(keyed.items(), key=lambda pair: pair[0] not in known):
        if thread := known.get(key):
            _plan_known(result, matcher, thread.session, conversation)
        elif not conversation.turns:
            result.empty.append(conversation.identity)
        elif key in known and not restore_deleted:
            result.deleted.append(conversation.identity)
            matcher.note(None, matcher.unseen(conversation.turns) if conversation.is_host_log else [])
        else:
            _plan_new(result, matcher, key, conversation)
    return result


def _plan_new(result: Plan, matcher: Matcher, key: str, conversation: Conversation) -> None:
    turns = conversation.turns
    if conversation.is_host_log:
        turns = _for_marking(matcher.unseen(matcher.without_inherited(None, turns)))
    if not turns:
        result.unchanged += 1
        return
    # A fork's title may be its parent's first words, which the owner may have deleted or corrected.
    is_fork = turns[0].id != conversation.turns[0].id
    title = limits.derive_title(turns[0].text) if is_fork else conversation.title
    thread = Thread(
        space=matcher.space,
        title=title,
        repository=repositories.identify(conversation.repository),
        is_scripted=conversation.is_scripted,
    )
    session = bulk.build(Session, thread=thread, space=matcher.space, created_at=turns[0].at, updated_at=turns[0].at)
    session.note_work(conversation.branch, conversation.changed_files)
    result.new_sessions[key] = session
    result.additions.append((session, turns))


def _plan_known(result: Plan, matcher: Matcher, session: Session, conversation: Conversation) -> None:
    rows = list_messages(session).values_list("client_id", "pk", "role", "record__current__body", "is_deleted")
    stored = {client_id: mending.Stored._make(row) for client_id, *row in rows}
    turns = conversation.turns
    copies = set()
    known = [turn for turn in turns if turn.id in stored]
    result.matches.grown_answers |= {stored[t.id].pk: t.text for t in known if mending.has_grown(stored[t.id], t)}
    if conversation.is_host_log:
        turns = _for_marking(matcher.find_new_turns(session, turns, stored.keys()))
        copies = matcher.find_forked_copies(session, known)
        stored = {result.matches.client_ids.get(row.pk, client_id): row for client_id, row in stored.items()}
    if turns := [turn for turn in turns if turn.id not in stored]:
        session.note_work(conversation.branch, conversation.changed_files)
        result.additions.append((session, turns))
    if mend := mending.plan(session, conversation, stored, turns, copies):
        result.mends.append(mend)
    result.unchanged += not (turns or mend)
    if conversation.repository and not session.thread.repository:
        session.thread.repository = repositories.identify(conversation.repository)
        result.matches.placed.append(session.thread)


def _for_marking(turns: list[Turn]) -> list[Turn]:
    return [replace(turn, is_from_host=True) for turn in turns]


def save(
    space: Space, conversations: Sequence[Conversation], planned: Plan, size: int, *, restore_deleted: bool
) -> Iterator[Plan]:
    """Carry out a plan in transactions of about `size` characters, and yield each part once it has committed.

    The plan was made with no lock held. If another process has got in since, the rest is planned again.
    """
    left = planned.turn_count
    try:
        for part in planned.parts(size):
            apply_plan(space, part)
            left -= part.turn_count
            yield part
    except IntegrityError:
        again = plan(space, conversations, restore_deleted=restore_deleted)
        if again.turn_count >= left and again.new_sessions.keys() >= part.new_sessions.keys():
            raise  # Nothing has moved, so it was no race.
        yield from save(space, conversations, again, size, restore_deleted=restore_deleted)
    else:
        for mend in planned.mends:
            yield from (Plan(mends=[done]) for done in mending.save(mend, size))


def apply_plan(space: Space, planned: Plan) -> None:
    drafts = []
    messages = []
    continuing = []
    for session, turns in planned.additions:
        session.updated_at = max(session.updated_at, *(turn.at for turn in turns))
        thread = session.thread
        first = next((turn for turn in turns if turn.role == Role.USER), None)
        for turn in turns:
            kind = RECORD_KINDS[turn.role]
            title = title_search.choose_title_alias(thread, turn.text) if turn is first and not thread.pk else ""
            drafts.append(records.draft(space, kind, "", turn.text, aliases=title, thread=thread, at=turn.at))
            if turn is first and thread.pk:
                continuing.append(drafts[-1].record)
            messages.append(
                bulk.build(Message, record=drafts[-1].record, session=session, role=turn.role, client_id=turn.id)
            )
    with write_transaction(space):
        _save_sessions(space, planned)
        records.save_all(drafts)
        bulk.insert(messages)
        messages_added.send(Message, space=space, messages=messages, is_imported=True)
        for record in continuing:
            title_search.note_added(record)
        seen = [
            build_seen_turn(space, each.thread, turn)
            for each, own in planned.additions
            for turn in own
            if turn.is_from_host
        ]
        _save_matches(replace(planned.matches, seen=[*planned.matches.seen, *seen]))
    records.release(drafts)


def _save_matches(matches: Matches) -> None:
    for record in Record.objects.filter(pk__in=any_of(matches.grown_answers)).select_related("current"):
        records.revise(record, "", matches.grown_answers[record.pk])
    Message.objects.bulk_update(
        [Message(pk=pk, client_id=new) for pk, new in matches.client_ids.items()], ["client_id"]
    )
    Thread.objects.bulk_update(matches.placed, ["repository"])
    if matches.seen:
        _save_marks(matches.seen)


def _save_marks(marks: list[SeenTurn]) -> None:
    """Save marks in place of any earlier ones. A turn that was marked as deleted may have been asked for back."""
    places = {(mark.key, mark.at): mark for mark in marks}
    earlier = SeenTurn.objects.filter(space=marks[0].space_id, key__in=any_of({mark.key for mark in marks}))
    replaced = [pk for pk, key, at in earlier.values_list("pk", "key", "at") if (key, at) in places]
    SeenTurn.objects.filter(pk__in=any_of(replaced)).delete()
    SeenTurn.objects.bulk_create(places.values())


def _save_sessions(space: Space, planned: Plan) -> None:
    Session.objects.bulk_update(
        [session for session, _turns in planned.additions if session.pk], ["updated_at", "branch", "changed_files"]
    )
    bulk.insert([session.thread for session in planned.new_sessions.values()])
    bulk.insert(list(planned.new_sessions.values()))
    space.imported.filter(key__in=planned.new_sessions, thread=None).delete()
    Imported.objects.bulk_create(
        Imported(space=space, key=key, thread=session.thread) for key, session in planned.new_sessions.items()
    )
