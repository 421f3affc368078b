"""What overturns a memory becomes a change of it."""

import re

import pytest

from changes import services
from knowledge import memories
from knowledge.memories.deletion import delete_memory
from knowledge.memories.wording import Wording
from tests.mcpbridge.prompts import brief, list_codes, list_rules, offer, remember, say
from tests.support import make
from xingxi.review import inbox


def test_a_reversal_is_a_change_whose_words_go_with_the_memory_until_it_is_kept(space):
    make.rule(space, "Uploads go to R2.", kind="decision")
    code = offer(space, "scrap R2, we're going with MinIO")
    assert re.search(r"Uploads go to R2.*\n.*has since said.*going with MinIO", brief(space))
    say(space, f"keep {code}")
    assert ("Uploads go to R2" in brief(space), "MinIO" in brief(space), space.memories.count()) == (False, True, 1)
    assert "systemMessage" not in say(space, "we use MinIO", session="later")
    say(space, f"keep {offer(space, 'stop using MinIO, we moved to Garage', session='last')}", session="last")
    assert "Garage" in brief(space) and "going with" not in brief(space)


def test_the_agent_may_turn_a_new_proposal_into_a_change(space):
    old = make.rule(space, "Install with pnpm.")
    said = "以后都用公司自己那个新工具"
    assert "`replaces`" in make.hook(space, "UserPromptSubmit", said)
    remember(space, said, replaces=make.id_of(old))
    assert [entry.queue.name for entry in inbox.list_entries(space)] == ["change"]


@pytest.mark.parametrize(
    ("memory", "prompt"),
    [
        ("Receipts are mailed with Mailgun.", "we're on SES now, add the welcome mail"),
        ("Errors are reported to Bugsnag.", "崩溃上报已经换 sentry 了"),
        ("The nightly export starts at 01:00.", "we moved the nightly export to 03:30"),
        ("we deploy on tuesdays only", "deploys are thursdays now, tuesday clashed with the billing run"),
        ("The request timeout is 30 seconds.", "the request timeout is 45 seconds now"),
        ("Jobs are scheduled with Airflow.", "airflow is way too heavy for us, switching to Dagster"),
        ("The queue runs on NATS.", "NATS didn't work out, we're going back to Redis for the queue"),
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


@pytest.mark.parametrize("mention", ["what would keep {} do?", "keep {}add a route"])
def test_mentioning_one_of_two_codes_voids_both(space, mention):
    make.rule(space, "We release on Mondays.")
    beside, in_place = list_codes(space, "releases are on Wednesdays from now on")
    assert len(list_codes(space, mention.format(beside))) == 2
    assert "is void" in say(space, f"keep {in_place}")["reason"]


@pytest.mark.parametrize(
    "rule",
    [
        "releases must be signed",
        "never force-push on a release",
        "from now on every release gets a signed tag",
        "以后每次发版都要打标签",
    ],
)
def test_a_new_rule_on_the_same_subject_replaces_nothing(space, rule):
    make.rule(space, "We release on Mondays.")
    assert len(list_codes(space, rule)) == 1


def test_review_offers_the_memory_that_a_proposal_may_replace(owner, space):
    old = make.rule(space, "We release on Mondays.")
    say(space, "以后都周三发版")
    assert f'form="as-change" name="other" value="{old.record.uuid}"' in owner.get(make.url("review", space)).text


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
    assert "has been kept" in say(space, f"keep {in_place}")["reason"]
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


def test_leave_to_do_what_was_forbidden_is_a_change(space):
    make.rule(space, "Never push to release without a review.")
    say(space, "from now on you can push to release without a review")
    assert space.changes.count() == 1


def test_what_is_given_up_for_one_purpose_stays_for_another(space):
    for rule in ("Sessions are kept in Redis", "Rate limits are counted in Redis"):
        make.rule(space, rule)
    say(space, "sessions are on Postgres now, not Redis")
    assert [each.target.body for each in space.changes.all()] == ["Sessions are kept in Redis"]


def test_a_change_stays_in_the_brief_when_its_memory_is_archived(space):
    memory = make.rule(space, "we use Mocha")
    say(space, f"keep {offer(space, 'we moved from Mocha to Vitest')}")
    memories.archive(memory)
    assert list_rules(space) == ["we moved from Mocha to Vitest"]
    services.archive(space.changes.get())
    assert list_rules(space) == []


def test_the_deletion_of_a_conversation_names_the_change_that_rests_on_it(owner, space):
    make.rule(space, "we use Mocha")
    say(space, f"keep {offer(space, 'fix the build. we moved from Mocha to Vitest')}")
    page = owner.get(make.url("session_delete", space, space.sessions.get())).text
    assert "Vitest" in page.partition("These confirmed changes lose their words")[2]


@pytest.mark.parametrize("rule", ["I prefer table-driven tests in this repo", "always use slog everywhere in this app"])
def test_what_is_said_of_this_repository_stays_in_it(space, rule):
    say(space, f"keep {offer(space, rule)}")
    assert (rule in brief(space), rule in brief(space, folder="/work/blog")) == (True, False)


def test_one_repositorys_switch_leaves_a_rule_for_all_in_the_others(space):
    make.rule(space, "always use prettier in all my projects", repository="")
    say(space, f"keep {offer(space, 'we switched from prettier to biome')}")
    elsewhere = brief(space, folder="/work/blog")
    assert ("biome" in brief(space), "biome" in elsewhere, "use prettier" in elsewhere) == (True, False, True)


def test_a_change_holds_where_it_did_when_its_memory_is_deleted(space):
    memory = make.rule(space, "we use Mocha for the heron tests")
    say(space, f"keep {offer(space, 'we moved from Mocha to Vitest')}")
    delete_memory(memory)
    assert list_rules(space) == ["we moved from Mocha to Vitest"]
    elsewhere = {"folder": "/work/blog", "session": "other"}
    assert "Vitest" not in brief(space, folder="/work/blog") + make.hook(
        space, "UserPromptSubmit", "Mocha?", **elsewhere
    )


def test_an_agents_change_holds_from_when_it_was_said(space):
    old = make.rule(space, "Install with pnpm.")
    message = make.said(space, "The new installer is the one for us")
    remember(space, message.body, replaces=make.id_of(old))
    assert space.changes.get().effective_at == message.record.at


@pytest.mark.parametrize(
    "report",
    [
        "the queue keeps dropping jobs, take a look",
        "redis is dropping connections",
        "i accidentally dropped the redis job queue",
        "the cleanup permanently deletes 30 jobs from the redis queue",
        "the job queue is at 900 now, find out what holds it up",
        "switch to the redis branch and drain the job queue",
    ],
)
def test_a_report_or_an_order_on_a_memorys_subject_gives_nothing_up(space, report):
    make.rule(space, "we decided to use Redis for the job queue")
    assert "systemMessage" not in say(space, report)


@pytest.mark.parametrize(
    "prompt",
    [
        "you edited an old migration again. dont. always add a new one",
        "in the legacy package we still use logrus. don't use slog there",
    ],
)
def test_a_rule_that_points_back_is_proposed_with_what_it_points_at(space, prompt):
    say(space, prompt)
    assert space.memories.get().body == prompt


@pytest.mark.parametrize(
    "musing",
    ["如果以后量大了，也许可以把 Redis 换成 Memcached，你觉得呢？", "maybe we could switch Redis to Memcached"],
)
def test_what_might_be_done_one_day_changes_nothing(space, musing):
    make.rule(space, "缓存用 Redis")
    assert "systemMessage" not in say(space, musing)


@pytest.mark.parametrize(
    ("rule", "reversal", "rest"),
    [
        ("MR 都合到 develop，别直接合 master", "develop 分支删了，以后 MR 直接合 master", ""),
        ("接口超时必须在 800 毫秒以内", "接口超时缩短到 500 毫秒", ""),
        ("Always run make lint before you push", "no need to run make lint anymore, the hook does it", ""),
        ("Jobs go through Celery", "we ripped out Celery, jobs go through Procrastinate", ""),
        ("不要用 rebase 并强推", "rebase 现在可以用了", ""),
        ("时间统一用 moment 并带上时区", "moment 不用了，换成 luxon", "带上时区"),
    ],
)
def test_a_reversal_retires_all_that_it_ends_and_no_more(space, rule, reversal, rest):
    make.rule(space, rule)
    say(space, f"keep {offer(space, reversal)}")
    [given] = list_rules(space)
    assert (given.startswith(reversal), given == reversal, rest in given) == (True, not rest, True)


def test_a_reproach_that_names_a_tools_job_repeats_its_rule(space):
    make.rule(space, "别用 npm，这个项目用 yarn")
    say(space, "说过多少次了，安装用 yarn")
    assert space.memories.count() == 1


def test_a_ban_for_one_case_leaves_the_rule_unless_the_person_says_otherwise(space):
    make.rule(space, "图片统一用 avif")
    beside, _in_place = list_codes(space, "启动页不要用 avif，用 jpeg")
    say(space, f"keep {beside}")
    assert len(list_rules(space)) == 2


def test_the_agent_is_asked_about_news_that_names_a_memorys_tool(space):
    make.rule(space, "Background jobs go through Sidekiq")
    assert "`remember`" in make.hook(space, "UserPromptSubmit", "bye Sidekiq, hello GoodJob as of now")
