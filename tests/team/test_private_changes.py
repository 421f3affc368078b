"""A change that quotes or corrects a conversation shows others none of its words."""

import json

import pytest

from changes import editor
from changes import services as changes
from changes.copies.offers import find_copies
from changes.coverage.covers import RecordSpan, cover
from changes.services import Statement
from changes.state import states
from knowledge import memories
from knowledge.proposals import turn_into_change
from knowledge.sources.corrections import save_explanation
from mcpbridge.pending import count_pending
from spaces.lib.errors import ForbiddenError
from spaces.models.actor import OWNER
from tests.support import make
from tests.support.team import SECRET, acting, signed_in
from tests.team.proposals import RULE, confirmed, correct, propose, propose_from_both, recalls_the_rule
from tests.xingxi.moving.lived_in import export, rows_in
from xingxi.review import decisions


def test_a_change_that_quotes_chat_waits_for_its_author(team):
    with acting(team.owner):
        old = make.memory(team.space, "Use pip for packages.")
    with acting(team.contributor):
        item, _message = propose(team.space, replaces=make.id_of(old))
    with acting(team.reviewer):
        assert (count_pending(team.space), states.list_line(team.space, old.record)) == (0, [])
    with acting(team.contributor):
        decisions.share(team.space, {item: None})
    with acting(team.reviewer):
        assert make.decision(team.space, [item], "accepted").decided == [item]
        assert make.in_force(team.space, "pip") == [RULE]
        assert SECRET not in json.dumps(make.call(team.space, "memory_change_read", changeId=item))


def test_a_reader_corrects_their_own_message_in_private(team):
    with acting(team.reader):
        change = correct(make.said(team.space, "I live in Oslo."), "I live in Bergen.")
        assert make.in_force(team.space, "live") == ["I live in Bergen."]
        changes.archive(change)
        assert make.quotes(team.space, "live") == ["I live in Oslo."]
    with acting(team.owner):
        assert make.found(team.space, "Bergen") == [] == make.in_force(team.space, "live")


def test_only_a_reviewers_private_change_retires_a_memory_and_others_see_none_of_its_words(team):
    with acting(team.owner):
        memory = make.memory(team.space, "The office is in Oslo.")
    with acting(team.contributor), pytest.raises(ForbiddenError):
        correct(make.said(team.space, "We sit in Oslo."), "We sit in Bergen.", [memory])
    with acting(team.reviewer):
        correct(make.said(team.space, f"We sit in Oslo, {SECRET}."), f"We sit in {SECRET}.", [memory])
    with acting(team.reader):
        assert make.recalled(team.space, "office") == []
        read = make.call(team.space, "knowledge_read", entryId=make.id_of(memory))
        assert "no longer stands" in read["currentChange"]["meaning"] and SECRET not in json.dumps(read)


def test_a_private_change_to_a_part_leaves_others_the_rest(team):
    with acting(team.owner):
        memory = make.rule(team.space, "The office is in Oslo. Invoices are kept for seven years.")
    with acting(team.reviewer):
        change = correct(said := make.said(team.space, "The office is in Oslo."), f"We sit in {SECRET}.")
        offered = find_copies(team.space, RecordSpan(said.record), change)
        editor.set_copies(change, [copy.extent for copy in offered if copy.record == memory.record])
    with acting(team.reader):
        brief = make.hook(team.space, "SessionStart")
        asked = "how many years are invoices kept"
        assert "seven" in make.hook(team.space, "UserPromptSubmit", asked, session="here")
        assert "seven" not in make.hook(team.space, "UserPromptSubmit", asked, session="there", folder="blog")
        for given in (brief, json.dumps(make.call(team.space, "recall", query="invoices", kinds=["memory"]))):
            assert ("seven years" in given, "Oslo" in given, SECRET in given) == (True, False, False)


def test_the_audit_says_who_retired_a_memory_by_a_private_change_and_who_lifted_it(team_server, team):
    with acting(team.owner):
        memory = make.memory(team.space, "The office is in Oslo.")
    with acting(team.reviewer):
        change = make.change(make.said(team.space, "We sit in Oslo."), f"We sit in {SECRET}.", copies=[memory])
    page = signed_in(team.owner).get(make.url("memory", team.space, memory)).text
    assert "no longer stands" in page and make.id_of(change) not in page
    with acting(team.reviewer):
        changes.archive(change)
    entries = team.space.audit.filter(kind="change", item=memory.record.uuid).order_by("pk")
    assert list(entries.values_list("user_name", "action")) == [("reviewer", "confirmed"), ("reviewer", "archived")]


def test_a_memory_still_comes_with_its_authors_objection_once_that_is_shared(team):
    with acting(team.owner):
        memory = make.memory(team.space, "Images go to R2.")
    with acting(team.contributor):
        said = make.said(team.space, "scrap R2, we're going with MinIO")
        change = make.change(memory, "Images go to MinIO.", evidence=said, confirm=False)
        assert decisions.share(team.space, {make.id_of(change): None}).decided
        (item,) = make.call(team.space, "recall", query="images")["items"]
        assert item["thenSaid"]["text"] == said.body
    with acting(team.reader):
        assert "thenSaid" not in make.call(team.space, "recall", query="images")["items"][0]


def test_a_shared_change_takes_no_word_from_a_private_copy(team):
    with acting(team.reviewer):
        copy = make.said(team.space, f"The office is in Oslo, says {SECRET}.")
        correct(make.memory(team.space, "The office is in Oslo."), "The office is in Bergen.", [copy])
        assert make.quotes(team.space, "office") == []
    with acting(team.owner):
        assert make.in_force(team.space, SECRET) == []
        assert make.in_force(team.space, "Oslo") == ["The office is in Bergen."]


def test_correcting_a_memory_retires_the_words_behind_it_in_anothers_conversation(team):
    memory, _message = confirmed(team, team.contributor)
    with acting(team.reviewer):
        change = correct(memory, "Use pip.")
    with acting(team.contributor):
        assert RULE not in "".join(make.quotes(team.space, "uv packages"))
    with acting(team.reviewer):
        changes.archive(change)
    with acting(team.contributor):
        assert RULE in "".join(make.quotes(team.space, "uv packages"))


@pytest.mark.parametrize("is_at_confirming", [True, False])
def test_the_words_behind_a_copy_follow_it_however_late_it_is_ticked_or_lifted(team, is_at_confirming):
    memory, _message = confirmed(team, team.contributor)
    with acting(team.reviewer):
        target = make.memory(team.space, "We install with uv.")
        change = make.change(target, "Use pip.", copies=[memory] * is_at_confirming)
        if not is_at_confirming:
            editor.set_copies(change, [RecordSpan(memory.record)])
    assert not recalls_the_rule(team)
    with acting(team.reviewer):
        editor.set_copies(change, [])
    assert recalls_the_rule(team)


def test_the_words_behind_a_memory_follow_a_merge_that_retires_it(team):
    kept, _message = confirmed(team, team.contributor)
    with acting(team.reviewer):
        correct(duplicate := make.memory(team.space, RULE, "Twin"), "Install with pip.")
        memories.merge(duplicate, kept)
    assert not recalls_the_rule(team)
    with acting(team.reviewer):
        memories.restore(duplicate)
    assert recalls_the_rule(team)


def test_a_private_change_follows_its_target_into_a_merge(team):
    with acting(team.owner):
        old, twin = (make.memory(team.space, "Use pip for packages.", title) for title in ("One", "Two"))
    with acting(team.contributor):
        item, _message = propose(team.space, replaces=make.id_of(old))
    with acting(team.reviewer):
        assert not old.record.covers.exists()
        memories.merge(old, twin)
    with acting(team.contributor):
        decisions.share(team.space, {item: None})
    with acting(team.reviewer):
        make.decision(team.space, [item], "accepted")
        assert make.recalled(team.space, "pip") == []


def test_a_private_proposal_that_is_turned_into_a_change_stays_private(team):
    with acting(team.owner):
        old = make.memory(team.space, "Use pip for packages.")
    with acting(team.contributor):
        pending = memories.get_memory(team.space, propose(team.space)[0])
        assert turn_into_change(pending, old, actor=OWNER, revision=None).awaits_sharing
    with acting(team.reviewer):
        assert count_pending(team.space) == 0


def test_it_stays_private_though_the_quote_that_the_change_takes_is_shared(team):
    with acting(team.owner):
        old = make.memory(team.space, "Use pip for packages.")
    with acting(team.contributor):
        change = turn_into_change(propose_from_both(team.space), old, actor=OWNER, revision=None)
    with acting(team.reviewer):
        assert not team.space.changes.exists()
    with acting(team.contributor):
        decisions.share(team.space, {make.id_of(change): None})
    with acting(team.reviewer):
        assert team.space.changes.get() == change


def mark_privately(team):
    """A shared note, and a contributor's private change that marks it, as its form would."""
    with acting(team.owner):
        note = make.source(team.space, "Herons wade. We deploy on Friday.")
    with acting(team.contributor):
        target = RecordSpan(make.said(team.space, "We deploy on Friday.").record)
        copies = [each.extent for each in find_copies(team.space, target) if each.is_ticked]
        statement = Statement("change", "", SECRET)
        return note, editor.write(target, statement, save_explanation, copies, confirm=True, actor=OWNER, revision=None)


def test_a_private_change_marks_a_shared_source_for_its_author_alone(team_server, team, tmp_path):
    note, _change = mark_privately(team)
    for user, is_shown in [(team.contributor, True), (team.owner, False)]:
        with acting(user):
            assert (
                bool(make.call(team.space, "source_search", query="herons")["passages"][0].get("changes")) == is_shown
            )
        page = signed_in(user).get(make.url("source", team.space, note)).text
        assert (SECRET in page, "change-note" in page) == (is_shown, is_shown)
    with acting(team.owner):
        assert SECRET not in str(rows_in(export(team.space, tmp_path)))


def test_a_private_mark_does_not_pass_to_a_shared_change(team):
    note, private = mark_privately(team)
    with acting(team.owner):
        shared = make.change(make.memory(team.space, "Releases are weekly."), "Releases are daily.")
    with acting(team.contributor):
        cover(shared, [private.target.record])
        changes.archive(private)
        assert not note.record.covers.filter(change=shared).exists()


def test_the_form_of_a_private_change_says_what_a_tick_does_to_the_others(team_server, team):
    with acting(team.owner):
        targets = [make.said(team.space, RULE), make.memory(team.space, RULE)]
    pages = [signed_in(team.owner).get(make.url("change_write", team.space, each)).text for each in targets]
    assert ["This change is private" in page for page in pages] == [True, False]


def test_the_other_fact_of_a_shared_change_is_proposed_with_nothing_more_of_its_conversation(team):
    memory, _message = confirmed(team, team.contributor)
    second = "Use pdm for packages. Lockfiles are committed."
    with acting(team.contributor):
        make.said(team.space, f"About {SECRET}. {second}")
        claim = {"title": "Packages", "body": second, "kind": "preference", "quote": second}
        decisions.share(
            team.space, {make.call(team.space, "remember", **claim, replaces=make.id_of(memory))["id"]: None}
        )
    with acting(team.owner):
        changes.accept(team.space.changes.get())
        correct(memory, "Use hatch for packages.")
        citation = team.space.memories.get(status="pending").record.citations.get()
        assert (citation.quote, SECRET in citation.version.body) == ("Lockfiles are committed.", False)
