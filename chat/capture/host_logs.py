"""Tells which turns of an agent host's log are new.

A hook may have stored them already, under no id. And a forked session's log repeats its parent's, ids and all.
"""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import groupby

from chat.capture.hooks import CAPTURED
from chat.models import Message, Role, SeenTurn, Session
from chat.sessions import list_messages
from chat.turns import Turn
from spaces.db.lists import any_of
from spaces.lib import credentials, limits
from spaces.models import Space, Thread

# The most that a hook's time and the log's can differ for one prompt.
CLOCK_SLACK = timedelta(minutes=2)
# Marks a captured message as found in the log. It is not given the bare id, since it may hold several turns.
PAIRED = "paired:"

# A turn's key and time, by which it is known in any log.
Place = tuple[str, datetime | None]


@dataclass
class Matches:
    """What an import changes without adding a message."""

    client_ids: dict[int, str] = field(default_factory=dict)  # for captured messages, by key
    grown_answers: dict[int, str] = field(default_factory=dict)
    seen: list[SeenTurn] = field(default_factory=list)
    placed: list[Thread] = field(default_factory=list)  # those that have learned their repository

    def __bool__(self) -> bool:
        return bool(self.client_ids or self.grown_answers or self.seen or self.placed)


def build_seen_turn(space: Space, thread: Thread | None, turn: Turn) -> SeenTurn:
    return SeenTurn(space=space, thread=thread, key=SeenTurn.make_key(turn.text, turn.id), at=turn.at)


def _make_turn_key(text: str) -> str:
    """The key of a text as a hook would have stored it."""
    return SeenTurn.make_key(credentials.mask(text)[0])


def _make_place(turn: Turn) -> Place:
    return SeenTurn.make_key(turn.text, turn.id), None if turn.has_unique_id else turn.at


class Matcher:
    """Matches the logs of one plan, each against what is stored and against those before it."""

    def __init__(self, space: Space, matches: Matches, *, restore_deleted: bool) -> None:
        self.space = space
        self.matches = matches
        self.marks = space.seen_turns.exclude(thread=None) if restore_deleted else space.seen_turns.all()
        self.taken: dict[Place, int | None] = {}  # with the key of the thread that took each

    def unseen(self, turns: list[Turn], taker: int | None = None) -> list[Turn]:
        places = {_make_place(turn): turn for turn in turns}
        marks = self.marks.filter(key__in=any_of(key for key, _at in places)).values_list("key", "at", "thread")
        self.taken.update({(key, None if (key, None) in places else at): thread for key, at, thread in marks})
        new = [turn for place, turn in places.items() if place not in self.taken]
        self.taken.update({place: taker for place in places if place not in self.taken})
        return new

    def find_forked_copies(self, session: Session, turns: list[Turn]) -> set[str]:
        """The ids of those among a fork's stored turns that are another conversation's, and are stored there too."""
        by_taker = defaultdict(list)
        for turn in turns:
            if (taker := self.taken.get(_make_place(turn))) not in (None, session.pk):
                by_taker[taker].append(turn.id)
        stored = (Message.objects.filter(session=taker, client_id__in=any_of(ids)) for taker, ids in by_taker.items())
        return {client_id for messages in stored for client_id in messages.values_list("client_id", flat=True)}

    def note(self, thread: Thread | None, turns: list[Turn]) -> None:
        self.matches.seen += [build_seen_turn(self.space, thread, turn) for turn in turns]

    def find_new_turns(self, session: Session, turns: list[Turn], stored_ids: Set[str]) -> list[Turn]:
        """The turns that a stored conversation lacks, and that no other one has."""
        own = {turn.id for turn in self.without_inherited(session.thread, turns)}
        unseen = self.unseen(turns, session.pk)
        self.note(session.thread, [turn for turn in unseen if turn.id in stored_ids])
        unstored = [turn for turn in unseen if turn.id not in stored_ids and f"{PAIRED}{turn.id}" not in stored_ids]
        return [turn for turn in self.without_captured(session, unstored) if turn.id in own]

    def without_captured(self, session: Session, turns: list[Turn]) -> list[Turn]:
        """Pair each captured message with the turn nearest in time that says the same, and return the other turns."""
        captured = list(list_messages(session).filter(client_id__startswith=CAPTURED))
        places = _index_by_text(turns) if captured else {}
        paired: set[str] = set()
        for message in captured:
            alike = places.get((message.role, message.fingerprint), ())
            free = [(run, end) for run, end in alike if run[end].id not in paired]
            if free:
                run, end = min(free, key=lambda place: abs(place[0][place[1]].at - message.record.at))
                paired |= self.pair(session, message, [turn for turn in run[: end + 1] if turn.id not in paired])
        return [turn for turn in turns if turn.id not in paired]

    def pair(self, session: Session, message: Message, group: list[Turn]) -> set[str]:
        """A hook hears only the end of an answer. What led up to it joins that message, so that the order holds."""
        whole = "\n\n".join(turn.text for turn in group)
        if not message.is_deleted:
            if len(whole) > limits.MESSAGE:
                group = group[-1:]
            elif _make_turn_key(whole) != message.fingerprint:
                self.matches.grown_answers[message.pk] = whole
        self.matches.client_ids[message.pk] = f"{PAIRED}{group[-1].id}"[: limits.REFERENCE]
        self.note(session.thread, group)
        return {turn.id for turn in group}

    def without_inherited(self, thread: Thread | None, turns: list[Turn]) -> list[Turn]:
        """Drop the opening exchanges that a hook stored for another session, from which this one was forked."""
        others = self.marks.exclude(thread=thread) if thread else self.marks
        for position, turn in enumerate(turns):
            then = (turn.at - CLOCK_SLACK, turn.at + CLOCK_SLACK)
            if (turn.role == Role.USER or not position) and not others.filter(
                key=_make_turn_key(turn.text), at__range=then
            ):
                return turns[position:]
        return []


def _index_by_text(turns: list[Turn]) -> dict[tuple[str, str], list[tuple[list[Turn], int]]]:
    """For each role and text that a hook may have heard, the runs of turns where it ends, and at which.

    A run is one prompt, or all the answers to one. Some hosts report the last of those, and some all together.
    """
    places = defaultdict(list)
    for role, own in groupby(turns, lambda turn: turn.role):
        for run in [list(own)] if role == Role.ASSISTANT else [[turn] for turn in own]:
            for end, turn in enumerate(run):
                places[role, _make_turn_key(turn.text)].append((run, end))
            places[role, _make_turn_key("\n".join(turn.text for turn in run))].append((run, len(run) - 1))
    return places
