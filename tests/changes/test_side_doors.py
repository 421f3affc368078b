"""A retired statement comes back by no path, and a change takes nothing else with it."""

import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from changes import services
from changes.copies.offers import find_copies
from changes.coverage import repeats
from changes.coverage.covers import RecordSpan
from changes.state import states
from chat import sessions
from chat.transcripts import save_as_source
from knowledge import memories
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from spaces.lib.times import parse_time
from spaces.quotes import QuoteFinder
from tests.support import make
from tests.xingxi.importing.exports import gpt_chat
from tests.xingxi.importing.helpers import import_files
from xingxi.review import decisions
from xingxi.transfer.wiki.pages import render_conversation

TWO_THINGS = "I live in Beijing. My daughter is allergic to peanuts."


def untitled(space, *bodies):
    session = sessions.create_session(space)
    return [make.said(space, body, session=session) for body in bodies]


@pytest.mark.parametrize("way", ["chat", "import"])
def test_a_conversation_loses_a_title_that_was_its_retired_first_words(owner, space, way):
    if way == "chat":
        untitled(space, "I live in Beijing", "The heron is back")
    else:
        import_files(space, {"c.json": [gpt_chat("I live in Beijing", "The heron is back") | {"title": ""}]})
    change = make.change(sessions.list_space_messages(space).order_by("pk").first(), "Chengdu")
    shown = [make.call(space, "conversation_recall", query="heron"), make.call(space, "session_list")]
    assert "Beijing" not in json.dumps(shown) + owner.get(make.url("search", space), {"q": "heron"}).text
    services.archive(change)
    assert space.threads.get().title == "I live in Beijing"


def test_a_title_that_the_owner_chose_is_left_alone(space):
    make.change(make.said(space, "I live in Beijing"), "Chengdu")
    assert space.threads.get().title == "Talk"


def test_a_source_named_after_retired_words_comes_with_the_change(space):
    first, _second = untitled(space, "I live in Beijing", "The heron is back")
    save_as_source(first.session)
    make.change(first, "Chengdu")
    assert make.call(space, "source_search", query="heron")["passages"][0]["changes"][0]["body"] == "Chengdu"


def test_one_sentence_is_covered_and_the_rest_is_recalled_word_for_word(space):
    message = make.said(space, TWO_THINGS)
    target = {"kind": "conversation", "id": make.id_of(message), "revision": 0, "quote": "I live in Beijing."}
    source = {"kind": "source", "id": make.id_of(make.source(space, "Chengdu")), "quote": "Chengdu"}
    made = make.call(
        space, "memory_change_propose", kind="change", title="", body="Chengdu", target=target, source=source
    )
    make.decision(space, [made["id"]], "accepted")
    rest = ["My daughter is allergic to peanuts."]
    assert [make.quotes(space, query) for query in ("peanuts", "", "Beijing")] == [rest, rest, []]
    assert (make.in_force(space, "Beijing"), make.in_force(space, "peanuts")) == (["Chengdu"], [])
    assert make.call(space, "memory_change_read", changeId=made["id"])["old"]["text"] == "I live in Beijing."


def test_changes_to_two_sentences_of_a_message_both_hold(space):
    message = make.said(space, "我住在北京。我养了一只猫。我在银行工作。")
    moved, job = (
        make.change(message, new, passage=old) for old, new in [("我住在北京。", "成都"), ("我在银行工作。", "学校")]
    )
    assert (make.state(moved), make.state(job), make.quotes(space, "")) == ("active", "active", ["我养了一只猫。"])


def test_messages_that_match_only_in_covered_sentences_do_not_use_up_the_limit(space):
    make.said(space, "A long and rambling message that names the tide only once, near its very end")
    for number in range(5):
        make.change(make.said(space, f"Tide tide {number}. Gulls."), "No", passage=f"Tide tide {number}.")
    assert len(make.quotes(space, "tide", limit=1)) == 1


def test_a_quote_that_holds_a_retired_statement_comes_with_the_change(space):
    note = make.source(space, TWO_THINGS)

    def remember(body, quote):
        return memories.accept(
            memories.propose(space, Wording("T", body, "concept"), [make.quote(note, quote)], Memory.Author.OWNER)
        )

    remember("No peanuts", TWO_THINGS)
    make.change(remember("Home is Beijing", "I live in Beijing."), "Chengdu")
    assert make.call(space, "context_get", query="peanuts")["entries"][0]["changes"][0]["body"] == "Chengdu"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("answer", ["generated", "appended"])
def test_an_earlier_answer_is_marked_and_its_change_is_given(space, model, answer):
    memory, session = make.memory(space, "I live in Beijing"), sessions.create_session(space, "Talk")
    if answer == "generated":
        model.says("In the capital [M1].")
        make.reply(space, "Where do I live?", session)
    else:
        make.said(space, "You live in Beijing.", session=session, role="assistant")
    make.change(memory, "Chengdu")
    make.reply(space, "Any plans for the weekend?", session)
    assert [change["text"] for change in model.last_recalled["changes"]] == ["Chengdu"]
    assert "⟦Written before a change" in model.last_prompt


@pytest.mark.django_db(transaction=True)
def test_with_recall_off_the_model_is_told_only_that_a_recent_turn_no_longer_stands(space, model):
    message = make.said(space, TWO_THINGS)
    make.change(message, "Chengdu", passage="I live in Beijing.")
    sessions.update_session(message.session, title="Talk", recall_enabled=False)
    make.reply(space, "Dinner?", message.session)
    assert "⟦No longer stands: I live in Beijing.⟧ My daughter" in model.last_prompt
    assert "no longer stands" in model.last_recalled["changes"][0]["meaning"]
    assert "Chengdu" not in model.last_prompt


@pytest.mark.parametrize(
    ("old", "new", "proposal", "is_repeat"),
    [
        ("I live in Beijing", "I live in Chengdu", "The user lives in Beijing", True),
        ("I live in Beijing", "I live in Chengdu", "The user lives in Chengdu", False),
        ("I live in Beijing", "Not Beijing: I live in Chengdu", "I live in Beijing", True),
        ("I live in Beijing", "I live in Chengdu", "Beijing has good duck", False),
        ("The weekly release train leaves on Friday", "Tuesday", "The weekly release train leaves on Tuesday", False),
        ("I live in Beijing, so could you suggest a good dentist near me?", "Chengdu", "Lives in Beijing", True),
        ("发版日是每周五", "发版日是每周二", "我们的发版日是每周五。", True),
        ("发版日是每周五", "发版日是每周二", "发版日是每周二", False),
    ],
)
def test_what_counts_as_a_repeat(space, old, new, proposal, is_repeat):
    make.change(make.said(space, old), new)
    assert bool(repeats.find_repeated_changes(space, proposal)) == is_repeat


@pytest.mark.parametrize("way", ["repeats", "cites"])
def test_a_proposal_of_what_was_retired_warns_and_is_not_confirmed_in_bulk(owner, space, way):
    message = make.said(space, "I live in Beijing")
    saved = save_as_source(message.session)
    make.change(message, "Chengdu")
    source, body = (make.source(space, message.body), message.body) if way == "repeats" else (saved, "住在首都")
    evidence = [{"sourceId": make.id_of(source), "quote": message.body}]
    made = make.call(space, "memory_propose", title="Anew", body=body, kind="concept", evidence=evidence)
    assert [change["body"] for change in made["changes"]] == ["Chengdu"]
    assert "something that you have changed" in owner.get(make.url("review", space)).text
    assert decisions.decide(space, {made["id"]: 1}, "accepted", outright=True, in_bulk=True).decided == []
    assert "by itself" in owner.post(make.url("review_decide", space), {"id": f"{made['id']}@1", "accept": 1}).text
    assert make.decision(space, [made["id"]], "accepted").decided == [made["id"]]


def test_a_pending_change_follows_its_target_through_a_merge_and_back(space):
    target, twin = make.memory(space, "Port 80"), make.memory(space, "The port is 80")
    change = make.change(target, "8080", confirm=False)
    memories.merge(target, twin)
    services.accept(change)
    assert make.recalled(space, "port") == []
    memories.restore(target)
    assert make.recalled(space, "port") == ["The port is 80"]


def test_copies_of_a_long_message_include_pending_memories_answers_and_single_sentences(space):
    message = make.said(space, "I live in Beijing, so could you suggest a quiet dentist who opens on weekends?")
    make.said(space, "Try one in Haidian.", session=message.session, role="assistant")
    make.said(space, TWO_THINGS)
    make.pending(space, "Lives in Beijing")
    make.memory(space, "Tea is best in spring")
    offered = {copy.text for copy in find_copies(space, RecordSpan(message.record))}
    assert offered == {"Try one in Haidian.", "I live in Beijing.", "Lives in Beijing"}


@pytest.fixture
def line(space):
    """Beijing, with a copy; Chengdu from 1 October; Shanghai from 1 December."""
    with time_machine.travel(parse_time("2026-12-20")):
        memory, copy = make.memory(space, "I live in Beijing"), make.said(space, "Beijing is where I live")
        first = make.change(memory, "I live in Chengdu", "change", at=parse_time("2026-10-01"), copies=[copy])
        yield first, make.change(memory, "I live in Shanghai", "change", at=parse_time("2026-12-01"))


def test_each_change_in_a_line_shows_the_one_before_as_its_old_statement(line):
    assert [states.get_state(services.reload_change(each)).old_text for each in line] == [
        "I live in Beijing",
        "I live in Chengdu",
    ]


def test_a_question_about_a_time_in_between_gets_the_one_that_held_then(space, line):
    then, now = make.call(space, "context_get", query="Where did I live in November?")["changes"]
    assert (then["body"], "until 2026-12-01" in then["meaning"], now["body"]) == (
        "I live in Chengdu",
        True,
        "I live in Shanghai",
    )
    assert (
        make.in_force(space, "Where do I live?") == make.in_force(space, "Where did I live last week?") == [now["body"]]
    )


def test_copies_stay_covered_until_the_last_change_in_the_line_is_lifted(space, line):
    services.archive(line[0])
    assert make.quotes(space, "Beijing") == []
    services.archive(line[1])
    assert make.quotes(space, "Beijing") == ["Beijing is where I live"]


def test_setting_the_clock_back_neither_delays_a_change_nor_reorders_two(space):
    memory = make.memory(space, "Port 80")
    first = make.change(memory, "8080")
    with time_machine.travel(timezone.now() - timedelta(minutes=5)):
        assert (make.state(first), make.recalled(space, "port")) == ("active", [])
        make.change(memory, "8443")
        assert make.in_force(space, "port") == ["8443"]


def test_a_memory_whose_file_has_changed_is_served_with_a_warning(owner, space):
    import_files(space, {"n.md": b"Uploads may be 5 MB."})
    wording, quotes = Wording("Uploads", "5 MB", "rule"), [make.quote(space.sources.get())]
    memory = memories.accept(memories.propose(space, wording, quotes, Memory.Author.OWNER))
    assert "warning" not in make.call(space, "context_get", query="uploads")["entries"][0]
    import_files(space, {"n.md": b"Uploads may be 10 MB."})
    results = [make.call(space, "context_get", query="uploads"), make.call(space, "memory_recall", task="uploads")]
    assert all("file has changed" in json.dumps(result) for result in results)
    assert "Its file has changed" in owner.get(make.url("memory", space, memory)).text


@pytest.mark.parametrize("hidden", ["Olav has epilepsy.", "Olav has had epilepsy since May."])
def test_what_a_file_marks_as_private_is_masked_in_its_earlier_text(space, hidden):
    import_files(space, {"n.md": b"Olav has epilepsy.\n\nThe winch lifts 500 kg."})
    old = space.sources.get()
    quote = QuoteFinder(old.record.current).find("The winch lifts 500 kg.")
    memory = memories.accept(memories.propose(space, Wording("Winch", "500 kg", "rule"), [quote], Memory.Author.OWNER))
    import_files(space, {"n.md": f"<private>{hidden}</private>\n\nThe winch lifts 600 kg.".encode()})
    for result in (
        make.call(space, "read", ref=make.id_of(old)),
        make.call(space, "source_read", sourceId=make.id_of(old)),
        make.call(space, "knowledge_read", entryId=make.id_of(memory)),
    ):
        assert "lifts 500 kg" in str(result) and "epilepsy" not in str(result)


@pytest.mark.django_db(transaction=True)
def test_the_assistants_summary_item_is_labelled_wherever_it_shows(owner, space, model):
    make.summary(make.said(space, "Try kayaking", role="assistant"), "Kayaking on Sunday")
    model.says("Kayaking [S1]")
    answer = make.reply(space, "Kayaking?")
    pages = [
        make.url("search", space) + "?q=kayaking",
        make.url("reference_record", space, answer),
        make.url("answer", space, answer),
    ]
    assert all("The assistant suggested" in owner.get(url).text for url in pages)
    given = make.call(space, "chat_evidence", sessionId=make.id_of(answer.session), messageId=make.id_of(answer))
    assert given["summaries"][0]["role"] == "assistant"


def test_evidence_that_an_agent_wrote_says_so(owner, space):
    source = make.call(space, "wiki_ingest", title="我的原话", body="我决定用 SQLite")["id"]
    evidence = [{"sourceId": source, "quote": "我决定用 SQLite"}]
    made = make.call(space, "memory_propose", title="库", body="用 SQLite", kind="concept", evidence=evidence)
    assert "An agent wrote this" in owner.get(make.url("review", space)).text
    assert make.call(space, "knowledge_read", entryId=made["id"])["sources"][0]["writtenBy"] == "agent"
    assert make.call(space, "source_search", query="SQLite")["passages"][0]["writtenBy"] == "agent"


def test_an_outdated_memory_is_folded_into_the_current_one_which_stays_in_recall(space):
    old, current = make.memory(space, "Standup is at 9am."), make.memory(space, "Standup is at 10am now.")
    make.change(old, "Standup moved to 10am.")
    memories.merge(old, current)
    assert make.recalled(space, "standup") == [current.body]


def test_a_given_title_that_says_the_retired_sentence_goes(space):
    session = sessions.create_session(space, "Living in Beijing")
    make.change(
        make.said(space, f"I have a cat. {TWO_THINGS}", session=session), "Chengdu", passage="I live in Beijing."
    )
    assert space.threads.get().title == "I have a cat."


def test_an_export_names_the_part_of_a_message_that_no_longer_stands(space):
    message = make.said(space, TWO_THINGS)
    make.change(message, "Chengdu", passage="I live in Beijing.")
    notice = render_conversation(message.session).partition("[!warning] ")[2]
    assert notice.splitlines()[1:] == ["> ~~I live in Beijing.~~", "> Chengdu"]
