import pytest

from tests.xingxi.importing.exports import lines
from tests.xingxi.importing.helpers import import_files, read_log, said


def header(**more):
    return {"type": "session_meta", "payload": {"id": "c1", "cwd": "/srv/shop", **more}}


def event(kind, **payload):
    return {"type": "event_msg", "payload": {"type": kind, **payload}}


def item(role, text):
    kind, block = ("UserMessage", "text") if role == "user" else ("AgentMessage", "Text")
    return event("item_completed", item={"type": kind, "content": [{"type": block, "text": text}]})


def older(role, text):
    return event("user_message" if role == "user" else "agent_message", message=text)


def model_input(role, text):
    content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
    return {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}


def timed(*entries):
    return [entry | {"timestamp": f"2026-03-04T05:06:{second:02}Z"} for second, entry in enumerate(entries)]


TALK = [("user", "Go on"), ("assistant", "Done"), ("user", "Go on"), ("assistant", "Done")]
FORMS = [[item], [older], [model_input], [model_input, item, older], [older, item, model_input]]


@pytest.mark.parametrize("forms", FORMS)
def test_each_turn_is_read_once_and_keeps_its_id_as_the_log_grows(forms):
    injected = model_input("user", "<environment_context>x</environment_context>")
    entries = timed(header(), injected, *(form(*turn) for turn in TALK for form in forms))
    log = read_log(*entries)
    assert (said(log), log.identity, log.is_host_log) == (TALK, "Codex c1", True)
    ids = [turn.id for turn in log.turns]
    assert ids == [turn.id for turn in read_log(header(), *(item(*turn) for turn in TALK)).turns]
    for end in range(1, len(entries)):
        so_far = [turn.id for turn in read_log(*entries[:end]).turns]
        assert so_far == ids[: len(so_far)]


def test_a_log_resumed_in_the_newer_form_keeps_both_halves_with_their_times():
    log = read_log(*timed(header(), *(older(*turn) for turn in TALK[:2]), *(item(*turn) for turn in TALK[2:])))
    assert (said(log), [turn.at.second for turn in log.turns]) == (TALK, [1, 2, 3, 4])


def test_the_same_words_in_another_session_have_another_id():
    ids = {read_log(header(id=session), item("user", "Yes")).turns[0].id for session in ("c1", "c2")}
    assert len(ids) == 2


def test_what_only_the_model_was_told_is_left_out():
    injected = [header(), model_input("user", "Some new kind of notice"), model_input("developer", "Rules")]
    assert said(read_log(*injected)) == []
    assert said(read_log(*injected, *(form(*turn) for turn in TALK for form in (model_input, item)))) == TALK


def test_turns_that_were_taken_back_are_left_out():
    image = [older("user", ""), older("assistant", "A cat")]
    back = event("thread_rolled_back", num_turns=2)
    log = read_log(header(), *(older(*turn) for turn in TALK), *image, back, older("user", "Stop"))
    assert said(log) == [*TALK[:2], ("user", "Stop")]


def test_the_first_header_gives_the_remote_or_else_the_folder():
    remote, name = "git@example.org:ada/shop.git", event("thread_name_updated", thread_name="Stock")
    log = read_log(header(git={"repository_url": remote}), header(id="parent"), item("user", "Hi"), name)
    assert (log.identity, log.repository, log.title) == ("Codex c1", remote, "Stock")
    assert read_log(header(git={"branch": "main"})).repository == "/srv/shop"


def test_the_earliest_logs_have_no_envelope():
    first = {"id": "c0", "timestamp": "2025-06-01T00:00:00Z", "instructions": None}
    log = read_log(first, {"record_type": "state"}, *(model_input(*turn)["payload"] for turn in TALK))
    assert (log.identity, said(log), log.turns[0].at.year) == ("Codex c0", TALK, 2025)


@pytest.mark.parametrize("mark", [{"source": {"subagent": "review"}}, {"thread_source": "subagent"}])
def test_a_subagents_log_is_reported(space, mark):
    report = import_files(space, {"r.jsonl": lines(header(**mark), item("user", "Review this"))})
    assert (report.messages, "subagent" in report.skipped[0]["reason"]) == (0, True)


def test_a_bad_line_is_reported_and_importing_again_adds_the_rest(space):
    log = [header(), item(*TALK[0]), event("user_message", message=7), *(item(*turn) for turn in TALK[1:])]
    first = import_files(space, {"r.jsonl": lines(*log[:3])})
    assert (first.messages, len(first.skipped), import_files(space, {"r.jsonl": lines(*log)}).messages) == (1, 1, 3)


@pytest.mark.parametrize("names", [("parent", "fork"), ("fork", "parent"), ("fork",), ("old fork", "fork", "parent")])
def test_a_forks_inherited_turns_are_stored_once_with_their_own_day(space, names):
    parent, first, fork, second = (f"01a{number}f67a-3800-7000-8000-000000000001" for number in range(4))
    inherited = [header(id=parent), event("task_started", turn_id=first), item("user", "Keep logs")]
    own = [event("task_started", turn_id=second), item("user", "Drop logs")]
    logs = {
        "parent": timed(*inherited),
        "fork": timed(header(id=fork, forked_from_id=parent), *inherited, *own),
        "old fork": timed(header(id=fork), *inherited, *own),  # As it was stored when forks were not told.
    }
    for name in names:
        import_files(space, {"log.jsonl": lines(*logs[name])})
    stored = dict(rows := space.records.filter(kind="message").values_list("current__body", "at"))
    assert (len(rows), sorted(stored)) == (2, ["Drop logs", "Keep logs"])
    assert names[0] != "fork" or stored["Keep logs"].timestamp() * 1000 == pytest.approx(0x01A1F67A3800)
