"""An export or a log is imported again, after an earlier parser stored it wrongly."""

from datetime import UTC, datetime

import pytest

from chat import sessions, transcripts
from chat.capture import imports, mending
from chat.turns import Conversation, Turn
from spaces.models import Passage
from spaces.quotes import Quote, cite
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.exports import code_line, gpt_chat, gpt_node, lines
from tests.xingxi.importing.helpers import import_files

AT = datetime(2025, 3, 4, tzinfo=UTC)
SECRET, MASKED = "Use DB_PASS=Walrus7Kettle now", "Use DB_PASS=[credential removed] now"


def stored_before(space, identity, *turns, title="Talk"):
    """Store turns, each as "id role text", just as they are given."""
    conversations = [Conversation(identity, title, [Turn(*turn.split(" ", 2), AT) for turn in turns])]
    planned = imports.plan(space, conversations, restore_deleted=False)
    list(imports.save(space, conversations, planned, 10_000, restore_deleted=False))
    return list(sessions.list_messages(space.sessions.latest("pk")))


def log(*turns, session="s", **more):
    rows, parent = [], None
    for turn in turns:
        uuid, role, text = turn.split(" ", 2)
        rows.append(
            code_line(uuid, parent, role, text, sessionId=session, timestamp=AT.isoformat(), **more.get(uuid, {}))
        )
        parent = uuid
    return {f"{session}.jsonl": lines(*rows)}


def ids(space):
    return [message.record.uuid for message in sessions.list_messages(space.sessions.get())]


def test_a_secret_is_erased_from_its_turn_and_title_which_keep_their_ids(space):
    stored_before(space, "ChatGPT c1", f"0 user {SECRET}", "1 user Thanks", title=SECRET[:20] + "…")
    before, export = ids(space), {"c.json": gpt_chat(SECRET, "Thanks") | {"title": None}}
    preview = import_files(space, export, dry_run=True)
    assert make.transcripts(space) == [[SECRET, "Thanks"]]
    report = import_files(space, export)
    assert (report, report.mended, report.masked, report.messages) == (preview, 2, 1, 0)
    assert (make.transcripts(space), ids(space), str(space.sessions.get())) == ([[MASKED, "Thanks"]], before, MASKED)
    assert not tables_holding("Walrus7")
    assert not import_files(space, export).changes_anything


def test_a_missing_turn_takes_its_place_and_what_rests_on_later_ones_stays(space):
    *_earlier, last = stored_before(space, "Claude Code s", "a user Pears", "c assistant Done", "d user Ripe plums")
    make.summary(last, "Plums are ripe")
    change = make.change(last, "Green plums")
    before = ids(space)
    turns = log("a user Pears", "b user /plan Quinces", "c assistant Done", "d user Ripe plums", "e user Figs")
    assert import_files(space, turns).messages == 2
    assert make.transcripts(space) == [["Pears", "Quinces", "Done", "Ripe plums", "Figs"]]
    assert [ids(space)[place] for place in (0, 2, 3)] == before
    assert space.summaries.get().last_message.body == change.covers.first().record.current.body == "Ripe plums"
    assert "Ripe plums" not in make.quotes(space, "ripe plums")
    slots = Passage.objects.filter(record__kind="message").order_by("slot")
    assert [each.record.current.body for each in slots] == ["Pears", "Quinces", "Ripe plums", "Figs"]


def test_an_import_that_stopped_before_ordering_is_finished_by_the_next(space, monkeypatch):
    stored_before(space, "Claude Code s", "b user Two")
    with monkeypatch.context() as patch:
        patch.setattr(mending, "put_in_order", lambda *_arguments: None)
        import_files(space, log("a user One", "b user Two"))
    import_files(space, log("a user One", "b user Two"))
    assert make.transcripts(space) == [["One", "Two"]]


def test_what_is_no_turn_of_the_users_is_erased(space):
    turns = ["a user Sell the otter", "b user Hello", "c user <private>marmot</private>", "d assistant A marmot?"]
    stored_before(space, "Claude Code s", *turns, title="Sell the otter")
    report = import_files(space, log(*turns, a={"origin": {"kind": "peer"}}))
    assert (report.erased, make.transcripts(space), str(space.sessions.get())) == (3, [["Hello"]], "Hello")
    assert not tables_holding("otter")
    assert not tables_holding("marmot")


def test_also_when_nothing_else_is_left(space):
    stored_before(space, "Claude Code s", "a user Sell the otter", title="Sell the otter")
    import_files(space, log("a user Sell the otter", a={"origin": {"kind": "peer"}}))
    assert not tables_holding("otter")


def cited(message):
    memory = make.memory(message.session.space, "A memory")
    cite(memory.record, [Quote(message.record.current, 0, 3)])


@pytest.mark.parametrize(
    "rest_on",
    [
        cited,
        lambda message: make.summary(message, "A summary"),
        lambda message: make.change(message, "No longer"),
        lambda message: transcripts.save_as_source(message.session),
    ],
)
def test_a_turn_that_something_rests_on_stays_and_is_named(space, rest_on):
    [message] = stored_before(space, "ChatGPT c1", f"0 user {SECRET}")
    rest_on(message)
    report = import_files(space, {"c.json": gpt_chat(SECRET)})
    [skip] = report.skipped
    assert (report.mended, make.transcripts(space)[0]) == (0, [SECRET])
    assert str(message.record.uuid) in skip["path"]
    assert "cites or covers" in skip["reason"]


def test_a_turn_that_is_cited_after_the_plan_was_made_stays(space):
    [message] = stored_before(space, "ChatGPT c1", f"0 user {SECRET}")
    conversations = [Conversation("ChatGPT c1", "Talk", [Turn("0", "user", MASKED, AT)])]
    planned = imports.plan(space, conversations, restore_deleted=False)
    cited(message)
    list(imports.save(space, conversations, planned, 10_000, restore_deleted=False))
    assert make.transcripts(space) == [[SECRET]]


def test_kept_credentials_are_masked_by_a_later_run_and_never_put_back(space):
    export = {"c.json": gpt_chat(SECRET)}
    for mask, text in [(False, SECRET), (False, SECRET), (True, MASKED), (False, MASKED)]:
        import_files(space, export, mask_credentials=mask)
        assert make.transcripts(space) == [[text]]


def test_an_older_branch_stays_and_an_earlier_copy_shortens_nothing(space):
    stored_before(space, "ChatGPT c1", "0 user Hi", "old assistant Old", "1 assistant One. Two.")
    export = gpt_chat("Hi", "")
    export["mapping"]["1"] = gpt_node("0", "assistant", "One.")
    assert import_files(space, {"c.json": export}).unchanged == 1
    assert make.transcripts(space) == [["Hi", "Old", "One. Two."]]


@pytest.mark.parametrize("tail", ["\n\nOne.", "[citation:2]"])
def test_a_doubled_answer_or_a_mark_at_its_end_is_mended(space, tail):
    stored_before(space, "Claude Code s", f"a assistant One.{tail}")
    import_files(space, log("a assistant One."))
    assert make.transcripts(space) == [["One."]]


def test_a_turn_with_no_id_is_not_overwritten_by_another_in_its_position(space):
    for text in ("Tea", "Coffee"):
        import_files(space, {"c.json": {"uuid": "c", "chat_messages": [{"sender": "human", "text": text}]}})
    assert "Tea" in make.transcripts(space)[0]


def test_a_forks_copies_go_while_its_parent_has_them(space):
    stored_before(space, "Claude Code s", "a user One", title="One")
    stored_before(space, "Claude Code f", "a user One", "b user Two", title="One")
    fork = log("a user One", "b user Two", session="f")
    for erased in (1, 0):
        assert import_files(space, log("a user One") | fork).erased == erased
        assert sorted(make.transcripts(space)) == [["One"], ["Two"]]
    assert sorted(map(str, space.sessions.all())) == ["One", "Two"]


def test_a_turn_that_hooks_missed_goes_before_the_captured_one_that_follows_it(space):
    make.hook(space, "UserPromptSubmit", "Second")
    import_files(space, log("a user First", "b user Second"))
    assert (make.transcripts(space), space.hook_events.get().message.current.body) == ([["First", "Second"]], "Second")


def test_an_unchanged_conversation_costs_one_query(space, django_assert_max_num_queries):
    export = {"c.json": [gpt_chat(SECRET, "Thanks", key=f"c{number}") for number in range(30)]}
    import_files(space, export)
    with django_assert_max_num_queries(30 + 3):
        assert import_files(space, export).unchanged == 30


def test_a_conversation_that_gains_its_first_prompt_is_named_after_it(space):
    stored_before(space, "Claude Code s", "b assistant Done", title="")
    import_files(space, log("a user /plan Prune the vine", "b assistant Done"))
    assert str(space.sessions.get()) == "Prune the vine"


def test_hundreds_of_turns_make_way_for_a_missing_one_and_keep_their_keys(space):
    turns = [f"t{number} user Turn {number}" for number in range(320)]
    stored_before(space, "Claude Code s", *turns[1:])
    keys = set(space.records.values_list("pk", "uuid"))
    import_files(space, log(*turns))
    assert make.transcripts(space) == [[turn.split(" ", 2)[2] for turn in turns]]
    assert keys < set(space.records.values_list("pk", "uuid"))
