"""Random histories, checked after every step against a model of the promises that shares no code with the product."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

import time_machine
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from changes import editor
from changes import services as changes
from changes.coverage.covers import RecordSpan
from chat import sessions, summaries
from chat.models import Reply
from chat.replies import context, prompt
from chat.topics import noticing
from chat.topics import services as topics
from knowledge import memories
from knowledge.memories import Wording
from spaces.lib.errors import NotFoundError
from spaces.models import Citation, Job
from spaces.services import create_space, set_chat_recall
from tests.changes import doors, markers
from tests.support import make
from tests.support.traces import tables_holding
from tests.support.trials import run_histories, short_and_long

START = datetime(2030, 1, 1, tzinfo=UTC)
picks = st.integers(0, 99)


@dataclass(eq=False)
class Talk:
    session: object
    is_on: bool = True
    is_deleted: bool = False


@dataclass(eq=False)
class Fact:
    """Each says "topic" and one word of its own."""

    kind: str
    space: object
    word: str
    row: object
    at: datetime
    talk: Talk | None = None
    counts: bool = True
    open_until: datetime = START  # as a topic

    @property
    def is_gone(self):
        return bool(self.talk and self.talk.is_deleted)

    @property
    def is_audible(self):
        return not self.talk or (self.talk.is_on and self.space.chat_recall and not self.is_gone)


@dataclass(eq=False)
class Amendment:
    row: object
    word: str
    kind: str
    covers: list
    evidence: Fact | None
    at: datetime
    written: datetime
    status: str = "pending"

    @property
    def rests_on(self):
        return [
            fact for fact in (self.covers[0], self.evidence) if fact and not (fact is self.covers[0] and fact.is_gone)
        ]

    def applies(self, now, as_of):
        return self.status == "accepted" and self.at <= ((as_of or now) if self.kind == "change" else now)


def latest_of(amendments):
    by_kind = {each.kind: each for each in sorted(amendments, key=lambda each: (each.at, each.word))}
    return max(by_kind.values(), key=lambda each: (max(each.at, each.written), each.word))


class Histories(RuleBasedStateMachine):
    def __init__(self, owner):
        super().__init__()
        self.owner = owner
        self.savepoint, self.now = transaction.savepoint(), START
        self.travel = time_machine.travel(START, tick=False)
        self.clock = self.travel.start()
        self.spaces = [create_space("One"), create_space("Two", "companion")]
        self.talks = [Talk(sessions.create_session(space, "Talk")) for space in self.spaces * 2]
        self.questions = {space: make.said(space, "topic?") for space in self.spaces}
        for question in self.questions.values():
            sessions.update_session(question.session, title="Asking", recall_enabled=False)
        self.facts, self.amendments, self.words = [], [], (f"zq{number:03}" for number in count(100))

    def teardown(self):
        self.travel.stop()
        transaction.savepoint_rollback(self.savepoint)

    def pick(self, number, rows, condition):
        fitting = [row for row in rows if condition(row)]
        return fitting[number % len(fitting)] if fitting else None

    @initialize()
    def begin(self):
        for number in range(3):
            self.append(number, "user")
            self.propose(number)
            self.confirm(0)
        self.make_topic(0, closes=False)

    @rule(number=picks, role=st.sampled_from(["user", "user", "assistant"]))
    def append(self, number, role):
        if talk := self.pick(number, self.talks, lambda talk: not talk.is_deleted):
            space, word = talk.session.space, next(self.words)
            message = make.said(space, f"topic {word}", session=talk.session, role=role)
            self.facts.append(Fact("message", space, word, message, self.now, talk, counts=role == "user"))

    @rule(number=picks)
    def propose(self, number):
        space, word = self.spaces[number % 2], next(self.words)
        self.facts.append(
            Fact("memory", space, word, make.pending(space, f"topic {word}", "Title"), START, counts=False)
        )

    @rule(number=picks)
    def summarise(self, number):
        if said := self.pick(number, self.facts, lambda f: f.kind == "message" and f.counts and not f.is_gone):
            word = next(self.words)
            item = make.summary(said.row, f"topic {word}", "pending").items.get()
            self.facts.append(Fact("summary", said.space, word, item, said.at, said.talk, counts=False))

    @rule(number=picks)
    def confirm(self, number):
        if fact := self.pick(number, self.facts, lambda f: f.kind != "message" and not f.counts and not f.is_gone):
            memories.accept(fact.row) if fact.kind == "memory" else summaries.set_status(fact.row.summary, "accepted")
            fact.counts = fact.row.record.is_live = True

    @rule(number=picks)
    def archive(self, number):
        if fact := self.pick(number, self.facts, lambda fact: fact.kind == "memory"):
            memories.archive(fact.row)
            fact.counts = False

    @rule(number=picks, settles=st.sampled_from([None, True, False]))
    def edit(self, number, settles):
        fact = self.pick(number, self.facts, lambda fact: fact.kind == "memory")
        fact.word = next(self.words)
        wording = Wording("Title", f"topic {fact.word}", "concept")
        fact.row = memories.edit(fact.row, wording, fact.row.revision, settles=settles)
        for amendment in self.amendments:
            if settles and amendment.status == "accepted" and fact in amendment.covers:
                if amendment.covers[0] is fact:
                    self.lift(amendment)
                else:
                    amendment.covers.remove(fact)

    @rule(
        numbers=st.tuples(picks, picks, picks),
        kind=st.sampled_from(["correction", "change", "conflict"]),
        hours=st.sampled_from([-30, 0, 0, 30]),
        door=st.sampled_from([*doors.DOORS, None, None]),
    )
    def change(self, numbers, kind, hours, door):
        """The owner chooses the copies, and then confirms by some door or leaves it pending."""
        confirm = door is not None
        if not (target := self.pick(numbers[0], self.facts, lambda fact: fact.counts and fact.is_audible)):
            return
        others = [f for f in self.facts if f.counts and f.is_audible and f.space == target.space and f is not target]
        evidence = self.pick(numbers[1], [None, *others], lambda fact: not fact or fact.kind == "message")
        copies = others[: numbers[2] % 2 * confirm]
        word, at = next(self.words), self.now + timedelta(hours=hours)
        row = make.change(target.row, f"topic {word}", kind, confirm=False, evidence=evidence and evidence.row, at=at)
        editor.set_copies(row, [RecordSpan(copy.row.record) for copy in copies])
        if confirm:
            doors.confirm(self.owner, row, door)
        status = "accepted" if confirm else "pending"
        earlier = [each for each in self.amendments if confirm and each.status == "accepted"]
        overtaken = [each.covers[0] for each in earlier if target in (*each.covers, each.evidence)]
        others = sorted({*copies, *overtaken} - {target}, key=lambda fact: fact.row.pk)
        self.amendments.append(Amendment(row, word, kind, [target, *others], evidence, at, self.now, status))

    @rule(number=picks)
    def archive_change(self, number):
        if amendment := self.pick(number, self.amendments, lambda amendment: amendment.status != "archived"):
            with suppress(NotFoundError):  # It goes by itself once it has neither text nor target.
                changes.archive(amendment.row)
            self.lift(amendment)

    def lift(self, amendment):
        for other in self.amendments if amendment.status == "accepted" else ():
            in_line = other.status == "accepted" and amendment.covers[0] in other.covers
            if in_line and other is not amendment and latest_of([amendment, other]) is other:
                other.covers += [fact for fact in amendment.covers if fact not in other.covers]
        amendment.status = "archived"

    @rule(number=picks, whole_space=st.booleans())
    def switch(self, number, whole_space):
        if whole_space:
            set_chat_recall(self.spaces[number % 2], not self.spaces[number % 2].chat_recall)
        elif talk := self.pick(number, self.talks, lambda talk: not talk.is_deleted):
            talk.is_on = not talk.is_on
            sessions.update_session(talk.session, title="Talk", recall_enabled=talk.is_on)

    @rule(number=picks)
    def delete(self, number):
        if not (talk := self.pick(number, self.talks, lambda talk: not talk.is_deleted)):
            return
        sessions.delete_session(talk.session)
        talk.is_deleted = True
        self.amendments = [each for each in self.amendments if each.status == "accepted" or not each.covers[0].is_gone]
        targets = [each.covers[0] for each in self.amendments]
        for amendment in self.amendments:
            amendment.covers[1:] = [fact for fact in amendment.covers[1:] if not fact.is_gone or fact in targets]
            if amendment.evidence and amendment.evidence.talk is talk:
                assert tables_holding(amendment.word) == []
                if amendment.status == "accepted" and amendment.at > self.now:
                    amendment.status = "pending"
        assert not any(tables_holding(fact.word) for fact in self.facts if fact.talk is talk)

    @rule(number=picks, closes=st.sampled_from([False, False, True]))
    def make_topic(self, number, closes):
        said = [f for f in self.facts if f.kind == "message" and f.counts and f.is_audible]
        if fact := self.pick(number, said, lambda fact: fact.space.kind == "companion"):
            topic = noticing.make_topic(fact.space, fact.row)
            fact.open_until = self.now + timedelta(0 if closes else 30)
            if closes:
                topics.close(topic)

    @rule(hours=st.sampled_from([1, 31]))
    def wait(self, hours):
        self.now += timedelta(hours=hours)
        self.clock.move_to(self.now)

    def current(self, space, kind, as_of=None):
        retired = [fact for each in self.amendments if each.applies(self.now, as_of) for fact in each.covers]
        return {
            f"topic {fact.word}"
            for fact in self.facts
            if (fact.space, fact.kind) == (space, kind) and fact.counts and fact.is_audible and fact not in retired
            if kind == "memory" or fact.at <= (as_of or self.now)
        }

    def last_words(self, space, as_of=None):
        applying = [each for each in self.amendments if each.applies(self.now, as_of)]

        def latest_on(fact):
            return latest_of(each for each in applying if fact in each.covers)

        return {
            f"topic {each.word}"
            for each in applying
            if each.covers[0].space == space and all(fact.is_audible for fact in each.rests_on)
            if latest_on(each.covers[0]) is each
        }

    @invariant()
    def every_recall_serves_exactly_what_stands(self):
        paths = [
            ("context_get", "entries", "body", "memory"),
            ("conversation_recall", "messages", "quote", "message"),
            ("summary_recall", "items", "body", "summary"),
        ]
        for space in self.spaces:
            for query, as_of in [("topic", None), ("", self.now - timedelta(hours=15))]:
                asked = {"query": query, "limit": 50, "asOf": as_of and as_of.isoformat()}
                last_words = self.last_words(space, as_of)
                assert set(make.in_force(space, **asked)) - {""} == last_words
                for tool, key, text, kind in paths:
                    result = make.call(space, tool, **asked)
                    assert {item[text] for item in result[key]} == self.current(space, kind, as_of)
                    assert {change["body"] for change in result["changes"]} - {""} <= last_words

    def open_topics(self, space):
        kept = {f"topic {fact.word}" for fact in self.facts if fact.open_until > self.now}
        return kept & self.current(space, "message")

    @invariant()
    def a_topic_stands_while_its_message_does(self):
        for space in self.spaces:
            expected = self.open_topics(space)
            assert {topic.text for topic in topics.list_standing(space)} == expected
            given = {topic["text"] for topic in make.call(space, "recall")["topics"]}
            assert given <= expected and len(given) == min(len(expected), 3)

    @invariant()
    def a_retired_memorys_passage_comes_with_its_change(self):
        for space in self.spaces:
            retired = [fact for each in self.amendments if each.applies(self.now, None) for fact in each.covers]
            quoted = {fact.row.record.citations.get().quote for fact in retired if fact.kind == "memory"}
            for passage in make.call(space, "source_search", query="topic", limit=50)["passages"]:
                assert passage["quote"] not in quoted or passage["changes"]

    @invariant()
    def a_reply_is_given_only_what_stands(self):
        for space, question in self.questions.items():
            references = context.gather_context(
                Reply(job=Job(space=space, options=make.HOSTED_MODEL), question=question)
            )
            given = json.loads(prompt.build("", references)[1]["content"])["recalled"]
            for key, kind, most in [("memories", "memory", 8), ("quotes", "message", 8), ("summaries", "summary", 4)]:
                texts, current = {item["text"] for item in given[key]}, self.current(space, kind)
                assert texts <= current and len(texts) == min(len(current), most)
            assert {item["text"] for item in given.get("topics", [])} <= self.open_topics(space)
            assert {item["text"] for item in given["changes"]} - {""} <= self.last_words(space)

    @invariant()
    def every_quote_is_verbatim_and_from_its_own_space(self):
        for citation in Citation.objects.select_related("owner", "version__record"):
            assert citation.version.body[citation.start : citation.end] == citation.quote
            assert citation.version.record.space_id == citation.owner.space_id


@short_and_long("histories", 3, 30)
def test_the_promises_hold_through_any_history(owner, histories):
    run_histories(lambda: Histories(owner), histories, 25)


def test_retired_and_deleted_words_stay_out_and_all_others_are_found(owner):
    markers.run(range(2), 25, owner)
