import pytest

from knowledge import memories, relations
from knowledge.experience import recall_log
from spaces.lib.credentials import mask
from spaces.lib.errors import AppError
from tests.support import make
from xingxi.review import decisions, inbox


def submit(space, title, text="It bit us once.", kind="experience", **more):
    facts = [{"type": "observation", "text": text}]
    result = make.call(space, "memory_submit", title=title, facts=facts, knowledgeType=kind, **more)
    return memories.get_memory(space, result["draftId"])


def learn(space, *arguments, **more):
    return memories.accept(submit(space, *arguments, **more))


def titles(space, task, **more):
    return [item["title"] for item in make.call(space, "memory_recall", task=task, **more)["items"]]


def test_a_submission_is_a_source_reached_only_through_its_memory(space):
    payload = {"task": "Redis pool", "observation": "Leaks", "decision": "Pool it", "action": "改了src/db.py，见 v1.2"}
    result = make.call(space, "memory_submit", payload=payload, modifiedFiles=[".\\app\\main.py"], actor={"name": "x"})
    memory = memories.get_memory(space, result["draftId"])
    assert (result["status"], result["eventId"]) == ("pending_review", make.id_of(space.sources.get()))
    assert [artifact["contentRef"] for artifact in memory.lesson.artifacts] == ["app/main.py", "src/db.py"]
    assert (make.passages(space, "redis"), titles(space, "redis")) == ([], [])
    assert make.call(space, "memory_submit", payload=payload) == result


@pytest.mark.parametrize(
    "arguments",
    [
        {"payload": {"observation": "Only this"}},
        {"knowledgeType": "rule", "facts": [{"type": "rule", "text": "No title"}]},
        {"knowledgeType": "rule", "title": "T", "facts": [{"type": "rule", "text": " "}]},
        {"facts": [{"type": "rule", "text": "T"}], "artifacts": [{"artifactType": "file"}]},
    ],
)
def test_an_incomplete_submission_stores_nothing(space, arguments):
    with pytest.raises(AppError):
        make.call(space, "memory_submit", **arguments)
    assert not space.records.exists()


def test_the_same_wording_as_another_kind_or_for_another_repository_is_a_new_lesson(space):
    first = submit(space, "Pin versions", repository="shop")
    rule = submit(space, "Pin versions", kind="rule", repository="shop")
    elsewhere = submit(space, "Pin versions", kind="rule", repository="blog")
    assert len({first, rule, elsewhere}) == 3
    assert submit(space, "Pin versions", kind="rule", repository="Blog") == elsewhere


def test_scope_and_rules_lift_but_nothing_lifts_the_irrelevant(space):
    learn(space, "Redis A", repository="shop", modifiedFiles=["src/cache.py"])
    learn(space, "Redis B", kind="rule")
    learn(space, "Redis C")
    learn(space, "Redis D", repository="blog")
    fonts = learn(space, "Fix the fonts", "A page was slow.", repository="shop", modifiedFiles=["src/fonts.py"])
    make.call(space, "memory_feedback", knowledgeId=fonts.number, feedbackType="helpful")
    scope = {"repository": "Shop", "currentFile": "/home/me/shop/src/cache.py"}
    assert titles(space, "Fix the redis timeout on the login page", **scope) == [f"Redis {x}" for x in "ABCD"]
    assert make.call(space, "memory_recall", task="Fix the tax report", repository="shop")["promptBlock"] == ""


def test_filters_and_a_memory_without_facts(space):
    make.memory(space, "Pool redis connections", kind="rule")
    learn(space, "Redis chosen", kind="decision")
    (item,) = make.call(space, "memory_recall", task="redis")["items"]
    assert [(fact["type"], fact["text"]) for fact in item["facts"]] == [("rule", "Pool redis connections")]
    assert titles(space, "redis", knowledgeTypes=["decision"]) == ["Redis chosen"]
    assert titles(space, "redis", factTypes=["action"]) == []


@pytest.mark.parametrize(("repository", "others"), [("https://github.com/acme/shop.git", 0), ("acme/shop", 3)])
def test_a_shared_file_relates_the_lessons_of_one_repository(space, repository, others):
    def lesson(title, place):
        return learn(space, title, title, repository=place, modifiedFiles=["README.md"])

    first = lesson("redis", "acme/shop")
    for number in range(others):
        lesson(f"fonts{number}", "acme/site")
    assert [each.target for each in lesson("sockets", repository).outgoing.all()] == [first]


def test_the_graph_expands_over_confirmed_relations_between_what_stands(owner, space):
    a, b, c = (learn(space, title, title, modifiedFiles=[f"{title}.py"]) for title in ("redis", "pools", "sockets"))
    relations.draw(a, b, "depends_on")
    relations.draw(c, b, "related_decision")
    learn(space, "fonts", "fonts", modifiedFiles=["redis.py"])
    assert [entry.queue.name for entry in inbox.list_entries(space)] == ["relation"]
    assert "They name the same files" in owner.get(make.url("review", space)).text
    assert titles(space, "redis") == ["redis", "pools", "sockets"]
    assert (
        titles(space, "redis", graphDepth=1)
        == titles(space, "redis", graphRelationTypes=["depends_on"])
        == ["redis", "pools"]
    )
    assert titles(space, "redis", expandGraph=False) == ["redis"]
    explored = make.call(space, "memory_graph_explore", centerId=a.number)
    assert [(edge["sourceId"], edge["targetId"]) for edge in explored["edges"]] == [(1, 2), (3, 2)]
    make.change(b, "No pools")
    assert titles(space, "redis") == ["redis"]
    assert "No pools" in make.call(space, "memory_recall", task="pools")["promptBlock"]


def test_feedback_counts_once_and_a_doubt_goes_to_the_owner(owner, space):
    memory = learn(space, "Redis")
    recall = make.call(space, "memory_recall", task="redis")
    for _ in range(2):
        make.call(
            space,
            "memory_feedback",
            knowledgeId=1,
            feedbackType="wrong",
            sessionId=recall["sessionId"],
            comment="Not so",
        )
    assert memories.reload_memory(memory).usage.wrong == 1
    assert "[#1 experience, low] Redis" in make.call(space, "memory_recall", task="redis")["promptBlock"]
    assert "Not so" in owner.get(make.url("review", space)).text
    assert "Not so" in owner.get(make.url("agents", space)).text
    make.decision(space, [make.id_of(memory)], "archived")
    decisions.undo(space, [make.id_of(memory)])
    assert (titles(space, "redis"), [entry.queue.name for entry in inbox.list_entries(space)]) == (["Redis"], ["flag"])


def test_the_log_is_bounded_and_the_totals_outlast_it(space, monkeypatch):
    monkeypatch.setattr(recall_log, "LOG_SIZE", 2)
    memory = learn(space, "Redis")
    for _ in range(4):
        titles(space, "redis")
    assert (space.agent_recalls.count(), memories.reload_memory(memory).usage.recalled) == (2, 4)


def test_a_rule_is_confirmed_from_its_editor_where_facts_and_scope_can_change(owner, space):
    make.memory(space, "Always pool redis", kind="rule")
    memory = submit(space, "Redis", "密钥是sk-" + "a1" * 12 + "请保密", kind="rule")
    page = owner.get(make.url("review", space))
    assert "seems to hold a password" in page.text and "Nearest rules" in page.text and 'data-key="a"' not in page.text
    assert make.decision(space, [make.id_of(memory)], "accepted").decided == []
    fields = {field.name: field.value() or "" for field in page.context["form"]}
    edits = {"text0": "", "type1": "rule", "text1": "Close it", "module": "cache", "tags": "ops", "confirm": "1"}
    owner.post(make.url("memory_edit", space, memory), fields | edits)
    memory = memories.reload_memory(memory)
    assert (memory.status, memory.body, memory.lesson.scope.module) == ("accepted", "Close it", "cache")
    assert titles(space, "ops") == ["Redis"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("用ghp_" + "x" * 36 + "登录", "用*登录"),
        ("密码是hunter2024，别说", "密码是*，别说"),
        ('DB_PASSWORD="s3cretvalue"', 'DB_PASSWORD="*"'),
        ("postgres://app:letmein@db/x", "postgres://app:*@db/x"),
        *((text, text) for text in ("task-runner-for-the-nightly-build", "token = get_token_v2()", "密码是什么")),
    ],
)
def test_credentials_are_spotted_and_prose_is_spared(text, masked):
    assert mask(text)[0] == masked.replace("*", "[credential removed]")


@pytest.mark.parametrize("current", ["src/billing/tax.py", "/home/me/shop/src/billing/tax.py"])
def test_the_current_file_brings_a_rule_whose_glob_matches_it(space, current):
    rule = "Amounts are whole cents."
    make.said(space, rule)
    make.call(space, "remember", title=rule, body=rule, kind="rule", quote=rule, paths=["src/billing/**"])
    memories.accept(space.memories.get())

    def recalled(path):
        return [each["title"] for each in make.call(space, "memory_recall", task="Add VAT", currentFile=path)["items"]]

    assert (recalled(current), recalled("src/search/tax.py")) == ([rule], [])


@pytest.mark.parametrize("depth", [0, 5])
def test_what_the_zhiyi_client_sends_is_understood(space, depth):
    make.memory(space, "Invoices are rounded at the end.", kind="decision")
    types = ["rule", "workflow", "experience"]
    result = make.call(space, "memory_recall", task="How are invoices rounded?", knowledgeTypes=types, graphDepth=depth)
    assert [each["knowledgeType"] for each in result["decisions"]] == ["decision"]
    artifacts = [{"contentRef": "abc123", "artifactUrl": "https://a.test/1"}, {"artifactUrl": "https://a.test/2"}]
    facts = [{"type": "action", "text": "Round last"}]
    assert "ignored" not in make.call(space, "memory_submit", title="Rounding", facts=facts, artifacts=artifacts)
    assert "abc123 (https://a.test/1), https://a.test/2" in space.sources.order_by("pk").last().body
