import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chat.transcripts import save_as_source
from knowledge import compilation
from knowledge.compilation.model import queue
from knowledge.sources.ledger import Material
from spaces import jobs
from spaces.lib.errors import AppError
from tests.support import make
from tests.support.installation import result_of
from xingxi.ops.workers import handle_job


def claim(quote, kind="decision"):
    return {"title": quote, "body": quote, "kind": kind, "quotes": [quote]}


def test_candidates_wait_for_review_and_invented_ones_are_counted(space, model):
    model.offers(claim("We ship on Tuesday"), claim("We ship on Friday"), claim("We ship", "nonsense"), "junk")
    job = make.finished(compilation.start(make.source(space, "We ship on Tuesday.")))
    assert (job.status, job.result) == ("done", {"proposed": 1, "known": 0, "dropped": 3, "overLimit": 0})
    assert (space.memories.get().status, make.recalled(space, "ship")) == ("pending", [])
    assert space.model_calls.get().prompt_tokens == 11
    assert model.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["items"]


def test_candidates_over_the_limit_are_not_called_false(owner, space, model):
    facts = [f"Fact {letter}." for letter in "ABCDEFGHIJK"]
    model.offers(claim("Invented"), claim(facts[0]), *map(claim, facts))
    job = make.finished(compilation.start(make.source(space, " ".join(facts))))
    assert job.result == {"proposed": 7, "known": 1, "dropped": 1, "overLimit": 4}
    page = owner.get(make.url("jobs", space)).text
    assert ("1 dropped for want" in page, "4 left out, over the limit" in page) == (True, True)


def test_a_retry_does_not_pay_for_finished_parts(space, model):
    source = make.source(space, "First part. " * 2400 + "\n\n" + "Second part. " * 1000)
    model.offers(claim("First part."))
    model.scripts.append(402)
    job = make.finished(compilation.start(source))
    assert (job.status, job.done, job.total) == ("failed", 1, 2)
    model.offers(claim("Second part."))
    assert make.finished(compilation.start(source)).result["proposed"] == 2
    assert (len(model.requests), "First" in model.last_prompt) == (3, False)
    assert compilation.start(source).status == "done"


@pytest.mark.parametrize(("blanks", "status"), [(1, "done"), (2, "failed")])
def test_a_blank_answer_is_asked_for_once_more(space, model, blanks, status):
    for _ in range(blanks):
        model.says(" ")
    model.offers()
    assert (make.finished(compilation.start(make.source(space, "Text"))).status, len(model.requests)) == (status, 2)


def test_the_assistants_turn_is_no_evidence_about_the_user(space, model):
    session = make.said(space, "You could move to Oslo. I like rain.", role="assistant").session
    make.said(space, "I like rain.", session=session)
    model.offers(claim("move to Oslo"), claim("I like rain."))
    make.finished(compilation.start(save_as_source(session)))
    assert space.memories.get().record.citations.get().speaker == "user"
    assert make.passages(space, "Oslo") == []


def test_a_cancelled_or_abandoned_job_commits_nothing(space, model):
    source = make.source(space, "Text")
    job = compilation.start(source)
    cancelled = jobs.claim(job)
    jobs.cancel(job)
    abandoned = jobs.claim(compilation.start(source))
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert "stopped" in jobs.get_job(space, job.uuid).error
    jobs.execute(cancelled, handle_job)
    jobs.execute(abandoned, handle_job)
    assert (model.requests, jobs.get_job(space, job.uuid).status) == ([], "failed")


def test_the_size_is_shown_before_anything_is_spent(owner, space, model):
    chosen = {"source": [make.id_of(make.source(space, text * 500)) for text in ("ab", "cd")]}
    assert "2,000 characters to scripted, in 2 parts" in owner.get(make.url("compile", space), chosen).text
    assert not space.jobs.exists()
    assert owner.post(make.url("compile", space), chosen, follow=True).text.count("Queued") == 2


def test_with_no_model_the_refusal_says_where_to_set_one(space):
    with pytest.raises(AppError, match="Workshop"):
        compilation.start(make.source(space, "Text"))


def test_a_job_runs_with_only_an_mcp_process_up(model, installation):
    installation.run("space", "create", "Work")
    model.offers(claim("Tides turn"))

    async def play(client):
        source = await result_of(client, "wiki_ingest", title="T", body="Tides turn.")
        job = await result_of(client, "wiki_compile", sourceId=source["id"])
        while job["status"] in ("queued", "running"):
            job = await result_of(client, "job_status", jobId=job["id"])
        return job

    assert installation.agent(play)["proposed"] == 1


def sent(model):
    return [json.loads(request["messages"][1]["content"]) for request in model.requests]


def compile_rest(space, thread=None):
    return make.finished(queue(space, Material(space, thread=thread)))


def test_the_model_and_an_agent_share_one_ledger(space, model):
    make.source(space, "For the model.")
    by_agent = make.source(space, "For the agent.")
    make.call(space, "compile_submit", partId=make.call(space, "compile_next")["partId"], memories=[])
    model.offers()
    assert (compile_rest(space).total, make.finished(compilation.start(by_agent)).status) == (1, "done")
    assert [each["text"] for each in sent(model)] == ["For the model."]
    assert make.call(space, "compile_next")["partId"] is None


def test_a_source_is_compiled_afresh_only_when_asked(space, model):
    source = make.source(space, "Text")
    model.offers()
    model.offers(claim("Text"))
    first = make.finished(compilation.start(source))
    assert compilation.start(source) == first
    assert make.finished(compilation.start(source, again=True)).result["proposed"] == 1


def test_of_a_conversation_only_the_users_new_messages_are_sent(space, model):
    said, _answer = make.talk(space, "I like rain.", "Then move to Bergen.")
    make.source(space, "Not asked for.")
    model.offers(claim("I like rain."), claim("move to Bergen"))
    assert compile_rest(space, said.session.thread).result["dropped"] == 1
    make.said(space, "And fog.", session=said.session)
    model.offers()
    compile_rest(space, said.session.thread)
    assert [each["text"].split("\n")[1:] for each in sent(model)] == [["I like rain.", "", ""], ["And fog.", "", ""]]
    assert space.memories.get().record.citations.get().version == said.record.current


def test_a_part_that_the_model_will_not_answer_does_not_hold_up_the_rest(owner, space, model):
    make.source(space, "Answered.")
    make.source(space, "Filtered.")
    model.says(" ")
    model.says(" ")
    model.offers(claim("Answered."))
    job = compile_rest(space)
    assert (job.status, job.result["proposed"], job.result["skipped"]) == ("done", 1, 1)
    assert "1 part got no usable answer" in owner.get(make.url("jobs", space)).text
    assert make.call(space, "compile_next")["text"] == "Filtered."


def test_a_model_that_answers_nothing_usable_is_not_paid_for_every_part(space, model):
    for number in range(10):
        make.source(space, f"Note {number}")
    assert (compile_rest(space).status, len(model.requests)) == ("failed", 6)


def test_the_model_proposes_a_change_of_a_memory_that_it_was_shown(space, model):
    old = make.memory(space, "Uploads are limited to 5 MB.")
    model.offers(claim("Uploads are limited to 10 MB.") | {"replaces": "M1", "how": "correction"})
    make.finished(compilation.start(make.source(space, "Uploads are limited to 10 MB.")))
    change = space.changes.get()
    assert sent(model)[0]["memories"] == [{"label": "m1", "title": old.title, "body": old.body}]
    assert (change.target, change.kind, change.status) == (old.record.current, "correction", "pending")
    assert make.recalled(space, "uploads") == [old.body]


def test_a_memory_that_the_model_was_not_shown_cannot_be_replaced(space, model):
    unshown = make.memory(space, "Cats purr.")
    names = [make.id_of(unshown), str(unshown.number), "m1"]
    model.offers(*(claim("Tides turn.") | {"replaces": name} for name in names))
    make.finished(compilation.start(make.source(space, "Tides turn.")))
    assert (sent(model)[0]["memories"], space.changes.count()) == ([], 0)
    assert space.memories.get(status="pending").body == "Tides turn."
