"""What is shared is the text on the screen, and its author can take it back until someone else decides it."""

import re

import pytest

from changes.state import states
from chat import sessions
from knowledge import memories, relations
from knowledge.memories import evidence, flags
from knowledge.memories.wording import Wording
from knowledge.models import Flag, Relation
from spaces.models import AuditEntry, Event
from spaces.models.actor import AGENT
from spaces.search.index import repair
from tests.support import make
from tests.support.team import SECRET, acting, signed_in
from tests.team.proposals import RULE, propose
from tests.xingxi.test_review_command import review
from xingxi.review import decisions, inbox

pytestmark = pytest.mark.usefixtures("team_server")


def shared(team, author, **more):
    with acting(author):
        item, message = propose(team.space, **more)
        assert decisions.share(team.space, {item: None}).decided == [item]
    return item, message


def post_withdrawal(team, user, item):
    return signed_in(user).post(make.url("review_share", team.space), {"id": item, "withdraw": "1"})


@pytest.fixture(params=["page", "command"])
def withdraw(request, team):
    def withdraw(user, item):
        if request.param == "page":
            assert post_withdrawal(team, user, item).status_code == 302
        else:
            with acting(user):
                assert review(team.space, "withdraw", item, "--json")["withdrawn"] == [item]

    return withdraw


def pages_showing(team, words):
    client = signed_in(team.owner)
    names = ["review", "library", "workshop", "timeline", "star_map", "star_data", "audit"]
    return [name for name in names if words in client.get(make.url(name, team.space)).text]


def waiting(team, user):
    with acting(user):
        return [(str(entry.uuid), entry.awaits_sharing) for entry in inbox.list_entries(team.space)]


def test_saving_and_sharing_shares_only_the_edited_text(team):
    with acting(team.contributor):
        memory = memories.get_memory(team.space, propose(team.space, title=SECRET, body=f"Ask {SECRET}.")[0])
    fields = {"title": "Packages", "body": RULE, "kind": "preference", "revision": 1, "share": "1"}
    signed_in(team.contributor).post(make.url("memory_edit", team.space, memory), fields)
    with acting(team.reviewer):
        assert set(memories.reload_memory(memory).record.versions.values_list("title", "body")) == {("Packages", RULE)}


def test_what_is_cut_from_an_agents_report_is_not_shared_or_kept(team):
    with acting(team.contributor):
        memory = memories.get_memory(team.space, propose(team.space, quote=f"I have a court date, so {RULE}")[0])
        evidence.replace_quote(memory, memory.record.citations.get().pk, RULE)
        decisions.share(team.space, {make.id_of(memory): None})
        assert [(each.body, each.is_by_agent) for each in team.space.sources.all()] == [(RULE, True)]
        decisions.withdraw(team.space, [make.id_of(memory)])
    assert pages_showing(team, RULE) == []


@pytest.mark.parametrize("quote", [RULE, "Words that nobody said."])
def test_a_withdrawn_memory_leaves_the_space_nothing_and_can_be_shared_again(team, withdraw, quote):
    item, _message = shared(team, team.contributor, quote=quote)
    with acting(team.reviewer):
        other = make.memory(team.space, "See [[packages]].", "Tools")
        relations.draw(other, memories.get_memory(team.space, item), "depends_on")
    assert pages_showing(team, "Packages")

    withdraw(team.contributor, item)
    assert (pages_showing(team, "Packages"), waiting(team, team.reviewer)) == ([], [])
    assert waiting(team, team.contributor) == [(item, True)]
    assert (Relation.objects.count(), AuditEntry.objects.last().action) == (0, "withdrawn")
    with acting(team.reviewer):
        assert quote not in [source.body for source in team.space.sources.all()]
        assert not Event.objects.filter(kind="relation").exists()
    assert repair.agrees_with_text(team.space)

    with acting(team.contributor):
        decisions.share(team.space, {item: None})
    with acting(team.reviewer):
        memory = memories.accept(memories.get_memory(team.space, item))
        assert ([each.quote for each in memory.record.citations.all()], memory.number) == ([quote], 1)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_quote_is_the_authors_alone_again(team, is_deleted):
    item, message = shared(team, team.reviewer)
    with acting(team.reviewer):
        memory = memories.accept(memories.get_memory(team.space, item))
        flags.raise_flag(memory, Flag.Reason.WRONG, "No", AGENT)
        if is_deleted:
            sessions.delete_session(message.session, keep_quotes=True)
        assert decisions.withdraw(team.space, [item]).decided == [item]
        citation = memory.record.citations.get()
        assert (citation.version.body[citation.start : citation.end], citation.quote) == (RULE, RULE)
        assert citation.version.record.kind == ("source" if is_deleted else "message")
    with acting(team.owner):
        assert (team.space.sources.count(), make.recalled(team.space, "packages")) == (0, [])


def test_an_excerpt_stays_while_another_shared_proposal_quotes_it(team):
    item, message = shared(team, team.contributor)
    with acting(team.contributor):
        other = memories.propose(
            team.space, Wording("Other", "Other.", "concept"), [make.quote(message, RULE)], "owner"
        )
        decisions.withdraw(team.space, [item])
    with acting(team.reviewer):
        assert other.record.citations.get().quote == RULE


def test_an_excerpt_of_a_private_part_is_masked_and_leads_back_to_it(team):
    with acting(team.contributor):
        message = make.said(team.space, f"Listen. <private>{RULE}</private>")
        memory = memories.propose(team.space, Wording("Tools", "Ask.", "concept"), [make.quote(message, RULE)], "agent")
        item = make.id_of(memory)
        decisions.share(team.space, {item: None})
        excerpt = team.space.sources.get()
        assert RULE not in str(make.call(team.space, "source_read", sourceId=make.id_of(excerpt)))
        assert memory.record.citations.get().quote == RULE
        decisions.withdraw(team.space, [item])
        assert memory.record.citations.values_list("version", "quote").get() == (message.record.current_id, RULE)


def test_a_change_is_withdrawn_with_its_excerpt(team, withdraw):
    with acting(team.owner):
        old = make.memory(team.space, "Use pip for packages.")
    item, message = shared(team, team.contributor, replaces=make.id_of(old))
    withdraw(team.contributor, item)
    assert (pages_showing(team, RULE), waiting(team, team.contributor)) == ([], [(item, True)])
    with acting(team.contributor):
        change = states.get_change(team.space, item)
        assert (change.evidence, change.record.current.body) == (message.record, RULE)
        assert not team.space.sources.filter(channel="excerpt").exists()


@pytest.mark.parametrize("status", ["accepted", "archived"])
def test_only_its_author_withdraws_it_and_not_once_another_has_decided(team, status):
    item, _message = shared(team, team.contributor)
    assert "Only the member who shared" in post_withdrawal(team, team.owner, item).text
    with acting(team.reviewer):
        receipts = make.decision(team.space, [item], status).receipts
    assert "since reviewer has decided it" in post_withdrawal(team, team.contributor, item).text
    with acting(team.reviewer):
        decisions.undo(team.space, receipts)
    assert waiting(team, team.reviewer) == [(item, False)]
    assert post_withdrawal(team, team.contributor, item).status_code == 302


def test_it_is_not_withdrawn_from_under_a_duplicate(team):
    item, _message = shared(team, team.contributor)
    with acting(team.reviewer):
        memories.merge(make.pending(team.space, "We use uv."), memories.get_memory(team.space, item))
    assert "merged into it" in post_withdrawal(team, team.contributor, item).text
    assert waiting(team, team.reviewer) == [(item, False)]


@pytest.mark.parametrize("is_change", [False, True])
@pytest.mark.parametrize("was_shared", [False, True])
def test_undoing_a_confirmation_leaves_it_as_private_as_it_was(team, is_change, was_shared):
    with acting(team.reviewer):
        more = {"replaces": make.id_of(make.memory(team.space, "Use pip for packages."))} if is_change else {}
        item, _message = propose(team.space, **more)
        if was_shared:
            decisions.share(team.space, {item: None})
    client = signed_in(team.reviewer)
    decided = client.post(make.url("review_decide", team.space), {"id": item, "accept": "1"}, follow=True)
    client.post(make.url("review_undo", team.space), {"id": decided.context["undo"]})
    assert waiting(team, team.reviewer) == [(item, not was_shared)]
    assert bool(pages_showing(team, RULE)) == was_shared


def test_a_tick_box_is_shown_only_with_something_to_press(team):
    shared(team, team.reviewer)
    with acting(team.contributor):
        propose(team.space, title="Mine", body="Mine.")
    with acting(team.reader):
        session = make.said(team.space, "Hello.").session

    def count_boxes(user, *address):
        return len(
            re.findall(
                r'type="checkbox"[^>]* (?:name="(?:id|message)"|data-tick-all)',
                signed_in(user).get(make.url(*address)).text,
            )
        )

    assert [count_boxes(user, "review", team.space) for user in (team.reader, team.contributor, team.reviewer)] == [
        0,
        2,
        2,
    ]
    assert count_boxes(team.reader, "session", team.space, session) == 0


def test_what_someone_else_has_edited_cannot_be_taken_from_them(team):
    item, _message = shared(team, team.contributor)
    fields = {"title": "Packages", "body": "Use uv.", "kind": "preference", "revision": 1}
    with acting(team.reviewer):
        memory = memories.get_memory(team.space, item)
    signed_in(team.reviewer).post(make.url("memory_edit", team.space, memory), fields)
    assert "someone else has edited" in post_withdrawal(team, team.contributor, item).text
    assert waiting(team, team.reviewer) == [(item, False)]


def test_anothers_private_change_neither_stops_a_withdrawal_nor_outlives_it(team):
    item, _message = shared(team, team.reviewer)
    with acting(team.reviewer):
        memory = memories.get_memory(team.space, item)
        memories.accept(memory)
    with acting(team.contributor):
        said = make.said(team.space, "Scrap uv.")
        make.change(memory, "Use pip.", evidence=said, confirm=False)
    with acting(team.reviewer):
        assert decisions.withdraw(team.space, [item]).decided == [item]
    with acting(team.contributor):
        assert (team.space.changes.count(), make.quotes(team.space, "scrap")) == (0, ["Scrap uv."])
