import json
import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chat import sessions
from knowledge import memories
from knowledge.memories import flags
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from mcpbridge.output.results import as_json, count_bytes
from mcpbridge.tools import GROUPS, TOOLS, select_tools
from mcpbridge.transport.instructions import build_instructions
from spaces.lib.errors import AppError
from spaces.models.actor import AGENT
from tests.support import make
from tests.support.traces import tables_holding


def test_every_kind_comes_in_one_call_with_the_memory_first(space):
    make.source(space, "The ferry timetable hangs by the door.")
    said, _answer = make.talk(space, "I lost the ferry timetable.", "The ferry timetable is online.")
    make.summary(said, "Lost the ferry timetable.")
    make.memory(space, "The ferry timetable changes in May.")
    kinds = [kind for kind, _text in make.found(space, "ferry timetable")]
    assert (kinds[0], sorted(kinds)) == ("memory", ["answer", "memory", "said", "source", "summary"])


def test_a_cited_passage_is_sent_only_for_what_its_memory_does_not_say(space):
    note = make.source(space, "The ferry leaves at nine. Bicycles ride free on the ferry.")
    wording = Wording("Departure", "The ferry leaves at nine.", "concept")
    memories.accept(memories.propose(space, wording, [make.quote(note, wording.body)], Memory.Author.OWNER))
    assert make.found(space, "When does the ferry leave?") == [("memory", wording.body)]
    assert ("source", "Bicycles ride free on the ferry.") in make.found(space, "ferry leaves bicycles")


@pytest.mark.parametrize(
    ("said", "unrelated", "related"),
    [
        ("The garden needs a new water pump.", "Which water filter suits the camping trip?", "garden pump"),
        ("花园需要一个新的水泵。", "露营需要带哪种滤水器和帐篷？", "花园的水泵"),
    ],
)
def test_a_weak_match_is_left_out(space, said, unrelated, related):
    make.said(space, said)
    assert (make.found(space, unrelated), make.found(space, related)) == ([], [("said", said)])


@pytest.mark.parametrize("budget", [100, 400, 1_500, 6_000, 30_000])
def test_the_whole_result_fits_the_budget(space, budget):
    make.change(make.memory(space, "潮汐表在门口"), "潮汐表" + "在桌上。" * 200)
    for number in range(40):
        make.said(space, f"潮汐表 {number} " + '很"长\n的话。' * 160)
    result = make.call(space, "recall", query="潮汐表", budget=budget)
    assert (len(as_json(result)) <= budget, count_bytes(result) <= 60_000) == (True, True)
    assert bool(result["items"]) == (budget > 100)


def test_an_answer_is_found_by_its_question_and_is_the_assistants(space):
    asked, _narration = make.talk(space, "The checkout test is flaky.", "Let me look.")
    make.said(space, "Await the modal before clicking.", session=asked.session, role="assistant")
    (item,) = make.call(space, "recall", query="flaky checkout test", kinds=["answer"])["items"]
    assert (item["text"], item["speaker"], item["question"]) == (
        "Await the modal before clicking.",
        "assistant",
        asked.body,
    )
    assert make.quotes(space, "modal") == []


@pytest.mark.django_db(transaction=True)
def test_xingxis_own_replies_are_not_searched(space, model):
    answer = make.reply(space, "Hello there")
    assert make.found(space, answer.body, kinds=["answer"]) == make.found(space, "Hello there", kinds=["answer"]) == []


def test_an_answer_to_a_covered_message_comes_with_the_change_and_without_the_message(space):
    asked, _answer = make.talk(space, "I live in Oslo.", "Then buy winter tyres.")
    make.change(asked, "I live in Lima.")
    result = make.call(space, "recall", query="winter tyres")
    assert [change["ref"] for change in result["changes"]] == result["items"][0]["changes"]
    assert "Oslo" not in json.dumps([result, make.call(space, "read", ref=result["items"][0]["ref"])])


def test_hidden_chat_is_neither_recalled_nor_read(space):
    asked, answer = make.talk(space, "The ferry is late.", "Take the ferry bus.")
    sessions.update_session(asked.session, title="Talk", recall_enabled=False)
    assert make.found(space, "ferry") == make.found(space, "") == []
    with pytest.raises(AppError, match="recall is off"):
        make.call(space, "read", ref=make.id_of(answer))


def test_another_repositorys_conversations_come_after_this_ones(space):
    for number in range(30):
        make.talk(space, f"Deploy script, deploy script {number}", repository="tide/blog")
    make.talk(space, "Somewhere in all these words is the deploy script for the till.", repository="tide/shop")
    items = make.call(space, "recall", query="deploy script", repository="git@github.com:tide/shop.git")["items"]
    assert [item["repository"] for item in items[:2]] == ["tide/shop", "tide/blog"]


@pytest.mark.parametrize(
    "question", ["What did we fix last week?", "which bugs did I work on last week", "上周修了什么？"]
)
def test_a_question_about_the_work_of_a_time_gets_the_tasks_of_that_time(space, question):
    task, cause = "Webhooks charge twice. Why?", "The handler was not idempotent."
    with time_machine.travel(timezone.now() - timedelta(days=7)):
        make.talk(space, task, cause, "great, push it", "Pushed.", repository="tide/api")
        make.talk(space, "The cart is slow.", "Fixed: it is cached.", repository="tide/web")
        make.talk(space, "A recipe for soup, please.", "Boil leeks.")
    make.talk(space, "Rename the till.", "Renamed.", repository="tide/api")
    assert make.found(space, question, repository="tide/api")[:2] == [("said", task), ("answer", cause)]
    everywhere = {text for _kind, text in make.found(space, question)}
    assert everywhere >= {task, cause, "The cart is slow."}
    assert not everywhere & {"Rename the till.", "Boil leeks."}
    assert make.found(space, "Which boats did we fix last week?", repository="tide/api", kinds=["said"]) == []


def test_a_question_is_no_answer_to_itself(space):
    question = "Why do the webhooks charge twice?"
    make.talk(space, question, "The handler was not idempotent.")
    make.hook(space, "UserPromptSubmit", question)
    assert make.found(space, question) == [("answer", "The handler was not idempotent.")]
    assert make.found(space, question, kinds=["said"]) == [("said", question)] * 2


def test_no_query_gives_the_brief(space):
    make.standing_rule(space, "Never push to main.")
    make.talk(space, "First", "Yes", "Last in the shop", repository="shop")
    make.talk(space, "In the blog", repository="blog")
    make.pending(space, "Waiting")
    assert make.found(space, "", repository="tide/shop") == [
        ("memory", "Never push to main."),
        ("said", "Last in the shop"),
    ]
    assert make.call(space, "recall")["pending"] == 1


def test_read_opens_each_kind(space, outsider):
    memory, long_note = make.memory(space, "Port 80."), make.source(space, "汐" * 30_000)
    flags.raise_flag(memory, "wrong", "", AGENT)
    _asked, answer, _thanks = make.talk(space, "Which port?", "Eighty.", "Thanks.")
    opened = make.call(space, "read", ref=make.id_of(memory)[:8])
    assert ([each["quote"] for each in opened["quotes"]], "wrong" in opened["warning"]) == (["Port 80."], True)
    turn = make.call(space, "read", ref=make.id_of(answer))
    assert [each["text"] for each in (*turn["before"], turn, *turn["after"])] == ["Which port?", "Eighty.", "Thanks."]
    text, offset = "", 0
    while offset is not None:
        window = make.call(space, "read", ref=make.id_of(long_note), offset=offset)
        text, offset = text + window["text"], window["nextOffset"]
    assert text == long_note.body
    change = make.change(memory, "Port 8080.")
    for ref in map(make.id_of, (memory, change)):
        assert make.call(space, "read", ref=ref)["currentChange"]["body"] == "Port 8080."
    with pytest.raises(AppError, match="no such"):
        make.call(outsider, "read", ref=make.id_of(memory)[:8])


def test_the_search_page_has_the_same_order(owner, space):
    make.source(space, "A heron stood by the lock all morning.")
    make.talk(space, "Was that a heron by the lock?", "A heron, yes.")
    make.memory(space, "The heron nests by the lock.")
    on_page = owner.get(make.url("search", space), {"q": "heron lock"}).context["items"]
    assert [item.hit.text for item in on_page] == [text for _kind, text in make.found(space, "heron lock")]


def test_every_tools_recall_is_shown_until_what_it_found_is_deleted(owner, space):
    said = make.said(space, "The zebrafish tank leaks.")
    tools = ["recall", "context_get", "source_search", "conversation_recall", "summary_recall", "memory_change_recall"]
    for tool in tools:
        make.call(space, tool, query="zebrafish" if tool in ("recall", "conversation_recall") else "other")
    assert [entry.recall.tool for entry in owner.get(make.url("agents", space)).context["page"]] == tools[::-1]
    sessions.delete_session(said.session)
    assert tables_holding("zebrafish") == []


@pytest.mark.parametrize("groups", [[group] for group in GROUPS] + [GROUPS])
def test_the_instructions_name_only_the_tools_that_are_offered(groups):
    offered = select_tools(groups)
    named = set(re.findall(r"\w+_\w+|(?<=all )(?:recall|remember)", build_instructions(offered)))
    assert named
    assert named <= offered.keys() <= TOOLS.keys()


def test_the_everyday_tools_are_few_and_small():
    offered = select_tools(["everyday"])
    own = {"recall", "read", "remember", "compile_next", "compile_submit"}
    assert set(offered) == own | {"memory_submit", "memory_feedback", "space_list"}
    listed = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in offered.values()]
    assert len(json.dumps(listed)) <= 7_000
