from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories, sources, suggestions
from knowledge.models import Source
from knowledge.sources import ledger
from spaces.lib.errors import AppError
from spaces.services import create_space
from tests.support import make
from tests.support.installation import result_of


def claim(quote, **more):
    return {"title": quote, "body": quote, "kind": "decision", "quotes": [quote], **more}


def take(space):
    return make.call(space, "compile_next")


def submit(space, part, *claims):
    return make.call(space, "compile_submit", partId=part["partId"], memories=list(claims))


def statuses(result):
    return [each["status"] for each in result["results"]]


def drain(space):
    parts = []
    while (part := take(space))["partId"]:
        parts.append(part)
        submit(space, part)
    return parts


def texts(space):
    return [part["text"] for part in drain(space)]


def test_all_of_a_long_source_is_handed_out_once_in_parts(space):
    body = "".join(f"第{number}条：部分购买不支持退款。\n" for number in range(2_000))
    make.source(space, body)
    parts = drain(space)
    assert "".join(part["text"] for part in parts) == body
    assert max(len(part["text"]) for part in parts) <= 12_000
    assert [part["remaining"] for part in (*parts, take(space))] == [3, 2, 1, 0]


def test_a_long_conversation_is_cut_between_messages_and_a_long_message_within(space):
    turns = [*(f"Turn {number} " + "word " * 300 for number in range(20)), "Long. " * 5_000]
    session = sessions.create_session(space, "Talk")
    for turn in turns:
        make.said(space, turn, session=session)
    given = texts(space)
    assert max(map(len, given)) <= 12_000
    assert [sum(turn in text for text in given) for turn in turns[:-1]] == [1] * 20
    assert "".join(given).count("Long.") == 5_000


def test_the_newest_comes_first_and_two_agents_get_different_parts(space):
    make.said(space, "Oldest", at=timezone.now() - timedelta(days=9))
    make.source(space, "Middle")
    make.said(space, "Newest")
    parts = [take(space) for _ in range(4)]
    assert [part["text"].split()[-1:] for part in parts] == [["Newest"], ["Middle"], ["Oldest"], []]
    assert (parts[-1]["partId"], parts[-1]["remaining"]) == (None, 3)


def test_an_abandoned_part_comes_round_again_and_a_late_answer_still_counts(space):
    make.source(space, "Tides turn.")
    first = take(space)
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert take(space) == first
        result = submit(space, first, claim("Tides turn."))
    assert (statuses(result), result["remaining"]) == (["proposed"], 0)


def test_parts_of_one_source_can_be_finished_in_any_order(space):
    make.source(space, "Tides turn. " * 2_500)
    parts = [take(space) for _ in range(3)]
    assert [submit(space, parts[number])["remaining"] for number in (2, 0, 1)] == [2, 1, 0]
    assert ledger.measure_progress(space).sources == ledger.Tally(1, 1)


def test_each_claim_is_judged_by_itself_and_a_refused_one_can_be_sent_again(space):
    make.source(space, "部分购买**不**支持退款。We ship on Tuesday.")
    part, sound = take(space), claim("部分购买不支持退款")
    bad = [claim("We ship on Friday."), claim("We ship", kind="fact"), {"title": "x"}, "junk", claim("We", quotes=[])]
    result = submit(space, part, sound, *bad, sound, sound | {"title": "退款"})
    assert statuses(result) == ["proposed", *["refused"] * 5, "duplicate", "duplicate"]
    assert "The nearest is “We ship on Tuesday.”" in result["results"][1]["reason"]
    assert result["results"][0]["ref"] == result["results"][-1]["ref"]
    assert statuses(submit(space, part, claim("We ship on Tuesday."))) == ["proposed"]
    assert [memory.status for memory in space.memories.all()] == ["pending"] * 2


def test_over_twenty_claims_or_another_spaces_part_is_refused_and_nothing_is_marked(space):
    make.source(space, "Tides turn.")
    part = take(space)
    with pytest.raises(AppError, match="20"):
        submit(space, part, *[claim("Tides turn.")] * 21)
    with pytest.raises(AppError, match="no such part"):
        submit(create_space("Other", "work"), part)
    assert ledger.measure_progress(space).sources.done == 0


def test_a_claim_cites_the_users_message_and_never_the_answer(space):
    said, _answer = make.talk(space, "We use pnpm. I like rain.", "Move to Bergen.", repository="acme/app")
    part = take(space)
    claims = claim("We use pnpm.", always=True), claim("I like rain.", kind="preference"), claim("Move to Bergen.")
    assert ("Bergen" in part["text"], statuses(submit(space, part, *claims))) == (False, ["proposed"] * 2 + ["refused"])
    made = space.memories.order_by("pk")
    assert [(each.repository, each.standing_suggested) for each in made] == [("acme/app", True), ("", False)]
    assert {each.record.citations.get().version for each in made} == {said.record.current}
    assert not any(each.is_standing for each in made)


def test_the_assistants_turn_of_a_saved_conversation_is_refused(space):
    save_as_source(make.talk(space, "I like rain.", "Move to Bergen.")[0].session)
    assert "assistant's" in submit(space, take(space), claim("Move to Bergen."))["results"][0]["reason"]


def test_a_contradiction_of_a_similar_memory_is_proposed_as_a_change(space):
    old = make.memory(space, "Uploads are limited to 5 MB.")
    make.pending(space, "Uploads are limited to 7 MB.")
    make.source(space, "Nothing of note here. " * 300 + "Uploads are limited to 10 MB now.")
    part = take(space)
    assert [each["body"] for each in part["similar"]] == [old.body]
    change = claim("Uploads are limited to 10 MB now.", replaces=part["similar"][0]["ref"], how="correction")
    result = submit(space, part, change, change, change | {"replaces": "0" * 8})
    assert statuses(result) == ["proposed", "duplicate", "refused"]
    assert (space.changes.get().target, make.state(space.changes.get())) == (old.record.current, "pending")


def test_what_is_hidden_replaced_or_submitted_is_never_handed_out(space):
    hidden = make.said(space, "Hidden")
    space.threads.update(recall_enabled=False)
    sources.set_replacement(make.source(space, "Replaced"), make.source(space, "Latest").record)
    sources.add_source(space, "Report", "Submitted", Source.Channel.SUBMISSION)
    assert (texts(space), take(space)["remaining"]) == (["Latest"], 0)
    space.threads.update(recall_enabled=True)
    type(space).objects.update(chat_recall=False)
    assert texts(space) == []
    type(space).objects.update(chat_recall=True)
    assert hidden.body in texts(space)[0]


def test_a_retired_sentence_is_left_out_of_text_title_and_quotes(space):
    make.change(make.said(space, "I live in Beijing. I like rain."), "I moved.", passage="I live in Beijing.")
    make.change(make.said(space, "I work in Beijing."), "I left.")
    note = make.source(space, "The office is in Beijing.\nIt has a garden.", title="")
    part = take(space)
    submit(space, part, claim("The office is in Beijing."))
    make.change(memories.accept(space.memories.get()), "The office has closed.")
    ledger.reopen(note.record)
    parts = drain(space)
    assert ("Beijing" in str(parts), "garden" in parts[0]["text"], "rain" in parts[1]["text"]) == (False, True, True)
    refused = submit(space, parts[1], claim("I live in Beijing."))
    assert (statuses(refused), refused["remaining"]) == (["refused"], 0)


def test_a_part_closes_when_its_conversation_is_hidden_or_deleted(space):
    said = make.said(space, "I like rain.")
    part = take(space)
    space.threads.update(recall_enabled=False)
    with pytest.raises(AppError, match="closed"):
        submit(space, part, claim("I like rain."))
    sessions.delete_session(said.session)
    with pytest.raises(AppError, match="no such part"):
        submit(space, part, claim("I like rain."))


def test_a_client_is_offered_the_prompt_and_can_follow_it(installation):
    installation.run("space", "create", "Work")

    async def play(client):
        (prompt,) = (await client.list_prompts()).prompts
        text = (await client.get_prompt(prompt.name)).messages[0].content.text
        await result_of(client, "wiki_ingest", title="T", body="Tides turn.")
        part = await result_of(client, "compile_next")
        return text, await result_of(client, "compile_submit", partId=part["partId"], memories=[claim("Tides turn.")])

    text, result = installation.agent(play)
    assert ("compile_submit" in text, statuses(result)) == (True, ["proposed"])


def test_short_items_of_a_large_pile_share_parts_and_each_is_handed_out_once(space):
    for number in range(30):
        make.source(space, f"Note {number}. " + "Words. " * number**2, f"Title {number}")
        make.said(space, f"Talk {number}.")
    parts = drain(space)
    given = "".join(part["text"] for part in parts)
    assert [given.count(f"{kind} {number}.") for kind in ("Note", "Talk") for number in range(30)] == [1] * 60
    assert "===== Title 29 =====\nNote 29." in parts[0]["text"]
    assert max(len(part["text"]) for part in parts) <= 12_000
    assert len(parts) < 25
    assert abs(parts[0]["remaining"] - len(parts)) <= 5


def test_words_that_two_notes_of_a_part_share_are_cited_from_the_one_that_is_meant(space):
    for number in range(12):
        make.source(space, f"Filler {number}")
    dune, _newer = (
        make.source(space, f"rating: 7\nyear: {year}", title) for title, year in (("Dune", 65), ("Emma", 15))
    )
    by_title, by_quote = claim("rating: 7", body="Dune is a 7."), claim("Good", quotes=["rating: 7", "year: 65"])
    make.call(space, "wiki_ingest", title="Report", body="All is well.")
    part = take(space)
    assert "===== Written by an agent: Report" in part["text"]
    assert statuses(submit(space, part, by_title, by_quote)) == ["proposed"] * 2
    assert dune.record.current.cited_by.count() == 3


def test_a_claim_takes_the_place_of_a_suggestion_of_the_same_sentence(space):
    make.said(space, "I am allergic to peanuts.")
    assert len(suggestions.suggest(space)) == 1
    submit(space, take(space), claim("I am allergic to peanuts.", title="Peanut allergy"))
    assert [memory.title for memory in space.memories.all()] == ["Peanut allergy"]


def test_a_renamed_note_stays_compiled_and_an_edited_one_is_read_again(space):
    note = make.source(space, "Tides turn.", "Untitled")
    drain(space)
    sources.succeed(note, renamed := make.source(space, "Tides turn.", "Tides"))
    assert texts(space) == []
    sources.succeed(renamed, make.source(space, "Tides turn twice.", "Tides"))
    assert texts(space) == ["Tides turn twice."]
