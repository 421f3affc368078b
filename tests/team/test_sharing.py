"""Words leave a conversation only when its author shares a quote of them, and then nothing else does."""

import json
import re

import pytest

from changes import services as changes
from changes.state import states
from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories, suggestions
from knowledge.memories import deletion, sharing
from knowledge.memories.decisions import MEMORY_RULES
from knowledge.memories.wording import Wording
from knowledge.models import Source
from mcpbridge.pending import count_pending
from spaces import quotes
from spaces.lib.errors import AppError, ForbiddenError, StaleError
from spaces.models.actor import AGENT, OWNER
from spaces.review import gate, withdrawal
from spaces.search.index import repair
from tests.support import make
from tests.support.team import SECRET, acting, signed_in
from tests.support.traces import tables_holding
from tests.team.proposals import RULE, confirmed, propose, recalls_the_rule
from tests.xingxi.moving.lived_in import export, rows_in
from xingxi.review import decisions, inbox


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


SAID = "Always run migrations before deploys because Zorblat broke staging."


def suggest_privately(team, author):
    with acting(author):
        make.hook(team.space, "UserPromptSubmit", SAID)
        return team.space.memories.get()


def test_the_editor_asks_about_a_name_that_is_left_in_the_quote_and_lets_it_be_cut(team_server, team):
    memory = suggest_privately(team, team.contributor)
    browser = signed_in(team.contributor)
    editor = make.url("memory_edit", team.space, memory)
    field = re.search(r'name="(quote\d+)"', browser.get(editor).text)[1]
    typed = {"title": "Migrations", "body": "Always migrate first.", "kind": "rule", "revision": 1, "share": 1}
    both = browser.post(editor, typed | {"title": SAID, field: SAID})
    assert both.context["asked"] == "The title: Zorblat; The quote: Zorblat"
    one = browser.post(editor, typed | {field: SAID, "asked": both.context["asked"]})
    assert (one.status_code, 'name="asked" value="The quote: Zorblat"' in one.text) == (409, True)
    browser.post(editor, typed | {field: (shared := "Always run migrations before deploys")})
    with acting(team.reviewer):
        assert [each.quote for each in team.space.memories.get().record.citations.all()] == [shared]
    assert "withdraw it first" in browser.get(editor, follow=True).text
    history = make.url("memory_history", team.space, memory)
    assert ["?new=1" in signed_in(each).get(history).text for each in (team.contributor, team.reviewer)] == [
        True,
        False,
    ]
    assert "Only you see the version that this is compared with" in browser.get(history).text
    assert "Only you see this version" in browser.get(history, {"new": 1}).text


def test_an_edit_that_was_begun_in_private_is_not_saved_unasked_once_that_is_shared(team_server, team):
    memory = suggest_privately(team, team.reviewer)
    with acting(team.reviewer):
        decisions.share(team.space, {make.id_of(memory): None})
    typed = {"title": "Migrations", "body": "Stalerev forgot.", "kind": "rule", "revision": 1, "is_private": "True"}
    answer = signed_in(team.reviewer).post(make.url("memory_edit", team.space, memory), typed)
    assert (answer.status_code, "Stalerev" in answer.text, tables_holding("Stalerev")) == (409, True, [])


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("From now on, ask Priya first.", "Ask first.", ["Priya"]),
        ("发版前必须让李大伟检查", "发版前必须让李工检查", ["大伟"]),
        ("Ask Li before resizing Linux.", "Ask before resizing Linux.", ["Li"]),
        ("From now on, never force push.", "Don't force push.", []),
    ],
)
def test_only_what_may_be_a_name_is_asked_about(old, new, names):
    assert sharing.find_removed_names(old, new) == names


def test_a_page_does_not_share_a_quote_that_was_added_after_it_was_shown(team):
    memory = suggest_privately(team, team.contributor)
    with acting(team.contributor):
        make.hook(team.space, "UserPromptSubmit", SAID, session="again")
        with pytest.raises(StaleError):
            gate.share(MEMORY_RULES, memory, actor=OWNER, revision=1)
        assert (memory.record.citations.count(), team.space.memories.get().private_to) == (2, team.contributor)


def test_neither_another_tab_nor_a_repeat_brings_back_what_was_cut_from_a_quote(team_server, team):
    memory = suggest_privately(team, team.contributor)
    browser = signed_in(team.contributor)
    editor = make.url("memory_edit", team.space, memory)
    field = re.search(r'name="(quote\d+)"', browser.get(editor).text)[1]
    typed = {"title": "Migrations", "body": "Always run migrations", "kind": "rule", f"initial-{field}": SAID}
    browser.post(editor, typed | {"revision": 1, field: "Always run migrations"})
    browser.post(editor, typed | {"revision": 2, field: SAID, "kind": "decision"})
    with acting(team.contributor):
        make.hook(team.space, "UserPromptSubmit", SAID, session="again")
        saved = team.space.memories.get()
        assert (saved.kind, [each.quote for each in saved.record.citations.all()]) == ("decision", [typed["body"]])
