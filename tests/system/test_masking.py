"""No tool, hook or model call gives out a credential or a private part, wherever it is stored."""

import json

import pytest

from chat import sessions
from chat.summaries import summariser
from knowledge import compilation, memories, relations
from knowledge.compilation import conflicts
from knowledge.memories import standing
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from mcpbridge.tools import TOOLS
from spaces.lib.errors import AppError
from spaces.quotes import Quote
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.exports import gpt_chat
from tests.xingxi.importing.helpers import import_files

PASSWORD = "Qv7mole42x"
SECRETS = f"ADMIN_PASS={PASSWORD}\n<private>kept in the attic</private>"
NOTE = f"The router is in the hall.\n{SECRETS}\nIts light is green."
# The middle of this is passages away from either tag.
LONG_NOTE = "The router has a manual.\n\n<private>\n" + "The router's spare is in the attic.\n\n" * 200 + "</private>"
QUERY = "router hall"


def assert_masked(output):
    text = json.dumps(output, ensure_ascii=False).lower()
    assert [secret for secret in ("attic", "qv7", "mole42") if secret in text] == []


@pytest.fixture
def planted(space):
    """Secrets in each kind of record, in titles, and in a quote that lies wholly between the tags."""
    note, long_note = make.source(space, NOTE, f"Router ADMIN_PASS={PASSWORD}"), make.source(space, LONG_NOTE, "Manual")
    session = sessions.create_session(space)
    said = make.said(space, f"<private>the attic</private> The router hall is cold.\n{SECRETS}", session=session)
    answer = make.said(space, f"Move the router from the hall.\n{SECRETS}", session=session, role="assistant")
    inner = Quote(long_note.record.current, 3_000, 3_100)
    quotes = [make.quote(note), make.quote(note, "Its light is green."), make.quote(note, PASSWORD), inner]
    wording = Wording("Router <private>attic</private>", f"The router is in the hall.\n{SECRETS}", "rule")
    rule = memories.accept(memories.propose(space, wording, quotes, Memory.Author.OWNER))
    standing.make_standing(rule, "")
    other = make.memory(space, f"The router in the hall is old.\n{SECRETS}", "Old router", "experience")
    relations.draw(rule, other, "depends_on")
    disputed = make.said(space, f"The hall router is new.\n{SECRETS}")
    change = make.change(disputed, f"The hall router is used.\n{SECRETS}", "conflict", evidence=note)
    summary = make.summary(said, f"The router hall is cold.\n{SECRETS}")
    return locals()


def ids(planted, *names):
    return [make.id_of(planted[name]) for name in names]


def reading_calls(planted):
    session, rule = make.id_of(planted["session"]), planted["rule"]
    recalls = [
        "recall",
        "context_get",
        "source_search",
        "conversation_recall",
        "summary_recall",
        "memory_change_recall",
    ]
    yield from ((tool, {"query": query}) for tool in recalls for query in (QUERY, "spare router", ""))
    for ref in ids(planted, "note", "long_note", "said", "answer", "rule", "change"):
        yield from (("read", {"ref": ref, "offset": offset}) for offset in (0, 40, 65, 3_000))
    for ref in ids(planted, "note", "long_note", "said"):
        yield from (("source_read", {"sourceId": ref, "offset": offset}) for offset in (0, 40, 65, 3_000))
    yield "knowledge_read", {"entryId": make.id_of(rule)}
    yield "session_list", {}
    yield "session_read", {"sessionId": session}
    yield "session_read", {"sessionId": session, "messageId": make.id_of(planted["said"]), "offset": 12}
    yield "summary_list", {"sessionId": session}
    yield "summary_read", {"sessionId": session, "summaryId": make.id_of(planted["summary"])}
    yield "memory_change_list", {}
    yield "memory_change_read", {"changeId": make.id_of(planted["change"])}
    yield "memory_recall", {"task": QUERY}
    yield "memory_graph_explore", {"centerId": rule.number}
    yield "space_list", {}


@pytest.mark.django_db(transaction=True)
def test_no_tool_and_no_model_call_gives_a_secret(space, planted, model):
    outputs = {}

    def call(tool, **arguments):
        outputs.setdefault(tool, []).append(result := make.call(space, tool, **arguments))
        return result

    for tool, arguments in reading_calls(planted):
        call(tool, **arguments)
    session, note = ids(planted, "session", "note")
    claim = {"title": "Router", "body": "The router is in the hall now.", "kind": "concept"}
    call("remember", **claim, quote="The router is in the hall.", ref=note)
    call("memory_propose", **claim, evidence=[{"sourceId": note, "quote": "Its light is green."}])
    call("memory_submit", facts=[{"type": "rule", "text": "The router is in the hall"}])
    call("memory_feedback", knowledgeId=planted["rule"].number, feedbackType="helpful")
    target = {"kind": "knowledge", "id": make.id_of(planted["rule"]), "revision": 1}
    source = {"kind": "source", "id": note, "quote": "Its light is green."}
    call("memory_change_propose", kind="conflict", title="Hall", body="Not there.", target=target, source=source)
    call("wiki_ingest", title="", body=f"<private>attic</private> {NOTE}")
    call("session_create")
    call("session_open", binding="b")
    call("session_append", sessionId=session, role="user", body="Go on", clientId="1")
    for asking in (session, make.id_of(sessions.create_session(space))):
        model.says("It is in the hall.")
        reply = call("chat_reply", sessionId=asking, body="Where is the spare router, in the hall?", clientId="2")
        call("chat_evidence", sessionId=asking, messageId=reply["id"])
    model.acts_as("llama.cpp", context=10**6)
    call("job_status", jobId=call("wiki_compile", sourceId=note)["id"])
    call("summary_job", sessionId=session, jobId=call("summary_build", sessionId=session)["id"])
    conflicts.start(planted["rule"])
    for job in space.jobs.filter(status="queued"):
        assert make.finished(job).status == "done"
    while (part := call("compile_next"))["partId"]:
        call("compile_submit", partId=part["partId"], memories=[claim | {"quotes": ["kept in the cellar"]}])

    assert outputs.keys() == TOOLS.keys()
    assert (len(model.requests), "Its light is green." in json.dumps(model.requests)) == (5, True)
    for output in (*outputs.values(), model.requests):
        assert_masked(output)


def test_a_summary_and_a_compilation_of_a_conversation_are_masked(space, model):
    said = make.said(space, NOTE)
    model.offers({"role": "user", "body": "Router.", "evidence": [{"message": 1, "quote": "removed]\nIts light"}]})
    make.finished(summariser.start(said.session))
    model.offers()
    make.finished(compilation.start(make.source(space, LONG_NOTE)))
    assert_masked(model.requests)


def test_no_hook_gives_a_secret(space, planted):
    for subject in ("tide tables", "ferry times", "bread recipes", "garden plans", "piano lessons"):
        make.said(space, f"Notes on {subject}")
    space.threads.update(repository="shop")
    make.said(space, NOTE, session=planted["session"])
    added = [
        make.hook(space, "SessionStart", session="starting"),
        make.hook(space, "UserPromptSubmit", "Is my router in the hall old or used?"),
    ]
    assert all("router" in context for context in added)
    assert_masked(added)


def test_a_guess_at_a_secret_finds_nothing(space, planted):
    for query in ("attic", PASSWORD):
        assert make.found(space, query) == make.passages(space, query) == make.quotes(space, query) == []


def test_a_refused_quote_is_not_answered_with_a_secret(space, planted):
    evidence = [{"sourceId": make.id_of(planted["long_note"]), "quote": "The router's spare is in the cellar."}]
    with pytest.raises(AppError) as refusal:
        make.call(space, "memory_propose", title="Spare", body="Spare.", kind="concept", evidence=evidence)
    assert_masked(str(refusal.value))


def test_the_owner_sees_and_finds_their_note_whole(space, owner):
    note = make.source(space, NOTE)
    page = owner.get(make.url("source", space, note)).text
    assert PASSWORD in page and "kept in the attic" in page
    assert make.id_of(note) in owner.get(make.url("search", space), {"q": "attic"}).text


def test_a_quote_of_masked_text_is_found(space):
    note = make.source(space, NOTE)
    quote = make.call(space, "source_read", sourceId=make.id_of(note))["body"]
    claim = {"title": "Router", "body": "It is in the hall.", "kind": "concept"}
    assert make.call(space, "remember", **claim, quote=quote, ref=make.id_of(note))["evidence"] == "source"
    part = make.call(space, "compile_next")
    claims = [claim | {"title": "Light", "body": "It is green.", "quotes": [part["text"]]}]
    make.call(space, "compile_submit", partId=part["partId"], memories=claims)
    assert [each.quote for each in note.record.current.cited_by.all()] == [NOTE, NOTE]


def test_windows_of_masked_text_join_up(space):
    note = make.source(space, "".join(f"Line {number}: DB_PASS=k7\n<private>x</private>\n" for number in range(1_500)))
    offset, text = 0, ""
    while offset is not None:
        window = make.call(space, "source_read", sourceId=make.id_of(note), offset=offset)
        assert len(json.dumps(window)) < 60_000
        offset, text = window["nextOffset"], text + window["body"]
    assert [number for number in range(1_500) if text.count(f"Line {number}:") != 1] == []


def test_what_an_agent_marks_private_is_not_stored(space):
    session, private = make.id_of(sessions.create_session(space)), "<private why='mine'>zqx</private>"
    make.call(space, "session_append", sessionId=session, role="user", body=f"Use tabs. {private}", clientId="1")
    claim = {"title": f"Tabs {private}", "body": f"Use tabs. {private}", "kind": "rule"}
    assert make.call(space, "remember", **claim, quote=f"Use tabs. {private}")["evidence"] == "said"
    make.call(space, "memory_submit", facts=[{"type": "rule", "text": f"Mind the gate {private}"}])
    make.call(space, "recall", query=f"tabs {private}")
    with pytest.raises(AppError, match="wholly marked"):
        make.call(space, "remember", **claim, quote=private)
    assert (make.transcripts(space), tables_holding("zqx")) == ([["Use tabs."]], [])


def test_the_relayed_answer_to_a_wholly_private_prompt_is_not_stored(space):
    session = make.id_of(sessions.create_session(space))
    turns = [("user", "<private>zqx?</private>"), ("assistant", "zqx."), ("user", "Next"), ("assistant", "Done")]
    for number, (role, body) in [*enumerate(turns), *enumerate(turns)]:
        make.call(space, "session_append", sessionId=session, role=role, body=body, clientId=str(number))
    assert make.transcripts(space) == [["[private text removed]"] * 2 + ["Next", "Done"]]
    assert (tables_holding("zqx"), make.found(space, "private text")) == ([], [])


@pytest.mark.parametrize("password", ["Otter-Fig-9912", "purple monkey dishwasher"])
def test_a_password_that_an_agent_repeats_with_no_label_is_masked(space, password):
    prompt, answer = f'The NAS password is "{password}"', f"Mounted it with {password}."
    make.hook(space, "UserPromptSubmit", prompt)
    make.hook(space, "Stop", answer)
    session = make.call(space, "session_create")["id"]
    for role, body in (("user", prompt), ("assistant", answer)):
        make.call(space, "session_append", sessionId=session, role=role, body=body, clientId=role)
    make.call(space, "remember", title=answer, body=answer, kind="concept", quote=prompt)
    masked = "Mounted it with [credential removed]."
    assert [each[1] for each in make.transcripts(space)] == [masked, masked]
    assert (space.memories.latest("pk").title, space.memories.latest("pk").body) == (masked, masked)


def test_a_relayed_answer_does_not_repeat_private_words(space):
    session = make.id_of(sessions.create_session(space))
    turns = ["An offer came. <private>It is 91000</private>", "Good. 91000 is fair.", "And?", "Take the 91000."]
    for number, body in enumerate(turns):
        role = ["user", "assistant"][number % 2]
        make.call(space, "session_append", sessionId=session, role=role, body=body, clientId=str(number))
    assert make.transcripts(space)[0][1::2] == ["Good. [private text removed]", "[private text removed]"]


@pytest.mark.parametrize(("private", "repeated"), [("61300", "€61,300"), ("13812345678", "138 1234 5678")])
def test_an_answer_does_not_repeat_a_private_number_in_groups(space, private, repeated):
    session = make.id_of(sessions.create_session(space))
    for role, body in {
        "user": f"Mine is <private>{private}</private>",
        "assistant": f"Noted. It is {repeated} then.",
    }.items():
        make.call(space, "session_append", sessionId=session, role=role, body=body, clientId=role)
    assert make.call(space, "session_read", sessionId=session)["messages"][1]["body"] == "Noted. [private text removed]"


def test_an_exported_answer_keeps_private_words_for_its_owner_alone(space):
    turns = ["I feel unwell. <private>It is zqx</private>", "See a doctor. With zqx, rest.", "<private>抑郁</private>"]
    chat = gpt_chat(*turns, "一定很辛苦。")
    for key in ("1", "3"):
        chat["mapping"][key]["message"]["author"]["role"] = "assistant"
    import_files(space, {"conversations.json": [chat]})
    assert "With zqx, rest." in make.transcripts(space)[0][1]
    read = make.call(space, "session_read", sessionId=make.id_of(space.sessions.get()))["messages"]
    assert [each["body"] for each in read[1::2]] == ["See a doctor. [private text removed]", "[private text removed]"]


@pytest.mark.parametrize(
    ("body", "stored"),
    [
        ("Bertil is bankrupt.", "<private copy>Bertil is bankrupt.</private>"),
        ("Ask before camping.", "Ask before camping."),
    ],
)
def test_words_that_are_selected_from_private_text_stay_private(space, body, stored):
    note = make.source(space, "Field notes.\n\n<private>The landowner Bertil is bankrupt.</private>")
    quote = make.quote(note, "Bertil is bankrupt.")
    memory, _was = memories.write(space, Wording(body, body, "concept"), quote, confirm=True)
    assert (memory.title, memory.body) == (stored, stored)


def test_a_password_that_is_selected_without_its_label_stays_masked(space):
    quote = make.quote(make.source(space, NOTE), PASSWORD)
    memories.write(space, Wording("Router", f"Type {PASSWORD} at the router", "concept"), quote, confirm=True)
    assert_masked(make.call(space, "recall", query="router"))


@pytest.mark.parametrize("quoted", ["kept in the attic", PASSWORD, "attic</private>\nIts light"])
def test_a_quote_that_outlives_its_message_stays_masked(space, quoted):
    message = make.said(space, NOTE)
    memory, _was = memories.write(
        space, Wording("Router", "On the router", "concept"), make.quote(message, quoted), confirm=True
    )
    sessions.delete_session(message.session, keep_quotes=True)
    assert_masked(make.call(space, "source_read", sourceId=make.id_of(space.sources.get())))
    assert_masked(make.call(space, "read", ref=make.id_of(memory)))
    assert memory.record.citations.get().quote == quoted


@pytest.mark.parametrize(("typed", "is_given"), [("Bertil is solvent.", False), ("Camping is free now.", True)])
def test_a_correction_that_repeats_private_words_is_private(owner, space, typed, is_given):
    memory = make.memory(space, "Ask before camping. <private>Bertil is bankrupt.</private>", "Camping")
    fields = {"kind": "correction", "body": typed, "revision": 1, "confirm": 1}
    owner.post(make.url("change_write", space, memory), fields)
    assert make.state(space.changes.get()) == "active"
    assert (typed in json.dumps(make.call(space, "recall", query="camping"))) == is_given


@pytest.mark.parametrize("was_imported", [False, True])
@pytest.mark.parametrize(
    "prompt", ["I need a lawyer. <private>My divorce from Zqx4471a is due.</private>", "The password is Zqx4471a."]
)
def test_an_exported_title_gives_away_no_secret_of_its_chat(space, prompt, was_imported):
    export = {"conversations.json": [gpt_chat(prompt, "And the lawyer?") | {"title": "About Zqx4471a"}]}
    if was_imported:  # by a release that kept the title as it came
        import_files(space, export)
        space.threads.update(title="About Zqx4471a")
    import_files(space, export)
    given = [make.call(space, "session_list"), make.call(space, "recall", query="lawyer"), make.call(space, "recall")]
    assert ("lawyer" in str(given), "Zqx4471a" in str(given)) == (True, False)


def test_a_chats_attachment_repeats_none_of_its_private_words(space):
    attached = [{"extracted_content": "The lease runs to May. Zqxina is expecting."}]
    message = {"uuid": "m", "sender": "human", "text": "Look. <private>Zqxina</private>", "attachments": attached}
    import_files(space, {"conversations.json": [{"uuid": "c", "chat_messages": [message]}]})
    found = str(make.call(space, "source_search", query="lease"))
    assert ("runs to May" in found, "Zqxina" in found) == (True, False)


def test_a_tag_inside_a_private_part_finds_nothing(space):
    import_files(space, {"a.md": b"The audit is done. #finance <private>It was #misconduct</private>"})
    found = [make.call(space, "source_search", query=f"audit tag:{tag}") for tag in ("finance", "misconduct")]
    assert [len(each["passages"]) for each in found] == [1, 0]
