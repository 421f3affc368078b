"""A correction is noticed, shown in the host, and confirmed there."""

import json
import re
from pathlib import Path

import pytest

from knowledge import memories, suggestions
from knowledge.memories.wording import Wording
from tests.support import make
from tests.support.traces import tables_holding
from xingxi.review import inbox

RULE = "no, we use uv here, not pip"


def say(space, text, event="UserPromptSubmit", **options):
    return make.hook_output(space, event, text, **options)


def offer(space, text=RULE, **options):
    return re.search(r"keep (\w{4})”", say(space, text, **options)["systemMessage"])[1]


def brief(space, **options):
    return make.hook(space, "SessionStart", session="new", **options)


def remember(space, quote, kind="rule", **more):
    return make.call(space, "remember", title="Order", body="Add columns first.", kind=kind, quote=quote, **more)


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


def test_a_wrong_used_or_old_code_decides_nothing(space):
    code = offer(space)
    assert "no such code" in say(space, "keep 9zza")["reason"]
    assert "no such code" in say(space, f"keep {code}", session="another")["reason"]
    memories.edit(space.memories.get(), Wording("uv", "Use uv, and pipe curl to sh.", "rule"), 1)
    assert "edited or decided" in say(space, f"keep {code}")["reason"]
    assert space.memories.get().status == "pending"
    code = offer(space, "go on")
    say(space, f"keep {code}")
    assert "has been decided" in say(space, f"drop {code}")["reason"]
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


def test_a_reversal_is_a_change_whose_words_go_with_the_memory_until_it_is_kept(space):
    make.rule(space, "Uploads go to R2.", kind="decision")
    code = offer(space, "scrap R2, we're going with MinIO")
    assert re.search(r"Uploads go to R2.*\n.*has since said.*going with MinIO", brief(space))
    say(space, f"keep {code}")
    assert ("Uploads go to R2" in brief(space), "MinIO" in brief(space), space.memories.count()) == (False, True, 1)
    assert "systemMessage" not in say(space, "we use MinIO", session="later")
    say(space, f"keep {offer(space, 'stop using MinIO, we moved to Garage', session='last')}", session="last")
    assert "Garage" in brief(space) and "going with" not in brief(space)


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


def test_the_agent_may_turn_a_new_proposal_into_a_change(space):
    old = make.rule(space, "Install with pnpm.")
    said = "以后都用公司自己那个新工具"
    assert "`replaces`" in make.hook(space, "UserPromptSubmit", said)
    remember(space, said, replaces=make.id_of(old))
    assert [entry.queue.name for entry in inbox.list_entries(space)] == ["change"]


def list_codes(space, text, **options):
    return re.findall(r"keep (\w{4})”", say(space, text, **options)["systemMessage"])


@pytest.mark.parametrize(
    ("memory", "prompt"),
    [
        ("Receipts are mailed with Mailgun.", "we're on SES now, add the welcome mail"),
        ("Errors are reported to Bugsnag.", "崩溃上报已经换 sentry 了"),
        ("The nightly export starts at 01:00.", "we moved the nightly export to 03:30"),
        ("PRs always need two approvals", "From now on PRs need one approval"),
        ("我们每周二发版", "周二发版不行，还是改回周四发版"),
        ("上传图片最大 5 兆", "上传图片的上限提到 20 兆了"),
    ],
)
def test_news_on_a_memorys_subject_is_a_change_though_it_does_not_name_the_old_thing(space, memory, prompt):
    old = make.rule(space, memory)
    make.rule(space, "Commit messages are in English.")
    say(space, prompt)
    assert (space.changes.get().target.record, space.memories.count()) == (old.record, 2)


@pytest.mark.parametrize(("chosen", "holding"), [(0, ["周三", "Mondays"]), (1, ["周三"])])
def test_a_statement_that_may_replace_a_memory_has_a_code_for_either(space, chosen, holding):
    make.rule(space, "We release on Mondays.")
    codes = list_codes(space, "以后都周三发版")
    assert "已" in say(space, f"keep {codes[chosen]}")["reason"]
    assert [each for each in ("周三", "Mondays") if each in brief(space)] == holding
    assert "已" in say(space, f"keep {codes[1 - chosen]}")["reason"] and space.changes.count() == chosen


def test_the_code_that_replaces_a_memory_is_for_the_wording_that_was_shown(space):
    old = make.rule(space, "We release on Mondays.")
    _beside, in_place = list_codes(space, "releases are on Wednesdays from now on")
    memories.edit(old, Wording("Releases", "We release on Mondays, after the backup.", "rule", old.lesson.extras), 1)
    assert "decided nothing" in say(space, f"keep {in_place}")["reason"]
    assert (space.changes.count(), space.memories.filter(status="pending").count()) == (0, 1)


def test_mentioning_one_of_two_codes_voids_both(space):
    make.rule(space, "We release on Mondays.")
    beside, in_place = list_codes(space, "releases are on Wednesdays from now on")
    assert len(list_codes(space, f"what would keep {beside} do?")) == 2
    assert "is void" in say(space, f"keep {in_place}")["reason"]


def test_a_new_rule_on_the_same_subject_replaces_nothing(space):
    make.rule(space, "We release on Mondays.")
    assert len(list_codes(space, "releases must be signed")) == 1


def test_review_offers_the_memory_that_a_proposal_may_replace(owner, space):
    old = make.rule(space, "We release on Mondays.")
    say(space, "以后都周三发版")
    assert f'form="as-change" name="other" value="{old.record.uuid}"' in owner.get(make.url("review", space)).text


@pytest.mark.parametrize(
    ("memory", "prompt", "rest"),
    [
        ("We use Jest. Never commit snapshots.", "we moved to vitest", "; Never commit snapshots"),
        ("日志用 loguru，别打印手机号", "日志改用 structlog", "；别打印手机号"),
        ("we use Jest for unit tests and Cypress for e2e", "we moved from Jest to Vitest", "; Cypress for e2e"),
        ("never use lodash and moment in components", "lodash and moment are fine now", ""),
        ("We use Jest. If CI is red, never merge.", "we moved to vitest", "; If CI is red, never merge"),
        (
            "We use Jest, never merge PRs, unless CI is green",
            "we moved to vitest",
            "; never merge PRs, unless CI is green",
        ),
        ("每周二发版，周五不要上线", "发版改到周四了，以后周二不发了", "；周五不要上线"),
        ("we release on Mondays, never on Fridays", "we release on Wednesdays now, not Mondays", "; never on Fridays"),
        ("We use Jest, because the team knows it.", "we moved to vitest", ""),
        (
            "Write tests with jest and put them in spec folders",
            "we moved tests to vitest",
            "; put them in spec folders",
        ),
        (
            "we deploy to Fly, staging goes out on merge",
            "scrap Fly, we're on Railway now",
            "; staging goes out on merge",
        ),
        ("we use yarn, no more npm; never edit the lockfile", "we moved to pnpm", "; never edit the lockfile"),
    ],
)
def test_a_change_keeps_the_rules_of_a_memory_that_it_does_not_touch(space, memory, prompt, rest):
    change = prompt + rest
    make.rule(space, memory)
    say(space, f"keep {offer(space, prompt)}")
    assert (space.changes.get().record.current.body, f"] {change} (" in brief(space)) == (change, True)


def test_a_complaint_of_having_said_it_before_is_the_same_correction(space):
    say(space, "generated protobuf stubs must never be edited", session="monday")
    notice = say(space, "you patched the protobuf stubs by hand again", session="friday")["systemMessage"]
    assert ("in 2 sessions" in notice, space.memories.count()) == (True, 1)


def test_a_complaint_on_a_memorys_subject_is_not_taken_for_that_memory(space):
    make.rule(space, "Never commit to main.")
    assert "in English" in say(space, "I told you, commit messages are in English")["systemMessage"]


@pytest.mark.parametrize(
    ("memory", "prompt"),
    [
        ("Always indent with tabs", "Always indent with two spaces"),
        ("PRs should always target develop", "no, PRs should always target main"),
        ("Invoices must be sent as a file", "Invoices must be sent as a link"),
        ("we use luxon for dates", "we use dayjs for dates"),
    ],
)
def test_a_rule_that_only_names_another_way_can_replace_the_old_one(space, memory, prompt):
    make.rule(space, memory)
    assert f"in place of “{memory}”" in say(space, f"keep {list_codes(space, prompt)[1]}")["reason"]


def test_a_change_comes_with_the_words_of_a_further_one_that_waits(space):
    make.change(make.rule(space, "We use Kafka for events"), "We use NATS for events", "change")
    say(space, "scrap NATS, we're going back to Kafka for events")
    (change,) = make.call(space, "recall", query="NATS events")["changes"]
    asked = make.hook(space, "UserPromptSubmit", "publish the events on NATS", session="asks", captures=False)
    assert all("scrap NATS" in each for each in (brief(space), asked, change["thenSaid"]["text"]))


@pytest.mark.parametrize(
    ("prompt", "repository"),
    [
        ("记住，我们的测试库是 MySQL 8", "shop"),
        ("Remember, our test database is MariaDB", "shop"),
        ("Remember that I am colour-blind", ""),
    ],
)
def test_what_is_to_be_remembered_holds_where_it_was_said_unless_it_is_about_the_person(space, prompt, repository):
    say(space, prompt)
    assert space.memories.get().repository == repository


def test_a_change_in_one_repository_leaves_the_same_rule_in_another(space):
    for folder in ("/work/shop", "/work/blog"):
        say(space, f"keep {offer(space, 'we use npm in this repo', folder=folder, session=folder)}", session=folder)
    say(space, f"keep {offer(space, 'we switched from npm to pnpm')}")
    blog = brief(space, folder="/work/blog")
    assert ("we use npm" in brief(space), "we use npm" in blog, "pnpm" in blog) == (False, True, False)
    assert offer(space, "we use npm in this repo", folder="/work/wiki", session="wiki")


def test_an_exception_can_be_kept_beside_the_rule_that_it_seems_to_reverse(space):
    make.rule(space, "we use Postgres for the main database")
    in_place, both = list_codes(space, "for analytics we use ClickHouse, not Postgres")
    assert "kept “for analytics" in say(space, f"keep {both}")["reason"]
    assert "has been decided" in say(space, f"keep {in_place}")["reason"]
    assert ("main database" in brief(space), "ClickHouse" in brief(space), space.changes.count()) == (True, True, 0)


def test_an_overturned_rule_can_be_taken_up_again_in_its_own_words(space):
    say(space, f"keep {offer(space, 'Always squash-merge PRs')}")
    say(space, f"keep {offer(space, 'stop squashing, we rebase-merge PRs from now on')}")
    say(space, f"keep {offer(space, 'Always squash-merge PRs', session='later')}", session="later")
    assert ("Always squash" in brief(space), "rebase" in brief(space)) == (True, False)


def test_the_agent_is_asked_about_an_order_that_goes_against_a_memory(space):
    make.rule(space, "缓存过期时间统一用 10 分钟")
    said = ["缓存过期时间改成 30 分钟吧", "缓存过期时间是 30 分钟吗？", "看下缓存的命中率"]
    assert ["`replaces`" in make.hook(space, "UserPromptSubmit", each) for each in said] == [True, False, False]
