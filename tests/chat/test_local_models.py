"""Each job that calls a model, against servers that behave as the local ones do."""

import json
import threading

import pytest

from chat import replies, sessions
from chat.replies import prompt, references
from chat.summaries import summariser
from knowledge.compilation import conflicts
from knowledge.compilation import model as compilation
from knowledge.sources import ledger
from knowledge.sources.ledger import Material
from spaces.lib.errors import AppError
from tests.support import make
from tests.support.model_server import delta

pytestmark = pytest.mark.django_db(transaction=True)

PRODUCTS = ["ollama", "lm studio", "llama.cpp", "vllm"]
ENGLISH, CHINESE = "The boat is moored at the north pier until the spring tide. ", "小船停在北码头，等到大潮再出海。"
FIGURES = '{"boat": [1027, 3.5]}\n'


@pytest.fixture
def small(model, monkeypatch):
    monkeypatch.delenv("XINGXI_MODEL_CONTEXT")
    return model


def data_sent(model):
    return [json.loads(request["messages"][1]["content"]) for request in model.requests]


def crowded(space):
    for number in range(8):
        make.memory(space, f"Boat note {number}. {ENGLISH * 40}")
    return make.talk(space, *(f"Turn {number}. {CHINESE * 40}" for number in range(12)))[0].session


@pytest.mark.parametrize("product", PRODUCTS)
def test_a_reply_fits_with_its_changes_and_its_record_is_what_was_sent(owner, space, small, product):
    small.acts_as(product)
    session = crowded(space)
    make.change(make.memory(space, "The boat is insured by Gull"), "The boat is insured by Tern")
    answer = make.reply(space, "Is the boat insured by Gull?", session)
    assert [each["text"] for each in small.last_recalled["changes"]] == ["The boat is insured by Tern"]
    assert 0 < len(small.last_recalled["memories"]) < 8 and "Turn 11" in small.last_prompt
    recorded, _hidden = references.visible(space, answer.reply)
    assert prompt.build(answer.reply.instructions, recorded) == small.requests[0]["messages"]
    page = owner.get(make.url("reference_record", space, answer)).text
    assert ("did not fit" in page, "dropped the rest" in page, "since been deleted" in page) == (True, False, False)


def test_long_changes_are_shortened_before_any_is_left_out(space, small):
    small.acts_as("vllm")
    session = sessions.create_session(space)
    for number in range(6):
        make.change(make.said(space, f"旧{number}{CHINESE * 6}", session=session), f"新{number}{CHINESE * 50}")
    make.reply(space, "小船在哪里？", session)
    changes = small.last_recalled["changes"]
    assert sorted(each["text"][:2] for each in changes) == [f"新{number}" for number in range(6)]
    assert all(each["excerpt"] for each in changes)


def test_a_turn_that_does_not_fit_can_still_be_recalled(space, small):
    session = make.talk(space, "My locker code is quince", *[ENGLISH * 15] * 15)[0].session
    make.reply(space, "What is my locker code?", session)
    assert [each["text"] for each in small.last_recalled["quotes"]] == ["My locker code is quince"]


def test_a_long_message_is_answered_while_no_context_size_is_stated(space, small):
    replies.wait_for(replies.ask(sessions.create_session(space), ENGLISH * 300, "1"))
    assert small.requests[0]["messages"][-1]["content"] == ENGLISH * 300


def test_a_message_too_long_for_the_context_is_kept_and_not_sent(space, small, monkeypatch):
    monkeypatch.setenv("XINGXI_MODEL_CONTEXT", "4096")
    session = sessions.create_session(space)
    with pytest.raises(AppError, match="context of 4,096 tokens"):
        make.reply(space, CHINESE * 300, session)
    assert (small.requests, session.messages.count()) == ([], 1)


@pytest.mark.parametrize(
    ("product", "text"), [*zip(PRODUCTS, (ENGLISH, CHINESE, FIGURES, ENGLISH + CHINESE), strict=True)]
)
def test_every_character_of_a_compiled_source_was_sent_in_a_part_that_fits(space, small, product, text):
    small.acts_as(product)
    for number in range(8):
        make.memory(space, f"{number} {text * 30}")
    source = make.source(space, text * (12_000 // len(text)))
    job = make.finished(compilation.start(source))
    assert (job.status, job.error, job.cut_warning) == ("done", "", "")
    assert "".join(each["text"] for each in data_sent(small)) == source.body


@pytest.mark.parametrize("product", PRODUCTS)
def test_summaries_fit_and_pass_over_no_message(space, small, product):
    small.acts_as(product)
    turns = [f"{number} {CHINESE * 40}" for number in range(6)]
    session = make.talk(space, *turns)[0].session
    for _batch in range(3):
        assert make.finished(summariser.start(session)).status == "done"
    assert [message["text"] for batch in data_sent(small) for message in batch] == turns


def test_a_summary_says_how_much_of_a_long_message_it_read(owner, space, small):
    small.acts_as("vllm")
    session = make.said(space, CHINESE * 500).session
    assert make.finished(summariser.start(session)).result["truncated"]
    length = len(data_sent(small)[0][0]["text"])
    assert f"its first {length:,} characters" in owner.get(make.url("summaries", space, session)).text


def test_a_check_for_conflicts_fits_and_its_page_counts_what_is_sent(owner, space, small):
    small.acts_as("vllm")
    memory, *_others = (make.memory(space, f"Boat note {number}. {ENGLISH * 40}") for number in range(12))
    assert make.finished(conflicts.start(memory)).status == "done"
    assert 2 < (sent := len(data_sent(small)[0]["memories"])) < 12
    assert f"these {sent} memories" in owner.get(make.url("memory_conflicts", space, memory)).text


def test_a_reply_to_a_prompt_that_was_cut_comes_with_a_warning(owner, space, model):
    model.acts_as("ollama")
    session = crowded(space)
    result = make.call(space, "chat_reply", sessionId=str(session.uuid), body="Where is the boat?", clientId="1")
    assert (result["body"], "dropped the rest" in result["warning"]) == ("Noted.", True)
    assert "dropped the rest" in owner.get(make.url("session", space, session)).text
    assert "Prompt cut" in owner.get(make.url("model_settings", space)).text


@pytest.mark.parametrize("sentences", [320, 480])
@pytest.mark.parametrize("product", ["ollama", "lm studio", "vllm"])
def test_nothing_is_marked_as_read_when_the_servers_context_is_smaller_than_the_setting(
    space, model, product, sentences
):
    model.acts_as(product)
    source, session = make.source(space, ENGLISH * sentences), make.said(space, ENGLISH * sentences).session
    for job in map(make.finished, (compilation.start(source), summariser.start(session))):
        assert (job.status, "context size" in job.error) == ("failed", True)
    assert ledger.count_left(Material(space, source.record)).characters == source.length
    assert not session.summaries.exists()


def test_reasoning_is_in_no_draft_and_no_answer(space, model):
    session, gate = sessions.create_session(space), threading.Event()
    model.says("\n<th", 0.15, "ink>Perhaps {north}", 0.15, "</thi", 0.15, "nk>\n\nSouth", gate, " pier.")
    reply = replies.ask(session, "Where?", "1")
    assert make.eventually(lambda: replies.list_replies(session).last().draft) == "South"
    gate.set()
    assert replies.wait_for(reply).body == "South pier."


def test_reasoning_that_never_ends_is_no_answer(space, model):
    session = sessions.create_session(space)
    model.scripts.append([delta("<think>Perhaps"), delta(finish="length")])
    with pytest.raises(AppError, match="out of room"):
        make.reply(space, "Where?", session)
    assert session.messages.count() == 1


def test_a_claim_after_reasoning_may_quote_the_tags(space, model):
    model.acts_as("lm studio")
    text = "Strip </think> from answers"
    item = {"title": "Tags", "body": text, "kind": "rule", "quotes": [text]}
    model.says('<think>{"items": []}</th', "ink>", json.dumps({"items": [item]}))
    assert make.finished(compilation.start(make.source(space, text))).result["proposed"] == 1


def test_attempts_are_shown_while_a_reply_waits_and_afterwards(owner, space, model):
    session, gate = sessions.create_session(space), threading.Event()
    model.scripts += [429, 500]
    model.says(gate, "Done")
    reply = replies.ask(session, "Hello", "1")
    make.eventually(lambda: "2 more attempts" in owner.get(make.url("session", space, session)).text)
    gate.set()
    replies.wait_for(reply)
    assert "2 more attempts" in owner.get(make.url("session", space, session)).text
    assert "3 attempts" in owner.get(make.url("model_settings", space)).text


def test_attempts_are_shown_with_a_job_and_in_its_failure(owner, space, model):
    model.scripts += [429] * 3
    assert "After 3 attempts" in make.finished(compilation.start(make.source(space, ENGLISH))).error
    assert "2 more attempts" in owner.get(make.url("jobs", space)).text


@pytest.mark.parametrize(("context", "is_all_sent"), [(2_048, False), (32_768, True)])
def test_the_size_that_a_server_lists_is_used(space, small, context, is_all_sent):
    small.acts_as("llama.cpp", context)
    small.listed = {"meta": {"n_ctx": context}}
    make.reply(space, "Where is the boat?", crowded(space))
    assert (len(small.requests), len(small.last_recalled["memories"]) == 8) == (1, is_all_sent)


@pytest.mark.parametrize(("context", "density"), [(2_048, 1.5), (4_096, 3)])
def test_a_reply_that_is_refused_as_too_long_is_fitted_and_sent_once_more(space, small, context, density):
    small.acts_as("llama.cpp", context)
    small.density = density
    answer = make.reply(space, "Where is the boat?", crowded(space))
    recorded, _hidden = references.visible(space, answer.reply)
    assert (answer.body, len(small.requests)) == ("Noted.", 2)
    assert prompt.build(answer.reply.instructions, recorded) == small.requests[1]["messages"]


def test_a_second_refusal_names_the_servers_size(space, small):
    small.scripts += [{"error": {"n_prompt_tokens": 10, "n_ctx": 3_000}}] * 3
    with pytest.raises(AppError, match="context of 3,000 tokens"):
        make.reply(space, "Where is the boat?")
    assert len(small.requests) == 2


def test_a_compilation_that_is_refused_as_too_long_goes_on_in_smaller_parts(space, model):
    model.acts_as("llama.cpp")
    source = make.source(space, ENGLISH * 480)
    assert make.finished(compilation.start(source)).status == "done"
    assert ledger.count_left(Material(space, source.record)).characters == 0
