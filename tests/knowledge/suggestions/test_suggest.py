import json
from datetime import timedelta

import pytest
from django.utils import timezone

from changes.coverage.beside import untouched
from changes.coverage.ties import ShownPassage
from chat import sessions
from knowledge import memories, suggestions
from knowledge.memories.deletion import delete_memory
from knowledge.memories.wording import Wording
from knowledge.suggestions import candidates, count_waiting, proposing, services, suggest
from spaces.services import set_chat_recall
from tests.support import make
from tests.support.traces import tables_holding
from xingxi.review import inbox

RULE = "Never use pip."


def suggested(space):
    return [memory.body for memory in suggest(space)]


def cards(space):
    return [entry.title for entry in inbox.list_all_entries(space)]


def prompt(space, text, **options):
    return make.hook(space, "UserPromptSubmit", text, **options)


def remember(space, quote, body="Install packages with uv, and not with pip.", **more):
    return make.call(space, "remember", title="Agent's", body=body, kind="rule", quote=quote, **more)


def test_a_statement_is_proposed_in_its_words_and_cites_its_sentence(owner, space, outsider):
    said, _answer = make.talk(space, "The build broke. Never use pip. Can you fix it?", "I prefer short answers.")
    assert suggest(outsider) == []
    (memory,) = suggest(space)
    (citation,) = memory.record.citations.all()
    assert (memory.title, memory.body, memory.kind, memory.status) == ("Never use pip", RULE, "rule", "pending")
    assert (citation.version, citation.start, citation.quote) == (said.record.current, 17, RULE)
    assert "Suggested by Xingxi" in owner.get(make.url("review", space), follow=True).text
    assert (suggest(space), count_waiting(space), count_waiting(outsider)) == ([], 1, 0)


def test_the_best_come_first_and_the_later_of_equals(space):
    make.said(space, "I like jazz.")
    make.said(space, "I'm allergic to wasps.", at=timezone.now() - timedelta(days=9))
    make.said(space, "I like rowing.", at=timezone.now() - timedelta(days=1))
    make.said(space, RULE)
    assert suggested(space) == ["I'm allergic to wasps.", RULE, "I like jazz.", "I like rowing."]
    assert cards(space) == ["I'm allergic to wasps", "Never use pip", "I like jazz", "I like rowing"]


@pytest.mark.parametrize("pool", [4, candidates.POOL])
def test_twenty_wait_and_review_makes_room_for_the_next(space, monkeypatch, pool):
    monkeypatch.setattr(candidates, "POOL", pool)
    rules = [f"Never use port {8000 + n}." for n in range(25)]
    make.talk(space, *(turn for rule in rules for turn in (rule, "Noted.")))
    first = suggest(space)
    assert ([each.body for each in first], suggest(space)) == (rules[:4:-1], [])
    memories.accept(first[0])
    memories.archive(first[1])
    assert (suggested(space), count_waiting(space)) == ([rules[4], rules[3]], suggestions.LIMIT)


@pytest.mark.parametrize("reject", [memories.archive, delete_memory])
def test_a_rejected_one_never_returns_and_leaves_no_words(space, reject):
    said = make.said(space, "I'm allergic to quinces.")
    reject(*suggest(space))
    assert suggest(space) == []
    sessions.delete_session(said.session)
    assert tables_holding("quince", "allerg") == []
    make.said(space, "By the way, i’m  allergic to Quinces!")
    assert suggest(space) == []


def test_one_that_was_never_judged_goes_with_its_conversation_and_can_come_again(space):
    said = make.said(space, RULE)
    suggest(space)
    sessions.delete_session(said.session)
    assert (cards(space), space.suggestions.count()) == ([], 0)
    make.said(space, RULE)
    assert suggested(space) == [RULE]


def test_what_was_said_twice_gets_one_card(space):
    for text in ("Please never use pip!", RULE, RULE):
        make.said(space, text)
    assert (suggested(space), suggested(space)) == ([RULE], [])


def test_hidden_conversations_are_not_read(space):
    session = make.said(space, RULE).session
    sessions.update_session(session, title="", recall_enabled=False)
    assert suggest(space) == []
    sessions.update_session(session, title="", recall_enabled=True)
    set_chat_recall(space, False)
    assert suggest(space) == []
    set_chat_recall(space, True)
    assert suggested(space) == [RULE]


def test_a_conversation_that_is_deleted_during_the_reading_gives_nothing(space, monkeypatch):
    said, vetted = make.said(space, RULE), services.vet_candidates

    def then_deleted(*arguments):
        choices = list(vetted(*arguments))
        sessions.delete_session(said.session)
        yield from choices

    monkeypatch.setattr(services, "vet_candidates", then_deleted)
    assert (suggest(space), tables_holding("pip")) == ([], [])


def test_a_change_takes_out_its_sentence_and_later_copies_but_not_the_rest(space):
    said = make.said(space, "I live in Leeds. I'm allergic to wasps.")
    make.change(said, "Home is now York.", "change", passage="I live in Leeds.")
    make.said(space, "I still live in Leeds.")
    assert suggested(space) == ["I'm allergic to wasps."]


def test_untouched_leaves_out_whole_sentences_and_only_for_a_change_in_force(space):
    said, other = make.said(space, "Hello. I live in Leeds now. I row."), make.said(space, "I sail.")
    whole, later, apart = (
        ShownPassage(each.record.current, start, len(each.body), each.body[start:])
        for each, start in [(said, 0), (said, 7), (other, 0)]
    )
    make.change(said, "Home is Hull.", passage="in Leeds", confirm=False)
    assert untouched(space, [whole]) == [[(0, 34)]]
    make.change(said, "Home is York.", passage="in Leeds")
    assert untouched(space, [whole, later, apart]) == [[(0, 6), (28, 34)], [(28, 34)], [(0, 7)]]
    make.change(other, "I do not sail.")
    assert untouched(space, [apart]) == [[]]


def test_what_a_memory_says_or_cites_is_not_proposed(space):
    make.memory(space, "The user is allergic to wasps.")
    memories.archive(make.pending(space, "Prefers window seats."))
    make.said(space, "I'm allergic to wasps. I prefer window seats. Never use pip. I'm allergic to bees.")
    remember(space, RULE, "用 uv 安装。")
    assert suggested(space) == ["I'm allergic to bees."]


def test_a_role_play_holds_for_the_rest_of_its_conversation(space):
    make.talk(space, "I live in Leeds.", "Nice.", "Let's role-play.", "Yes.", "I live in a castle.")
    assert suggested(space) == ["I live in Leeds."]


def test_a_rule_is_scoped_to_its_repository_and_a_fact_is_not(space):
    make.talk(space, "Never use pip. I live in Leeds.", repository="tide/shop")
    rule, fact = suggest(space)
    assert [(each.repository, each.standing_suggested, each.is_standing) for each in (rule, fact)] == [
        ("tide/shop", True, False),
        ("", False, False),
    ]
    memories.accept(rule)
    make.talk(space, RULE, repository="tide/shop")
    make.talk(space, RULE, repository="tide/docs")
    (again,) = suggest(space)
    assert again.repository == "tide/docs"
    memories.archive(again)
    make.talk(space, RULE, repository="tide/site")
    assert suggest(space) == []


def test_a_rule_that_waits_in_one_repository_is_suggested_in_the_next(space):
    for name in ("shop", "docs"):
        prompt(space, RULE, session=name, folder=f"/work/{name}")
    assert [memory.repository for memory in space.memories.order_by("pk")] == ["shop", "docs"]


@pytest.mark.parametrize(
    ("said", "body", "repository"),
    [
        ("remember: use pnpm here", "use pnpm here", "shop"),
        ("Remember: staging is on port 8443 here.", "staging is on port 8443 here.", "shop"),
        ("记住，这个项目的端口是 8443。", "这个项目的端口是 8443。", "shop"),
        ("Remember that my desk is upstairs.", "my desk is upstairs.", ""),
    ],
)
def test_what_is_to_be_remembered_loses_that_word_and_stays_where_it_says(space, said, body, repository):
    prompt(space, said)
    memory = space.memories.get()
    assert (memory.body, memory.repository, memory.record.citations.get().quote) == (body, repository, said)


@pytest.mark.parametrize(("opening", "cards"), [("你来演周婆婆，我演陆青川。", 0), ("我来演示一下。", 1)])
def test_a_part_that_is_played_is_not_the_user(space, opening, cards):
    make.talk(space, opening, "好。", "我是邮局的投递员。")
    assert len(suggest(space)) == cards


def test_a_hook_suggests_from_the_prompts_that_it_stores_unless_that_is_off(space):
    prompt(space, "Never use pip. <private>I live in Leeds.</private>")
    make.hook(space, "Stop", "I prefer tabs.")
    prompt(space, "I like jazz.", captures=False)
    suggestions.set_enabled(space, False)
    prompt(space, "I like rowing.")
    assert (cards(space), space.memories.get().repository) == (["Never use pip"], "shop")
    assert suggested(space) == ["I like rowing."]


def test_a_hook_gives_its_context_though_suggesting_fails(space, monkeypatch, caplog):
    monkeypatch.setattr(proposing, "_propose", lambda *_arguments: 1 / 0)
    make.memory(space, "The tide server listens on port 7412.", "Tide port")
    assert "7412" in prompt(space, "Which port does the tide server use? Never use pip.")
    assert ("ZeroDivisionError" in caplog.text, len(make.transcripts(space))) == (True, 1)


@pytest.mark.parametrize("quote", ["use pip", RULE, "Never use pip. I live in Leeds."])
def test_an_agents_proposal_replaces_the_suggestion_of_that_sentence_alone(space, quote):
    prompt(space, "Never use pip. I live in Leeds.")
    remember(space, quote)
    assert (cards(space), suggest(space)) == (["Agent's", "I live in Leeds"], [])


def test_the_agents_proposal_is_offered_as_standing_if_the_suggestion_was(space):
    prompt(space, RULE)
    remember(space, RULE)
    assert space.memories.get().standing_suggested


def test_it_does_so_when_it_quotes_a_repeat_or_proposes_a_change(space):
    old = make.memory(space, "Install with pip.")
    prompt(space, RULE)
    prompt(space, RULE, session="later")
    remember(space, RULE, replaces=make.id_of(old))
    assert (cards(space), count_waiting(space)) == (["Agent's"], 0)


def test_a_suggestion_that_the_owner_has_edited_stays(space):
    prompt(space, RULE)
    memories.edit(space.memories.get(), Wording("No pip", RULE, "rule"), 1)
    remember(space, RULE)
    assert cards(space) == ["Agent's", "No pip"]


def test_the_command_proposes_from_an_import(installation, tmp_path):
    turns = [{"uuid": "m", "sender": "human", "text": "我对花生过敏。", "created_at": "2025-01-01T00:00:00Z"}]
    (export := tmp_path / "conversations.json").write_text(json.dumps([{"uuid": "c", "chat_messages": turns}]))
    installation.run("space", "create", "Home")
    installation.run("import", str(export))
    assert installation.run("suggest", "--space", "Home") == {"proposed": 1}
    assert "No new statement" in installation.attempt("suggest").stdout
