"""Words leave a conversation only when its author shares a quote of them, and then nothing else does."""

import json

import pytest

from changes import editor
from changes import services as changes
from changes.copies.offers import find_copies
from changes.coverage.covers import RecordSpan, cover
from changes.services import Statement
from changes.state import states
from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories, suggestions
from knowledge.memories import deletion
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.memories.wording import Wording
from knowledge.models import Source
from knowledge.sources import add_source
from knowledge.sources.corrections import save_explanation, turn_into_change
from mcpbridge.pending import count_pending
from spaces import quotes
from spaces.lib.errors import AppError, ForbiddenError
from spaces.models.actor import AGENT, OWNER
from spaces.review import withdrawal
from spaces.search.index import repair
from tests.support import make
from tests.support.team import SECRET, acting, signed_in
from tests.support.traces import tables_holding
from tests.xingxi.moving.lived_in import export, rows_in
from xingxi.review import decisions, inbox

RULE = "Use uv for packages."


def propose(space, **more):
    """An agent's proposal from the middle of a message, and that message."""
    message = make.said(space, f"About {SECRET}. {RULE} And {SECRET} again.")
    claim = {"title": "Packages", "body": RULE, "kind": "preference", "quote": RULE} | more
    return make.call(space, "remember", **claim)["id"], message


def propose_from_both(space):
    """A proposal that quotes first a shared source, and then a private one."""
    attachment, _is_new = add_source(space, "why.txt", f"Because of {SECRET}.", Source.Channel.ATTACHMENT)
    evidence = [{"sourceId": make.id_of(each), "quote": each.body} for each in (make.source(space, RULE), attachment)]
    claim = {"title": "Packages", "body": f"Use uv, because of {SECRET}.", "kind": "concept"}
    return memories.get_memory(space, make.call(space, "memory_propose", **claim, evidence=evidence)["id"])


def confirmed(team, author):
    with acting(author):
        item, message = propose(team.space)
        decisions.share(team.space, {item: None})
    with acting(team.owner):
        return memories.accept(memories.get_memory(team.space, item)), message


def correct(target, body, copies=()):
    copies = [RecordSpan(each.record) for each in copies]
    statement = Statement("correction", "", body)
    return editor.write(
        RecordSpan(target.record), statement, save_explanation, copies, confirm=True, actor=OWNER, revision=None
    )


def test_an_agent_is_not_told_that_another_members_words_are_its_users(team):
    memory, _message = confirmed(team, team.contributor)
    with acting(team.contributor):
        save_as_source(make.said(team.space, "The ferry leaves at nine.").session)
    for user, speaker in [(team.contributor, "user"), (team.reader, "member")]:
        with acting(user):
            (quote,) = make.call(team.space, "read", ref=make.id_of(memory))["quotes"]
            (passage,) = make.call(team.space, "source_search", query="ferry")["passages"]
            assert (quote["speaker"], passage["speaker"]) == (speaker, speaker)


def test_a_proposal_waits_for_its_author_and_then_shows_only_its_quote(team):
    with acting(team.contributor):
        item, _message = propose(team.space)
        assert [entry.awaits_sharing for entry in inbox.list_entries(team.space)] == [True]
        assert decisions.share(team.space, {item: None}, actor=AGENT).decided == []
    with acting(team.reviewer):
        assert count_pending(team.space) == 0
        assert decisions.share(team.space, {item: None}).decided == []
    with acting(team.contributor):
        assert count_pending(team.space) == 1
        assert decisions.share(team.space, {item: None}).decided == [item]
        assert count_pending(team.space) == 0  # It is no longer theirs to act on.
    with acting(team.reviewer):
        memory = memories.get_memory(team.space, item)
        (shown,) = quotes.get_context(memory.record)
        assert (memory.number, shown.before, shown.quote, shown.after) == (1, "", RULE, "")
        assert shown.version.title.startswith("Said by contributor on ")
        memories.accept(memory)
    with acting(team.reader):
        assert make.recalled(team.space, "packages") == [RULE]
        assert SECRET not in json.dumps(make.call(team.space, "knowledge_read", entryId=item))
    assert repair.agrees_with_text(team.space)


def test_only_its_author_sees_what_was_edited_out_before_sharing(team, tmp_path):
    with acting(team.contributor):
        item, _message = propose(team.space, body=f"{RULE} Ask {SECRET}.")
        memories.edit(memories.get_memory(team.space, item), Wording("Packages", RULE, "preference"), 1)
        decisions.share(team.space, {item: None})
    with acting(team.reviewer):
        assert memories.get_wording(memories.get_memory(team.space, item), 1).body == RULE
    with acting(team.owner):
        assert "Ask" not in json.dumps(rows_in(export(team.space, tmp_path)))
    with acting(team.contributor):
        assert SECRET in memories.get_wording(memories.get_memory(team.space, item), 1).body


def test_drafts_outlast_a_second_sharing_and_go_with_their_memory(team):
    with acting(team.contributor):
        item, _message = propose(team.space, body="Ask Imogen first.")
        for revision, body in enumerate(["Ask Tancred first.", RULE], start=1):
            memory = memories.edit(memories.get_memory(team.space, item), Wording("Packages", body, "rule"), revision)
            decisions.share(team.space, {item: None})
            withdrawal.withdraw(MEMORY_RULES, memory, actor=OWNER)
        bodies = [memories.get_wording(memory, revision).body for revision in (1, 2, 3)]
        assert bodies == ["Ask Imogen first.", "Ask Tancred first.", RULE]
        deletion.delete_memory(memory)
    assert not tables_holding("Imogen")


def test_a_reviewer_shares_their_own_by_confirming_it_but_not_in_bulk(team):
    with acting(team.reviewer):
        item, _message = propose(team.space)
        assert decisions.decide(team.space, {item: None}, "accepted", in_bulk=True).decided == []
        assert make.decision(team.space, [item], "accepted").decided == [item]
    with acting(team.reader):
        assert make.recalled(team.space, "packages") == [RULE]


def test_a_contributor_rejects_their_own_but_cannot_confirm_it(team):
    with acting(team.contributor):
        memory = memories.get_memory(team.space, propose(team.space)[0])
        with pytest.raises(ForbiddenError):
            memories.accept(memory)
        assert memories.archive(memory).private_to == team.contributor


def test_a_private_proposal_is_not_merged_into_a_shared_memory(team):
    with acting(team.reviewer):
        kept = make.memory(team.space, "We use uv.")
        with pytest.raises(AppError, match="Share it first"):
            memories.merge(memories.get_memory(team.space, propose(team.space)[0]), kept)


def test_a_private_proposal_is_not_offered_to_merge_into(team_server, team):
    with acting(team.reviewer):
        private, _message = propose(team.space)
        shared = make.pending(team.space, "Use uv for all packages.")
    assert private not in signed_in(team.reviewer).get(make.url("memory_merge", team.space, shared)).text


def test_suggestions_come_from_ones_own_words_and_stay_private(team):
    with acting(team.contributor):
        make.said(team.space, "From now on, always answer in French.")
    with acting(team.owner):
        assert suggestions.suggest(team.space) == []
    with acting(team.contributor):
        (made,) = suggestions.suggest(team.space)
        assert made.private_to == team.contributor
        decisions.share(team.space, {make.id_of(made): None})
        assert suggestions.suggest(team.space) == []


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


def recalls_the_rule(team):
    with acting(team.contributor):
        return RULE in "".join(make.quotes(team.space, "uv packages"))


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


@pytest.mark.parametrize("is_cited_elsewhere", [True, False])
def test_a_removed_quote_takes_its_excerpt_unless_another_cites_it(team, is_cited_elsewhere):
    memory, message = confirmed(team, team.contributor)
    with acting(team.contributor):
        excerpt = team.space.sources.get()
        if is_cited_elsewhere:  # By a proposal that the reviewer cannot see.
            cited = [make.quote(excerpt), make.quote(message)]
            memories.propose(team.space, Wording("Other", "Other.", "concept"), cited, "agent")
    with acting(team.reviewer):
        citation = memory.record.citations.get()
        memories.add_quote(memory, make.quote(make.source(team.space, "It is uv.")))
        memories.remove_quote(memory, citation.pk)
        assert team.space.sources.filter(pk=excerpt.pk).exists() == is_cited_elsewhere
    assert recalls_the_rule(team)


@pytest.mark.parametrize("quote", [RULE, "Words that nobody said."])
def test_a_shared_memory_with_no_quote_left_takes_no_private_one(team, quote):
    memory, message = confirmed(team, team.contributor)
    with acting(team.contributor):
        sessions.delete_session(message.session, keep_quotes=False)
        assert propose(team.space, quote=quote)[0] == make.id_of(memory)
        assert not memory.record.citations.exists() and not team.space.sources.exists()


@pytest.mark.parametrize("keep_quotes", [True, False])
def test_deleting_a_conversation_keeps_or_takes_back_its_quotes(team, keep_quotes):
    memory, message = confirmed(team, team.contributor)
    with acting(team.contributor):
        sessions.delete_session(message.session, keep_quotes=keep_quotes)
    with acting(team.reader):
        assert memories.reload_memory(memory).status == ("accepted" if keep_quotes else "pending")
        assert [source.body for source in team.space.sources.all()] == [RULE] * keep_quotes
    assert tables_holding(SECRET) == []


def test_a_contributor_cannot_delete_memories_along_with_a_conversation(team_server, team):
    memory, message = confirmed(team, team.contributor)
    client, url = signed_in(team.contributor), make.url("session_delete", team.space, message.session)
    page = client.get(url).text
    assert ("ask a reviewer" in page, 'value="memories"' in page) == (True, False)
    assert "Only a reviewer" in client.post(url, {"quotes": "memories"}).text
    with acting(team.contributor):
        assert (memories.reload_memory(memory).status, team.space.sessions.count()) == ("accepted", 1)


def test_a_reviewer_deletes_memories_along_with_a_conversation(team_server, team):
    _memory, message = confirmed(team, team.reviewer)
    client, url = signed_in(team.reviewer), make.url("session_delete", team.space, message.session)
    assert 'value="memories"' in client.get(url).text
    client.post(url, {"quotes": "memories"})
    assert tables_holding(RULE) == []


def test_deleting_a_memory_takes_its_excerpt_and_anothers_private_change_to_it(team):
    memory, message = confirmed(team, team.contributor)
    with acting(team.contributor):
        claim = {"title": "Tools", "body": "Use quokka.", "kind": "preference", "quote": SECRET}
        make.call(team.space, "remember", **claim, replaces=make.id_of(memory))
    with acting(team.reviewer):
        deletion.delete_memory(memory)
        assert not team.space.sources.exists()
    assert tables_holding("quokka") == []
    with acting(team.contributor):
        assert make.quotes(team.space, SECRET) == [message.body]


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_deleting_a_memory_takes_the_excerpt_of_each_change_that_goes_with_it(team, is_confirmed):
    with acting(team.owner):
        memory = make.memory(team.space, "Use pip for packages.")
    with acting(team.contributor):
        item, _message = propose(team.space, replaces=make.id_of(memory))
        decisions.share(team.space, {item: None})
    with acting(team.reviewer):
        if is_confirmed:
            changes.accept(states.get_change(team.space, item))
        deletion.delete_memory(memory)
        assert team.space.changes.exists() == is_confirmed
        assert team.space.sources.filter(channel=Source.Channel.EXCERPT).exists() == is_confirmed


def test_a_saved_range_does_not_take_its_conversations_title(team):
    with acting(team.contributor):
        session = sessions.create_session(team.space, SECRET)
        assert save_as_source(session, [make.said(team.space, RULE, session=session)]).title == RULE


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


@pytest.mark.parametrize("role", ["assistant", "user", "unstored"])
def test_words_from_chat_that_cannot_be_cited_wait_for_their_author_too(team, role):
    with acting(team.contributor):
        if role != "unstored":
            message = make.said(team.space, f"{SECRET}. {RULE}", role=role)
            sessions.update_session(message.session, title="", recall_enabled=role == "assistant")
        made = make.call(team.space, "remember", title="Packages", body=RULE, kind="preference", quote=RULE)
    with acting(team.reviewer):
        assert (made["evidence"], count_pending(team.space), team.space.sources.count()) == ("agent", 0, 0)
    with acting(team.contributor):
        decisions.share(team.space, {made["id"]: None})
    with acting(team.reviewer):
        (citation,) = quotes.get_context(memories.get_memory(team.space, made["id"]).record)
        assert citation.version.record.source.is_by_agent and citation.version.body == RULE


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
