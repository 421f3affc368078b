import pytest
from django.db import connection

from knowledge import memories
from knowledge.memories import Wording
from spaces.models import Thread
from tests.support import make
from xingxi.review.groups import group_by_source


def claim(space, title, *quotes):
    return memories.propose(space, Wording(title, title, "concept"), quotes, "agent")


def listing(space, **query):
    groups, _page = group_by_source(space, query.get("kind", ""), None, query.get("first", ""))
    return [(group.title, [entry.title for entry in group.entries]) for group in groups]


@pytest.fixture
def notes(space):
    tides, ropes = make.source(space, "High. Low.", "Tides"), make.source(space, "Coil. Splice.", "Ropes")
    claim(space, "low", make.quote(tides, "Low"))
    claim(space, "coil", make.quote(ropes, "Coil"))
    claim(space, "high", make.quote(tides, "High"))
    claim(space, "both", make.quote(ropes, "Splice"), make.quote(tides, "Low"))
    return tides, ropes


def test_each_item_is_listed_once_under_a_source_in_the_order_of_its_text(space, notes):
    assert listing(space) == [("Ropes", ["coil", "both"]), ("Tides", ["high", "low"])]
    assert listing(space, first=make.id_of(notes[0])) == [("Tides", ["high", "low", "both"]), ("Ropes", ["coil"])]


def test_messages_are_grouped_by_conversation_and_other_kinds_come_last(space):
    first, _answer, second = make.talk(space, "I sail.", "Where?", "In Brest.")
    claim(space, "brest", make.quote(second))
    claim(space, "sails", make.quote(first))
    make.summary(make.said(space, "I might move"), "Moves", "pending")
    expected = [("Talk", ["sails", "brest"]), ("", ["Talk"])]
    assert listing(space) == listing(space, first=make.id_of(first.session)) == expected
    assert listing(space, kind="summary") == expected[1:]


def test_pages_hold_whole_groups_and_every_item_once(owner, space):
    sources = [make.source(space, f"Text {number}", f"Note {number}") for number in range(40)]
    for turn in range(3):
        for source in sources[:20] if turn else sources:
            claim(space, f"{source.title} claim {turn}", make.quote(source))
    for source in sources[20:]:
        claim(space, f"{source.title} again", make.quote(source))
    groups, query = [], {"group": "source", "source": make.id_of(sources[25]), "before": ""}
    while query["before"] is not None:
        context = owner.get(make.url("review", space), query).context
        groups += [(group.title, len(group.entries)) for group in context["groups"]] if context else []
        query["before"] = context["page"].next_before if context else None
    assert groups[0] == ("Note 25", 2)
    assert sorted(groups) == sorted((f"Note {number}", 3 if number < 20 else 2) for number in range(40))


def test_a_card_is_shown_beside_the_source_that_it_is_listed_under(owner, space, notes):
    both = space.memories.get(record__current__title="both")
    query = {"group": "source", "source": make.id_of(notes[0]), "item": make.id_of(both)}
    assert owner.get(make.url("review", space), query).context["reading"].citation.quote == "Low"


def test_a_conversation_is_shown_around_a_quote_unless_its_recall_is_off(owner, space):
    _question, _answer, said = make.talk(space, "Which port?", "Try <b>Brest</b>.", "Yes, that one.")
    claim(space, "Port", make.quote(said))
    address = make.url("review", space) + "?group=source"
    assert "Assistant</b>Try &lt;b&gt;Brest" in owner.get(address).text
    Thread.objects.update(recall_enabled=False)
    assert "Brest" not in owner.get(address).text


def test_another_spaces_source_or_card_is_not_found(owner, space, outsider, notes):
    query = {"group": "source", "source": make.id_of(notes[0]), "item": make.id_of(space.memories.first())}
    assert [owner.get(make.url(name, outsider), query).status_code for name in ("review", "review_card")] == [404] * 2


@pytest.mark.sqlite
def test_a_card_and_its_decision_cost_the_same_in_a_large_inbox(owner, space):
    def steps_for(word):
        """How many instructions SQLite runs, which unlike a time is the same on every machine."""
        item_id, steps = make.id_of(make.pending(space, word)), []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        card = owner.get(make.url("review_card", space), {"item": item_id, "group": "source"})
        fields = {"id": item_id, "revision": 1, "accept": 1}
        answer = owner.post(make.url("review_decide", space), fields, headers={"Prefer": "return=minimal"})
        connection.connection.set_progress_handler(None, 1)
        assert (card.status_code, answer.status_code) == (200, 204)
        return len(steps)

    steps_for("gulls")
    small = steps_for("terns")
    for number in range(300):
        make.pending(space, f"filler{number}")
    assert steps_for("skuas") < small + 300
