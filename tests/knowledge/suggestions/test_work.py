import pytest

from knowledge.suggestions.corrections import needs_agent
from knowledge.suggestions.stance import read_stance
from knowledge.suggestions.statements import find_statements


def lasting(prompt):
    return [each.text for each in find_statements(prompt, at_work=True) if not each.is_hint]


@pytest.mark.parametrize(
    ("prompt", "statement"),
    [
        ("no, we use uv here", "we use uv here"),
        ("Use time-machine, not freezegun.", None),
        ("we use Sentry for errors", None),
        ("weights are always whole grams, never ounces", None),
        ("别用 yarn，这个项目是 bun 的，你把锁文件删了", "别用 yarn，这个项目是 bun 的"),
        ("以后每次提交前，你先把调试日志删掉", None),
        ("搜索用 Meilisearch，队列用 NATS", None),
        ("日志不能直接删，只能归档", None),
        ("Uploads are capped at 20 MB", None),
        ("never touch dist/, it is built. run make bundle instead", None),
        ("we use Sentry for errors. Open the other file instead", "we use Sentry for errors."),
        ("distances are stored in metres", None),
        ("exports always go to the archive bucket", None),
        ("图表库用的是 Chart Kit", None),
        ("单测耗时不能超过 2 秒", None),
        ("重试次数统一设成 3", None),
        ("don't use moment, it's deprecated", None),
        ("Stop adding comments to every line", None),
        ("Nope. Migrations must never be edited once merged.", "Migrations must never be edited once merged."),
        ("Fix the header. All dates should be stored in UTC.", "All dates should be stored in UTC."),
        ("I told you, tests go in tests/unit", None),
        ("We're going with MinIO for uploads.", None),
        ("Our staging database runs on port 5433.", None),
        ("I don't want emoji in commit messages", None),
        ("Ask me before you install anything.", None),
        ("we don't mock the database, can you redo the test?", "we don't mock the database"),
        ("No, we use `pnpm. x` here. Don't touch the lockfile.", "we use `pnpm. x` here. Don't touch the lockfile."),
        ("money is stored as integer cents btw, not floats", None),
        ("ok decided: going with Postgres for the queue", "decided: going with Postgres for the queue"),
        ("tests live next to the source file, not in a tests/ dir", None),
        ("ugh. pnpm not npm!! how many times", "pnpm not npm!! how many times"),
        ("commit msgs should be conventional commits", None),
        ("I'm on Fedora, so skip the apt steps.", None),
        ("This is a Laravel project. Add a health route.", "This is a Laravel project."),
        ("The design docs are in ~/specs", None),
        ("Keep the changelog up to date.", None),
        ("You are a senior engineer. We use uv here.", "We use uv here."),
        ("Do the following:\n    1. Add a retry.\n    2. Never log tokens.", "Never log tokens."),
        ("你是一个资深工程师。本项目基于 Django。", "本项目基于 Django。"),
        ("Prices are in euros, always.", None),
        ("releases are made with goreleaser", None),
        ("ugh no axios plz. all requests go thru the client", "no axios plz. all requests go thru the client"),
        ("不是 npm，是用 pnpm", None),
        ("no-op migrations must be squashed", None),
        ("vendor 目录千万别改", None),
        ("我们这边活跃用户的定义是七天内登录过", None),
        ("装依赖之前先问我", None),
        ("wait no, times are always UTC in this codebase, fix it", "times are always UTC in this codebase"),
        ("说了多少遍了 注释写中文", None),
        ("咱们这个项目不写 class 组件的哈，都是 hooks", None),
        ("周五不发版，记一下", None),
        ("数据库表名要加 t_ 前缀 这是公司规范", None),
        ("不对，时间都存 UTC，展示的时候再转", "时间都存 UTC，展示的时候再转"),
        ("提交前先跑下 make lint，每次都要", None),
        ("不对，我们用的是 pnpm", "我们用的是 pnpm"),
        ("你不要改我的 vue 代码", None),
        ("日志统一用 structlog", None),
        ("不要手动改生成的文件", None),
        ("帮我加一个导出按钮，放在表格的右上角就行，注意金额不要用浮点数，要用整数", "注意金额不要用浮点数，要用整数"),
    ],
)
def test_what_will_last_is_found(prompt, statement):
    assert lasting(prompt) == [statement or prompt]


@pytest.mark.parametrize(
    "prompt",
    [
        "no",
        "No, try again",
        "Add a retry to the upload",
        "Should we use uv instead of pip?",
        "why do we use two queues",
        "Don't commit yet.",
        "don't change anything, just explain",
        "Use the old endpoint for now.",
        "It should return 404 but it returns 500",
        "maybe we should use redis",
        "npm WARN deprecated request@2.88.2: you should not use request, always use fetch",
        "error: never use a borrowed value here",
        "See:\n```python\n# We never use floats.\n```",
        "src/till.py:12: Use `is None` instead of `== None`",
        "The save button should be on the left of every card",
        "Add a test for it and make sure it runs in CI",
        "列表页面的按钮都要显示图标",
        "dont touch the lockfile in this PR",
        "drop the redis keys before the test",
        "I told you!",
        "use a for loop here instead of the comprehension",
        "这个函数不要用递归，改成循环试试",
        "先不要改代码，告诉我原因",
        "为什么不用 pnpm",
        "帮我把按钮改成蓝色",
        "thanks, always a joy",
        "算了，我自己来",
        "把文档里的错别字改掉",
        "the build always fails in docker but never on my laptop",
        "这个接口每次都超时，从来没好过",
        "以前我们一直用 svn，所以留了些脚本",
        "这个迁移脚本用 requests 就行，不用 httpx",
    ],
)
def test_the_rest_is_left_out(prompt):
    assert lasting(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    ["we're switching to pnpm", "I'm on Fedora", "we don't mock the database", "I'd rather have tabs in all files"],
)
def test_a_missing_apostrophe_changes_nothing(prompt):
    hasty = prompt.replace("'", "")
    assert (lasting(prompt), lasting(hasty)) == ([prompt], [hasty])


@pytest.mark.parametrize(
    "statement",
    [
        "Never commit to main. Except for hotfixes, those go straight in.",
        "Always squash commits. That is only for the release branch though.",
        "Never run migrations against staging. Just until Friday.",
        "Always use pytest. Well, not in the legacy folder.",
        "Never push straight to main. That goes for all my repos.",
        "Always use tabs.\nOnly in Makefiles though.",
        "all handlers must require auth. /healthz and /metrics are the only exceptions",
        "always use tabs.\n\nnot in yaml obviously",
        "所有接口都必须鉴权。/healthz 不用。",
        "以后都不要写注释。公共 API 除外。",
        "This is only about the legacy folder. Always use tabs.",
        "The billing service is different. Never use floats there.",
        "下面说的只针对 legacy 目录。一律用 tab 缩进。",
        "For migrations:\n- always use raw SQL\n- never import models",
        "写测试的时候：\n1. 一律用 pytest\n2. 不要 mock 数据库",
    ],
)
def test_a_rule_keeps_its_exception_and_its_scope(statement):
    assert lasting(f"{statement}\n\nNow fix the build.") == [statement]


@pytest.mark.parametrize("scope", ["for this PR only:\n- ", "This is only for this PR. ", "只针对这次改动。"])
def test_what_is_scoped_to_this_task_is_no_rule(scope):
    assert lasting(f"{scope}always use raw SQL") == []


@pytest.mark.parametrize("prompt", ["所有项目文件都必须加 license 头", "always put a header in all project files"])
def test_all_of_a_projects_files_are_not_all_projects(prompt):
    assert [each.is_local for each in find_statements(prompt, at_work=True)] == [True]


def test_everywhere_in_this_repository_is_not_everywhere():
    said = ["we use date-fns everywhere in this repo", "we use date-fns everywhere"]
    assert [each.is_local for text in said for each in find_statements(text, at_work=True)] == [True, False]


def test_a_reversal_keeps_the_clause_that_gives_something_up():
    assert lasting(prompt := "loguru 不用了，以后日志改用 structlog") == [prompt]


def test_outside_work_only_what_announces_itself_counts():
    assert find_statements("I told you, socks go in the top drawer") == []


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("we use uv here", "don't use pip, use uv", True),
        ("not freezegun", "Use time-machine instead of freezegun.", True),
        ("don't modify the tests", "Do not touch the tests!", True),
        ("你不要改我的 vue 代码", "不要修改 vue 的代码", True),
        ("日志统一用 structlog", "use structlog", True),
        ("pnpm not npm!! how many times", "I said pnpm, not npm", True),
        ("stop adding docstrings to every tiny function", "quit putting docstrings on small functions", True),
        ("money is stored as integer cents, not floats", "no floats for money, use cents", True),
        ("时间都存 UTC，展示的时候再转", "时间要存 UTC，别存本地时间", True),
        ("注释写中文", "注释要用中文写", True),
        ("Never log passwords", "Never store passwords in cookies", False),
        ("we use uv here", "not uv, use pip", False),
        ("don't modify the tests", "don't skip the tests", False),
        ("Always use port 8080 for the staging proxy", "Always use port 9090 for the staging proxy", False),
    ],
)
def test_the_same_correction_is_known_in_other_words(first, second, expected):
    assert read_stance(second).repeats(read_stance(first)) is expected


@pytest.mark.parametrize(
    ("memory", "statement", "expected"),
    [
        ("Uploads go to R2.", "scrap R2, we're going with MinIO", True),
        ("Install with yarn.", "use pnpm instead of yarn", True),
        ("We use Jest for unit tests.", "we switched from Jest to Vitest", True),
        ("Never use lodash.", "we use lodash now", True),
        ("The staging proxy listens on 8080.", "the staging proxy is now on 9090", True),
        ("图片存在七牛。", "不用七牛了，改用 MinIO", True),
        ("别用 print 打日志，我们统一用 loguru", "loguru 不用了，以后日志改用 structlog", True),
        ("缓存就用 memcached，不上 valkey 了", "缓存改用 valkey 了，memcached 不要了", True),
        ("never commit directly to main", "committing straight to main is fine now", True),
        ("Dates are done with luxon.", "we're dropping luxon, too big. Temporal from now on", True),
        ("Jobs run on huey.", "huey was a mistake, back to dramatiq", True),
        ("We use Jest for unit tests.", "let's move to vitest, jest is too slow", True),
        ("别用yarn啊 我们这个项目用的是pnpm", "不用pnpm了 全部换成bun", True),
        ("日志统一用 loguru", "loguru 太重了，换回 structlog", True),
        ("文档用 sphinx", "sphinx 太难配了，以后改用 mkdocs 吧", True),
        ("Queues run on huey.", "huey keeps crashing, were moving to dramatiq", True),
        ("A trial lasts 30 days.", "a trial lasts 14 days now, not 30", True),
        ("别用 pickle，这个项目缓存一律走 valkey", "缓存改用 memcached", True),
        ("We use loguru for logging.", "we're switching logging to structlog", True),
        ("日志不要打印 token", "日志改用 structlog", False),
        ("缓存用 valkey", "日志改用 structlog", False),
        ("配置都放 consul", "consul 下线了，配置以后放 etcd", True),
        ("Builds go through Travis.", "travis got too pricey so builds are back on Jenkins", True),
        ("Every bucket needs an owner label.", "we dropped the owner label requirement", True),
        ("We use Jest for unit tests.", "jest is too slow, always run it with -t", False),
        ("数据库用 postgres", "现在用 postgres 太香了", False),
        ("装依赖用 uv", "我们现在用 uv 因为 pip 太慢了", False),
        ("We use python 3.13.", "python 3.13 is out", False),
        ("Uploads go to R2.", "Never log the R2 keys", False),
        ("Redis is the cache.", "Don't use Redis for sessions", False),
        ("Use uv, not pip.", "don't use pip", False),
    ],
)
def test_a_reversal_gives_up_what_a_memory_is_for(memory, statement, expected):
    assert read_stance(statement).reverses(read_stance(memory)) is expected


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("no, the other way, as in the last migration", True),
        ("不对，照上一个迁移那样写", True),
        ("No.", False),
        ("no, that's still wrong, try again", False),
        ("还是不行，再试一次", False),
        ("Add a retry", False),
    ],
)
def test_the_agent_is_asked_only_about_a_correction_that_says_something(prompt, expected):
    assert needs_agent(prompt) is expected


@pytest.mark.parametrize(
    "prompt",
    [
        "we're dropping luxon, too big. Temporal from now on",
        "huey was a mistake, back to dramatiq",
        "the staging proxy moved to 9090 btw",
        "loguru 太重了，换回 structlog",
        "huey is too slow for us, were switching to dramatiq",
        "a trial lasts 14 days now, not 30",
        "consul 下线了，配置以后放 etcd",
        "travis got too pricey so builds are back on Jenkins",
        "crash reports go to Sentry now",
    ],
)
def test_what_may_reverse_a_memory_is_found_whole(prompt):
    assert [each.text for each in find_statements(prompt, at_work=True)] == [prompt]


def test_an_exception_for_one_time_is_no_rule():
    assert find_statements("use npm just this once to check the tarball", at_work=True) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "if we switched from Oracle to MariaDB we would lose the triggers",
        "my colleague says we should always use an ORM, what do you think?",
        "如果我们改用 MariaDB，会丢掉触发器",
        "同事建议以后都用 ORM",
    ],
)
def test_a_supposition_and_anothers_opinion_are_no_statements(prompt):
    assert find_statements(prompt, at_work=True) == []
