"""A reversal takes only the rules that it overturns, and holds no others of its own."""

import re

import pytest

from changes import services
from tests.mcpbridge.prompts import brief, list_codes, list_rules, offer, say
from tests.support import make

LABELS = {True: "(Otherwise as before: {})", False: "（其余照旧：{}）"}
THREE_TOOLS = "We use Jest for unit tests, Cypress for e2e and ESLint for linting."
TWICE_NAMED = "Use Jest for unit tests. Lint with ESLint. Keep the Jest config in package.json."


@pytest.mark.parametrize(
    ("memory", "prompt", "rest"),
    [
        ("We use Jest. Never commit snapshots.", "we moved to vitest", "Never commit snapshots"),
        ("日志用 loguru，别打印手机号", "日志改用 structlog", "别打印手机号"),
        ("never use lodash and moment in components", "lodash and moment are fine now", ""),
        ("We use Jest. If CI is red, never merge.", "we moved to vitest", "If CI is red, never merge"),
        (
            "We use Jest, never merge PRs, unless CI is green",
            "we moved to vitest",
            "never merge PRs, unless CI is green",
        ),
        ("每周二发版，周五不要上线", "发版改到周四了，以后周二不发了", "周五不要上线"),
        ("we release on Mondays, never on Fridays", "we release on Wednesdays now, not Mondays", "never on Fridays"),
        ("We use Jest, because the team knows it.", "we moved to vitest", ""),
        (
            "Write tests with jest and put them in spec folders",
            "we moved tests to vitest",
            "put them in spec folders",
        ),
        (
            "we deploy to Fly, staging goes out on merge",
            "scrap Fly, we're on Railway now",
            "staging goes out on merge",
        ),
        (
            "we use yarn, no more npm; never edit the lockfile",
            "we moved to pnpm",
            "never edit the lockfile",
        ),
        (
            "Run ruff and mypy before every commit",
            "scrap mypy, we use pyright now",
            "Run ruff … before every commit",
        ),
        ("提交前跑 eslint、jest 和 tsc", "jest 不用了，改用 vitest", "提交前跑 eslint、 … 和 tsc"),
        ("Retry webhooks 5 times with backoff", "we retry webhooks 3 times now", "Retry webhooks … times with backoff"),
        ("缓存一律用 Redis，过期时间统一 10 分钟", "缓存过期时间改成 30 分钟，以后都按这个来", "缓存一律用 Redis"),
        (
            "We use Redis for caching and RabbitMQ for queues.",
            "we've moved the queues from RabbitMQ to Redis",
            "We use Redis for caching …",
        ),
        (
            "we use Redis for sessions and rate limiting",
            "sessions are on Postgres now, not Redis",
            "we use Redis for … rate limiting",
        ),
        (
            "we use Redis for sessions and for rate limiting",
            "rate limiting is on Envoy now, not Redis",
            "we use Redis for sessions …",
        ),
        (
            "we use Redis for sessions and for queues",
            "we moved from Redis to Valkey",
            "we use … for sessions and for queues",
        ),
        ("我们用 Redis 做缓存、限流和分布式锁", "缓存不用 Redis 了，改用本地内存", "我们用 Redis 做 … 限流和分布式锁"),
        ("always run yarn lint before commit", "we moved from yarn to pnpm", "always run … lint before commit"),
        ("always use axios with a timeout", "we've moved from axios to ky", "always use … with a timeout"),
        ("always use axios with a timeout", "stop using axios", ""),
        ("From now on, always use Yarn for installs", "scrap Yarn, we're going with pnpm for installs", ""),
        ("缓存和会话都用 Redis", "会话改用 Postgres，不用 Redis 了", "缓存和 … 都用 Redis"),
        ("We deploy to Heroku. It needs a Procfile. Tag releases", "we moved from Heroku to Fly", "Tag releases"),
        ("we don't use testify here, just the stdlib package", "changed my mind, testify is fine now", ""),
        ("use npm for installs, not pnpm", "we switched from npm to pnpm", ""),
        ("no axios, use fetch", "axios is fine now", ""),
        ("docs are hosted on Netlify", "scrap Netlify, we're going with Vercel", "docs are hosted on …"),
        ("we use chi for routing, not gin", "we switched from chi to echo", "we use … for routing, not gin"),
        ("Uploads go to Cloudflare R2", "scrap R2, we're going with MinIO", "Uploads go to …"),
        ("Uploads go to Cloudflare R2", "scrap R2, uploads go to MinIO now", ""),
        (
            "We cache in Redis, and sessions live in Postgres; flush Redis after each deploy.",
            "scrap Redis, we're going with Valkey",
            "sessions live in Postgres",
        ),
        (THREE_TOOLS, "we moved from Jest to Vitest and from ESLint to Biome", "Cypress for e2e …"),
    ],
)
def test_a_change_keeps_the_rules_of_a_memory_that_it_does_not_touch(space, memory, prompt, rest):
    make.rule(space, memory)
    say(space, f"keep {offer(space, prompt)}")
    assert list_rules(space) == [f"{prompt} {LABELS[prompt.isascii()].format(rest)}" if rest else prompt]


@pytest.mark.parametrize(
    ("prompts", "holding"),
    [
        (["测试环境的端口是 8081，不是 8080", "测试环境端口现在是 9090"], "测试环境端口现在是 9090"),
        (
            ["消息队列不用 RabbitMQ 了，换成 Kafka", "Kafka 太重了，还是换回 RabbitMQ"],
            "Kafka 太重了，还是换回 RabbitMQ",
        ),
        (
            ["we use uv here, not pip", "we're switching from uv to poetry", "scrap poetry, we're going back to uv"],
            "scrap poetry, we're going back to uv",
        ),
        (
            [
                THREE_TOOLS,
                "we've switched from Cypress to Playwright for e2e",
                "scrap Playwright, we're back on Cypress",
            ],
            "scrap Playwright, we're back on Cypress (Cypress for e2e) "
            "(Otherwise as before: We use Jest for unit tests … ESLint for linting)",
        ),
        (
            [TWICE_NAMED, "we moved from Jest to Vitest", "scrap Vitest, we're going with Mocha"],
            "scrap Vitest, we're going with Mocha (for unit tests) (Otherwise as before: Lint with ESLint)",
        ),
    ],
)
def test_a_line_of_changes_gives_only_what_holds_at_its_end(space, prompts, holding):
    make.rule(space, prompts[0])
    for prompt in prompts[1:]:
        say(space, f"keep {offer(space, prompt)}")
    assert list_rules(space) == [holding]


def test_the_notice_of_a_change_shows_what_it_would_leave(space):
    make.rule(space, "Celery queues use Redis at 6379, not 6380. Never flush them.")
    notice = say(space, "heads up, the queues' Redis is on 7000 now so use that")["systemMessage"]
    assert "In place of: “6379, not 6380" in notice and "Still holds: “Celery queues use Redis at … Never" in notice


@pytest.mark.parametrize(
    ("memory", "prompt", "holding"),
    [
        (
            "Use Jest for unit tests and Cypress for e2e tests.",
            "we replaced Cypress with Playwright",
            "(for e2e tests) (Otherwise as before: Use Jest for unit tests …)",
        ),
        (TWICE_NAMED, "we moved from Jest to Vitest", "(for unit tests) (Otherwise as before: Lint with ESLint)"),
        (
            "We use Postgres for orders.",
            "we migrated from Postgres to MySQL",
            "(Otherwise as before: We use … for orders)",
        ),
        ("订单用 Postgres，会话用 Redis", "Redis 不用了，换成 Valkey", "(会话) （其余照旧：订单用 Postgres）"),
    ],
)
def test_news_of_two_tools_keeps_what_they_are_for(space, memory, prompt, holding):
    make.rule(space, memory)
    say(space, f"keep {offer(space, prompt)}")
    assert list_rules(space) == [f"{prompt} {holding}"]


@pytest.mark.parametrize(
    ("memory", "prompt"),
    [
        ("Every PR needs two approvals.", "Forget the two approvals rule, one is enough now."),
        ("we deploy on Tuesdays, after the clinic closes", "We deploy on Thursdays, after the clinic closes"),
    ],
)
def test_nothing_is_left_of_a_rule_that_is_lifted_or_restated(space, memory, prompt):
    make.rule(space, memory)
    replacing = re.findall(r"keep (\w{4})”", say(space, prompt)["systemMessage"])[-1]
    say(space, f"keep {replacing}")
    assert list_rules(space) == [prompt]


def test_the_notice_of_a_change_shows_each_part_that_it_would_take(space):
    make.rule(space, TWICE_NAMED)
    notice = say(space, "we moved from Jest to Vitest")["systemMessage"]
    assert "In place of: “Use Jest for unit tests. … Keep the Jest config in package.json.”" in notice
    assert "Still holds: “Lint with ESLint.”" in notice


def test_an_agents_change_leaves_the_rule_between_two_that_it_takes(space):
    old = make.rule(space, TWICE_NAMED)
    said = "we moved from Jest to Vitest"
    make.call(space, "remember", title=said, body=said, kind="rule", quote=said, replaces=make.id_of(old))
    services.accept(change := space.changes.get())
    assert list_rules(space) == [f"{said} (Otherwise as before: Lint with ESLint)"]
    services.archive(change)
    assert TWICE_NAMED in brief(space)


def test_changes_to_two_parts_of_a_memory_are_each_given_once(space):
    make.rule(space, THREE_TOOLS)
    say(space, f"keep {offer(space, 'we moved from Jest to Vitest')}")
    assert "Vitest" in make.hook(space, "SessionStart", session="open")
    say(space, f"keep {offer(space, 'we moved from ESLint to Biome')}")
    news = make.hook(space, "UserPromptSubmit", "set up biome for the parser", session="open")
    assert ("Biome" in news, "Vitest" in news) == (True, False)
    assert list_rules(space) == [
        "we moved from ESLint to Biome (for linting) (Otherwise as before: Cypress for e2e …)",
        "we moved from Jest to Vitest (for unit tests)",
    ]
    assert not make.hook(space, "UserPromptSubmit", "add a vitest case for the parser", session="new")


def test_the_code_that_replaces_a_part_of_a_memory_names_that_part(space):
    make.rule(space, "以后提交前必须跑 lint、单测和类型检查")
    notice = say(space, "以后提交前不用跑单测了")["systemMessage"]
    assert "“单测”" in notice
    say(space, f"keep {re.findall('keep (....)”', notice)[-1]}")
    assert list_rules(space) == ["以后提交前不用跑单测了 （其余照旧：以后提交前必须跑 lint、 … 和类型检查）"]


@pytest.mark.parametrize(
    ("old", "new", "rest"),
    [
        ("We use Jest. Never commit snapshots.", "We use Vitest", " (Otherwise as before: Never commit snapshots)"),
        ("My dentist is in Pudong, and my gym is in Xuhui.", "My dentist and my gym are in Minhang", ""),
        ("Use Python 3.11 and Django 4.2.", "we're on Python 3.13", " (Otherwise as before: Use Python … Django 4.2)"),
        (
            "Cap retries at 5 attempts with a 30 second timeout",
            "Cap them at 8 attempts",
            " (Otherwise as before: Cap retries at … attempts with a 30 second timeout)",
        ),
        ("Room B12 has the Zeiss", "Room C7 has it", " (Otherwise as before: Room … has the Zeiss)"),
        ("答辩在五月，地点是理科楼，主席是赵教授", "答辩主席是钱教授", " （其余照旧：答辩在五月，地点是理科楼）"),
        ("We release on Mondays.", "以后都周三发版", ""),
    ],
)
def test_a_proposal_that_is_turned_into_a_change_replaces_what_it_is_about(owner, space, old, new, rest):
    old = make.rule(space, old)
    owner.post(make.url("memory_as_change", space, make.pending(space, new)), {"other": make.id_of(old)})
    services.accept(space.changes.get())
    assert list_rules(space) == [new + rest]


@pytest.mark.parametrize(
    ("rules", "prompt", "rests"),
    [
        (["we use yarn here", "run yarn lint first"], "we moved from yarn to pnpm", ["", "run … lint first"]),
        (["包管理器用 pnpm", "提交前跑 pnpm lint"], "不用 pnpm 了，改用 bun", ["包管理器用 …", "提交前跑 … lint"]),
    ],
)
def test_each_memory_that_needs_what_is_given_up_gets_its_change(space, rules, prompt, rests):
    for rule in [*rules, "Never push to main"]:
        make.rule(space, rule)
    say(space, f"keep {offer(space, prompt)}")
    assert "has since said" in brief(space)
    say(space, f"keep {offer(space, 'go on')}")
    changed = {f"{prompt} {LABELS[prompt.isascii()].format(rest)}" if rest else prompt for rest in rests}
    assert set(list_rules(space)) == {*changed, "Never push to main"}


@pytest.mark.parametrize(
    ("news", "joint", "rule"),
    [
        ("we moved off jest, its vitest from now on", ", and ", "coverage must stay above 80%"),
        ("we're moving off jest to vitest.", " also ", "never commit snapshot files"),
        ("switch from jest to vitest from now on", ", and ", "never commit snapshot files"),
        ("不用 jest 了，改用 vitest", "，", "覆盖率必须高于 80%"),
        ("不用 jest 了，改用 vitest", "，", "金额一律用分"),
    ],
)
def test_a_rule_that_is_said_with_a_reversal_outlives_the_next(space, news, joint, rule):
    make.rule(space, "tests go in jest")
    say(space, f"keep {offer(space, f'{news}{joint}{rule}')}")
    say(space, f"keep {offer(space, 'go on')}")
    back = "scrap vitest, we're going back to jest"
    say(space, f"keep {offer(space, back)}")
    assert sorted(each.partition(" (")[0] for each in list_rules(space)) == sorted([back, rule])


@pytest.mark.parametrize(
    ("prompt", "apart"),
    [
        ("we're moving off logrus to slog. also never log emails", ["never log emails"]),
        ("switch from logrus to slog from now on, and never log emails", ["never log emails"]),
        ("never log emails. also we moved from logrus to slog", ["never log emails."]),
        ("We dropped logrus for zap, and never commit key files.", ["never commit key files."]),
        ("we moved to slog. don't commit keys. tests go in spec", ["don't commit keys.", "tests go in spec"]),
        ("we moved from logrus to slog, always pass the context to slog", []),
        ("we moved from logrus to slog, don't add logrus hooks", []),
    ],
)
def test_a_change_holds_only_the_rules_that_depend_on_it(space, prompt, apart):
    make.rule(space, "we use logrus for logging")
    say(space, prompt)
    change = space.changes.get().record.current.body
    assert sorted(each.body for each in space.memories.filter(status="pending")) == apart
    assert not any(rule in change for rule in apart) and (apart or change == prompt)


def test_a_proposal_that_may_become_a_change_holds_no_other_rule(space):
    make.rule(space, "我们每周二发版")
    say(space, f"keep {list_codes(space, '发版改到周四了，发版前必须备份数据库')[1]}")
    assert space.changes.get().record.current.body == "发版改到周四了"
    assert space.memories.get(status="pending").body == "发版前必须备份数据库"


def test_a_change_of_a_rules_value_leaves_the_earlier_change_of_its_tool(space):
    make.rule(space, "We format with black at line length 100.")
    for prompt in ("We format with ruff now instead of black", "Line length is 120 from now on"):
        say(space, f"keep {offer(space, prompt)}")
    assert [each in brief(space) for each in ("ruff now", "120", "100")] == [True, True, False]


@pytest.mark.parametrize("replaces_the_change", [False, True])
@pytest.mark.parametrize(
    ("memory", "first", "second", "rest"),
    [
        (
            "The vet is Dr Hale, and the dog eats Burns food.",
            "The vet is Dr Moss.",
            "The vet is Dr Nash, and the dog eats Iams food.",
            "",
        ),
        (
            "房租每月4200元，房东是周阿姨，每月五号交租。",
            "房租每月4500元。",
            "房租每月4800元，每月二十号交租。",
            "\n（其余照旧：房东是周阿姨）",
        ),
    ],
)
def test_a_second_change_takes_each_part_that_it_overturns(space, memory, first, second, rest, replaces_the_change):
    ref = make.id_of(make.memory(space, memory))
    for text in (first, second):
        made = make.call(space, "remember", title=text, body=text, kind="concept", quote=text, replaces=ref)
        make.decision(space, [make.id_of(space.changes.latest("pk"))], "accepted")
        ref = made["ref"] if replaces_the_change else ref
    assert make.in_force(space, first) == [second + rest]
