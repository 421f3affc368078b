"""Random histories of two members, checked after every step against a model of who may see which words."""

import json
import re
from dataclasses import dataclass
from itertools import count

import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from chat import sessions
from knowledge import memories
from knowledge.memories import deletion
from mcpbridge.pending import count_pending
from spaces.models import Citation
from spaces.search.index import repair
from tests.support import make
from tests.support.team import acting, make_team
from tests.support.trials import run_histories, short_and_long
from tests.team.proposals import correct
from xingxi.review import decisions, inbox

WORD = re.compile(r"zq\d+")
picks = st.integers(0, 99)


@dataclass(eq=False)
class Said:
    """A conversation of one message. Only its first sentence is ever quoted."""

    author: object
    row: object
    word: str
    aside: str
    is_retired: bool = False  # its first sentence
    correction: str = ""


@dataclass(eq=False)
class Claim:
    said: Said
    id: str
    word: str
    stage: str = "private"
    correction: str = ""


class TwoMembers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint, team = transaction.savepoint(), make_team()
        self.space, self.people = team.space, [team.owner, team.reviewer]
        self.said, self.claims, self.words = [], [], (f"zq{number}" for number in count(100))
        self.deleted = []
        self.shared = set()  # every word that an author has let out

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def pick(self, number, rows, condition=lambda _row: True):
        fitting = [row for row in rows if condition(row)]
        return fitting[number % len(fitting)] if fitting else None

    def memory(self, claim):
        return memories.get_memory(self.space, claim.id)

    @initialize()
    def begin(self):
        for number in range(4):
            self.say(number)
            self.propose(0)
        for _number in range(3):
            self.share(0)
        for number in range(2):
            self.confirm(0, number + 1)

    @rule(who=picks)
    def say(self, who):
        word, aside = next(self.words), next(self.words)
        with acting(author := self.people[who % 2]):
            self.said.append(Said(author, make.said(self.space, f"Topic {word}. Aside {aside}."), word, aside))

    @rule(number=picks)
    def propose(self, number):
        quoted = [claim.said for claim in self.claims]
        if said := self.pick(number, self.said, lambda said: said not in quoted and not said.is_retired):
            text = f"Topic {(word := next(self.words))}."
            with acting(said.author):
                made = make.call(
                    self.space, "remember", title=text, body=text, kind="concept", quote=f"Topic {said.word}."
                )
            self.claims.append(Claim(said, made["id"], word))

    @rule(number=picks)
    def share(self, number):
        if claim := self.pick(number, self.claims, lambda claim: claim.stage == "private"):
            with acting(claim.said.author):
                assert decisions.share(self.space, {claim.id: None}).decided
            claim.stage = "shared"
            self.shared |= {claim.word, claim.said.word}

    @rule(number=picks, who=picks)
    def confirm(self, number, who):
        if claim := self.pick(number, self.claims, lambda claim: claim.stage != "confirmed"):
            with acting(person := self.people[who % 2]):
                decided = make.decision(self.space, [claim.id], "accepted").decided
            assert bool(decided) == (claim.stage == "shared" or person == claim.said.author)
            if decided:
                claim.stage = "confirmed"
                self.shared |= {claim.word, claim.said.word}

    @rule(number=picks, who=picks)
    def correct_memory(self, number, who):
        if claim := self.pick(number, self.claims, lambda claim: claim.stage == "confirmed" and not claim.correction):
            claim.correction = next(self.words)
            with acting(person := self.people[who % 2]):
                correct(self.memory(claim), f"Topic {claim.correction}.")
            claim.said.is_retired |= person != claim.said.author  # An author ticks their own copies.
            self.shared.add(claim.correction)

    @rule(number=picks)
    def correct_message(self, number):
        if said := self.pick(number, self.said, lambda said: not said.is_retired):
            said.correction, said.is_retired = next(self.words), True
            with acting(said.author):
                correct(said.row, f"Topic {said.correction}.")

    @rule(number=picks, keep_quotes=st.booleans())
    def delete_conversation(self, number, keep_quotes):
        if said := self.pick(number, self.said):
            with acting(said.author):
                sessions.delete_session(said.row.session, keep_quotes=keep_quotes)
                for claim in [claim for claim in self.claims if claim.said is said]:
                    if claim.stage == "confirmed" and not keep_quotes:
                        assert self.memory(claim).status == "pending"
                        deletion.delete_memory(self.memory(claim))
                    if claim.stage != "confirmed" or not keep_quotes:
                        self.claims.remove(claim)
            self.said.remove(said)
            self.deleted.append(said)

    @invariant()
    def each_sees_their_own_words_and_only_what_the_other_shared(self):
        for person in self.people:
            own = [said for said in [*self.said, *self.deleted] if said.author == person]
            allowed = {word for said in own for word in (said.word, said.aside, said.correction)} | self.shared
            allowed |= {claim.word for claim in self.claims if claim.said.author == person}
            with acting(person):
                tools = ("recall", "context_get", "source_search", "conversation_recall", "memory_change_recall")
                seen = [make.call(self.space, tool, query=query) for tool in tools for query in ("topic aside", "")]
                seen += [make.call(self.space, tool) for tool in ("session_list", "memory_change_list")]
                seen += [entry.title for entry in inbox.list_entries(self.space)]
            assert set(WORD.findall(json.dumps(seen))) <= allowed

    @invariant()
    def each_is_served_exactly_what_stands(self):
        standing = {claim.word for claim in self.claims if claim.stage == "confirmed" and not claim.correction}
        for person in self.people:
            waiting = [c for c in self.claims if c.stage == "shared" or (c.stage, c.said.author) == ("private", person)]
            own = {said.word for said in self.said if said.author == person and not said.is_retired}
            with acting(person):
                assert set(WORD.findall("".join(make.recalled(self.space, "topic", limit=50)))) == standing
                quoted = set(WORD.findall("".join(make.quotes(self.space, "topic", limit=50))))
                assert quoted & {said.word for said in self.said} == own
                assert count_pending(self.space) == len(waiting)

    @invariant()
    def only_an_excerpt_cites_what_is_more_private_than_itself(self):
        for citation in Citation._base_manager.select_related("owner", "version__record"):
            assert citation.version.body[citation.start : citation.end] == citation.quote
            is_excerpt = citation.owner.kind == "source"
            assert is_excerpt or citation.version.record.private_to_id in (None, citation.owner.private_to_id)
        assert repair.agrees_with_text(self.space)


@pytest.mark.django_db
@short_and_long("histories", 3, 30)
def test_two_members_keep_their_words_through_any_history(histories):
    run_histories(TwoMembers, histories, 20)
