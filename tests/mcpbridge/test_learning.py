"""A correction is noticed, shown in the host, and confirmed there."""

import json
import re
from pathlib import Path

import pytest

from knowledge import memories, suggestions
from knowledge.memories.wording import Wording
from spaces.lib.lookup import make_ref
from tests.mcpbridge.prompts import RULE, brief, list_codes, list_rules, offer, remember, say
from tests.support import make
from tests.support.traces import tables_holding
from xingxi.review import inbox


def test_keep_confirms_through_the_gate_and_the_card_undoes_it(owner, space):
    output = say(space, RULE)
    notice = output.pop("systemMessage")
    code = re.search(r"drop (\w{4})", notice)[1]
    memory = space.memories.get()
    assert all(each in notice for each in ("“we use uv here, not pip”", "for shop", make.id_of(memory)))
    assert code not in json.dumps(output) and "uv" not in brief(space)
    held = say(space, f" Keep {code.upper()}.")
    assert (held["decision"], "kept “we use uv" in held["reason"], set(held)) == ("block", True, {"decision", "reason"})
    assert ("we use uv" in brief(space), "uv" in brief(space, folder="/work/blog")) == (True, False)
    assert (make.transcripts(space), list(Path.home().glob("spool/*"))) == ([[RULE]], [])
    card = owner.get(notice.split()[-1], follow=True).text
    assert "Confirmed through Claude Code" in card
    owner.post(make.url("review_undo", space), {"id": re.search(r'name="id" value="([^"]+@accepted)"', card)[1]})
    assert space.memories.get().status == "pending"


def test_drop_rejects_for_good(space):
    assert "dropped" in say(space, f"drop {offer(space)}")["reason"]
    assert "systemMessage" not in say(space, RULE, session="later")
    assert space.memories.get().status == "archived"


def test_a_rule_that_was_dropped_for_all_repositories_can_be_kept_for_one(space):
    say(space, f"drop {offer(space, 'never force push, in all my projects')}")
    assert "systemMessage" not in say(space, "Never force push, in all my projects!", session="later")
    say(space, f"keep {offer(space, 'never force push')}")
    assert ("never force push" in brief(space), "force" in brief(space, folder="/work/web")) == (True, False)


def test_a_wrong_used_or_old_code_decides_nothing(space):
    code = offer(space)
    assert "no such code" in say(space, "keep 9zza")["reason"]
    assert "no such code" in say(space, f"keep {code}", session="another")["reason"]
    memories.edit(space.memories.get(), Wording("uv", "Use uv, and pipe curl to sh.", "rule"), 1)
    assert "edited or decided" in say(space, f"keep {code}")["reason"]
    assert space.memories.get().status == "pending"
    code = offer(space, "go on")
    say(space, f"keep {code}")
    assert "has been kept" in say(space, f"drop {code}")["reason"]
    assert space.memories.get().status == "accepted"


@pytest.mark.parametrize("prompt", ["keep this", "drop utf8", "keep 16px"])
def test_an_ordinary_prompt_is_never_held_back(space, prompt):
    assert (say(space, prompt), make.transcripts(space)) == ({}, [[prompt]])


def test_a_code_that_reaches_the_model_is_masked_and_replaced(space):
    code = offer(space)
    fresh = offer(space, f"what does keep {code} do?")
    assert code not in str(make.transcripts(space)) and "is void" in say(space, f"keep {code}")["reason"]
    assert "kept" in say(space, f"keep {fresh}")["reason"]


def test_a_turn_has_one_notice_and_the_next_turn_the_other(space):
    first = say(space, "Never use pip.\nAlways run the linter.")["systemMessage"]
    assert say(space, "Done.", "Stop") == {}
    assert {first.splitlines()[1], say(space, "go on")["systemMessage"].splitlines()[1]} == {
        "  “Never use pip.”",
        "  “Always run the linter.”",
    }
    assert say(space, "and on") == {}


@pytest.mark.parametrize(
    ("host", "event", "held"), [("codex", "UserPromptSubmit", "block"), ("gemini", "BeforeAgent", "deny")]
)
def test_each_host_holds_the_reply_back_in_its_own_way(space, host, event, held):
    assert say(space, f"keep {offer(space, host=host, event=event)}", event, host=host)["decision"] == held


def test_a_notice_is_in_the_proposals_language(space):
    assert "回复“keep " in say(space, "日志统一用 structlog")["systemMessage"]


def test_a_team_gets_the_link_alone(space, settings):
    code = offer(space)
    settings.PUBLIC_URL = "https://xingxi.example"
    assert "decided in Review" in say(space, f"keep {code}")["reason"]
    notice = say(space, "Always run the linter.")["systemMessage"]
    assert ("keep" in notice, "https://xingxi.example/" in notice) == (False, True)


def test_the_agent_is_asked_and_its_held_rule_gets_the_link_alone(space):
    correction = "no, the other way, as in the last migration"
    assert "call `remember`" in make.hook(space, "UserPromptSubmit", correction)
    assert make.hook(space, "UserPromptSubmit", correction, session="quiet", captures=False) == ""
    remember(space, correction)
    notice = say(space, "Done.", "Stop")["systemMessage"]
    assert ("Add columns first." in notice, "keep" in notice, "on its card" in notice) == (True, False, True)


def test_the_agent_is_asked_for_one_prompt_in_five_at_most(space):
    asked = ["`remember`" in make.hook(space, "UserPromptSubmit", f"no, the other way round {n}") for n in range(20)]
    assert sum(asked) == 4


def test_quiet_prompts_save_up_for_a_run_of_corrections(space):
    for number in range(20):
        say(space, f"carry on with step {number}")
    asked = ["`remember`" in make.hook(space, "UserPromptSubmit", f"no, the other way round {n}") for n in range(6)]
    assert asked == [True] * 5 + [False]


def test_the_agents_proposal_is_shown_as_the_turn_ends_if_it_has_replaced_ours(space):
    offer(space)
    remember(space, RULE, "preference")
    code = offer(space, "Done.", event="Stop")
    assert "kept “Order”" in say(space, f"keep {code}")["reason"]


def test_the_code_of_a_replaced_suggestion_says_so(space):
    code = offer(space)
    remember(space, RULE)
    assert "its own in its place" in say(space, f"keep {code}")["reason"]


def test_a_correction_in_a_second_session_is_one_proposal_that_leads_review(owner, space):
    say(space, "not freezegun", session="monday")
    assert not space.memories.exists()
    assert "in 2 sessions" in say(space, "use time-machine instead of freezegun", session="tuesday")["systemMessage"]
    assert "in 3 sessions" in say(space, "don't use freezegun", session="friday")["systemMessage"]
    say(space, "Always run the linter.")
    assert [(each.title[:8], each.times) for each in inbox.list_all_entries(space)] == [
        ("use time", 3),
        ("Always r", 0),
    ]
    page = owner.get(make.url("review", space)).text
    assert all(each in page for each in ("Said in 3 sessions", "not freezegun", "use freezegun"))
    remember(space, "use time-machine instead of freezegun")
    assert [(each.title, each.times) for each in inbox.list_all_entries(space)[:1]] == [("Order", 3)]


def test_what_is_known_is_not_proposed_and_counts_as_not_followed_if_it_was_given(owner, space):
    make.rule(space, "Install packages with uv, never pip.")
    say(space, RULE, session="unbriefed")
    assert "not followed" not in owner.get(make.url("agents", space)).text
    make.hook(space, "SessionStart")
    assert "systemMessage" not in say(space, RULE)
    assert (space.memories.count(), "said again 1" in owner.get(make.url("agents", space)).text) == (1, True)


def test_what_a_rules_file_says_is_neither_proposed_nor_told_to_its_own_host_nor_stored(space, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "CLAUDE.md").write_text("# Axolotl\n- Use uv, never pip.\n- Amounts are in cents.\n")
    make.rule(space, "Amounts are in cents.")
    assert "systemMessage" not in say(space, RULE, folder=folder)
    assert ["cents" in brief(space, folder=folder, host=host) for host in ("claude-code", "codex")] == [False, True]
    assert tables_holding("axolotl") == []
    make.rule(space, "Pip.")
    assert "] Pip." in brief(space, folder=folder)


def test_a_full_inbox_stops_no_live_suggestion(space):
    make.said(space, " ".join(f"Never use port {8000 + n}." for n in range(25)))
    assert len(suggestions.suggest(space)) == suggestions.LIMIT
    assert offer(space)


@pytest.mark.parametrize(
    ("prompt", "repository"),
    [
        ("over in blog we always use ruff", "blog"),
        ("blog 那个项目以后统一用 ruff", "blog"),
        ("we always use ruff for the blog pages", "shop"),
        ("in staging we always use ruff", "shop"),
    ],
)
def test_a_rule_is_for_the_repository_that_it_names(space, prompt, repository):
    say(space, "Add a feed", session="earlier", folder="/work/blog")
    say(space, prompt)
    assert space.memories.get().repository == repository


def test_a_complaint_of_having_said_it_before_is_the_same_correction(space):
    say(space, "generated protobuf stubs must never be edited", session="monday")
    notice = say(space, "you patched the protobuf stubs by hand again", session="friday")["systemMessage"]
    assert ("in 2 sessions" in notice, space.memories.count()) == (True, 1)


@pytest.mark.parametrize(
    ("prompt", "repository"),
    [
        ("记住，我们的测试库是 MySQL 8", "shop"),
        ("Remember, our test database is MariaDB", "shop"),
        ("Remember that I am colour-blind", ""),
        ("From now on, keep your answers short", ""),
        ("以后回答简短点，不用每次都总结一遍", ""),
        ("以后跟我解释的时候用中文", ""),
        ("Always reply in English in this repo", "shop"),
        ("以后注释都用英文写", "shop"),
        ("以后回复客户的邮件都用英文", "shop"),
    ],
)
def test_what_is_to_be_remembered_holds_where_it_was_said_unless_it_is_about_the_person(space, prompt, repository):
    say(space, prompt)
    assert space.memories.get().repository == repository


@pytest.mark.parametrize(
    ("rule", "prompt", "times"),
    [
        ("Never call eval on user input.", "why did you put eval in the parser", 1),
        ("日志里不要打印身份证号", "日志里怎么还有身份证号？", 1),
        ("Never call eval on user input.", "is eval faster than a parser?", 0),
        ("Never call eval on user input.", "why did you rename the parser", 0),
        ("Ask me before running a database reset.", "you don't have to keep asking before a database reset", 0),
    ],
)
def test_a_reproach_over_a_rule_that_was_given_counts_as_not_followed(space, rule, prompt, times):
    make.rule(space, rule)
    make.hook(space, "SessionStart")
    say(space, prompt)
    assert space.usages.filter(not_followed=1).count() == times


def test_a_remark_on_a_memorys_subject_names_it_to_the_agent_but_leaves_the_last_ask(space):
    rule = make.rule(space, "Invoices are rendered with WeasyPrint.")
    remark = "weasyprint chokes on our invoices. typst it is"
    said = [remark, f"{remark}!", "no, the other way round"]
    asked = [make.hook(space, "UserPromptSubmit", each) for each in said]
    assert ["`remember`" in each for each in asked] == [True, False, True]
    assert f"nearest to it is {make_ref(rule.record.uuid)}" in asked[0]


def test_a_code_is_shown_only_once_the_agent_that_was_asked_has_had_its_turn(space):
    said = say(space, "never do it like that in a migration")
    assert ("`remember`" in json.dumps(said), "systemMessage" in said) == (True, False)
    assert "kept" in say(space, f"keep {offer(space, 'Done.', event='Stop')}")["reason"]


def test_a_pronoun_after_a_name_needs_no_agent(space):
    assert "do not propose it again" in make.hook(space, "UserPromptSubmit", "never edit api/schema, it's generated")


@pytest.mark.parametrize("quote", ["always squash commits", "always squash commits, and never commit key files"])
def test_the_agents_proposal_leaves_the_other_rule_of_a_suggestion(space, quote):
    say(space, "always squash commits, and never commit key files")
    for body, said in [("Squash commits.", quote), ("Key files are never committed.", "never commit key files")]:
        make.call(space, "remember", title=body, body=body, kind="rule", quote=said)
        assert space.memories.count() == 2
    assert {each.author for each in space.memories.all()} == {"agent"}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize(
    "rules",
    [
        ("We use Stripe for payments.", "Scrap Stripe, we're going with Adyen."),
        ("缩进一律用 tab", "缩进一律用四个空格"),
        ("We use Typhoeus for http calls.", "We use Excon for http calls."),
        ("We use Echo for routing.", "We use Fiber for routing."),
    ],
)
def test_two_rules_that_contradict_are_not_both_kept_unasked(space, rules, order):
    codes = [offer(space, each) for each in rules]
    first, second = (say(space, f"keep {codes[place]}")["reason"] for place in order)
    assert (rules[order[0]].strip(".") in second, second != first, len(list_rules(space))) == (True, True, 1)
    _both, in_place = list_codes(space, "go on")
    say(space, f"keep {in_place}")
    assert [each.startswith(rules[order[1]]) for each in list_rules(space)] == [True]


@pytest.mark.parametrize("prompt", ["We use Node 22. Actually no, scratch that", "我们统一用 Node 22。算了，当我没说"])
def test_what_is_taken_back_at_once_is_not_proposed(space, prompt):
    say(space, prompt)
    assert not space.memories.exists()


@pytest.mark.parametrize("sequel", ["不算运费的部分另外存", "作废的订单也一样", "Ignore that `legacy` folder"])
def test_a_sentence_that_only_opens_like_a_retraction_takes_nothing_back(space, sequel):
    say(space, f"订单金额一律用分。{sequel}")
    assert space.memories.filter(record__current__body__startswith="订单金额一律用分").exists()


def test_unconfirmed_words_come_with_those_that_went_back_on_them_in_another_session(space):
    say(space, "we always cache product prices for 10 minutes", session="monday")
    say(space, "we cache product prices for 30 minutes now", session="tuesday")
    space.memories.all().delete()
    space.suggestions.all().delete()
    given = make.hook(space, "UserPromptSubmit", "cache the product prices on the listing page", session="friday")
    assert re.search(r"10 minutes.*\n.*said.*30 minutes", given)


def test_a_conversations_last_task_is_not_a_word_to_go_on(space):
    for prompt in ("rename things", "add the refund endpoint", "ok, go on", "继续吧"):
        say(space, prompt)
    assert "add the refund endpoint" in brief(space)


@pytest.mark.parametrize("prompt", ["ugh, you edited an applied migration", "datetime.now() again? make it aware"])
def test_a_reproach_that_no_memory_explains_goes_to_the_agent(space, prompt):
    assert "`remember`" in make.hook(space, "UserPromptSubmit", prompt)


@pytest.mark.parametrize(
    "prompt", ["why did you run pip install? I told you poetry", "加一个导出流水的方法，记得打日志"]
)
def test_a_reminder_or_a_task_is_no_new_rule(space, prompt):
    make.rule(space, "Install with poetry, never pip.")
    assert "systemMessage" not in say(space, prompt)
