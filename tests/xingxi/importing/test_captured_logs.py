"""A host's log is imported after its hooks, its forks, a pause or a deletion."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chat import deletion, sessions
from chat.capture import withheld
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.exports import code_line, lines
from tests.xingxi.importing.helpers import import_files

START = timezone.now().replace(microsecond=0)


def log(*turns, session="s", **more):
    """Each turn is "role text", and has the id and the minute of its position."""
    rows = []
    for number, turn in enumerate(turns):
        role, text = turn.split(" ", 1)
        at = (START + timedelta(minutes=number)).isoformat()
        rows.append(
            code_line(f"t{number}", f"t{number - 1}", role, text, sessionId=session, timestamp=at, cwd="/a/shop")
        )
    return {f"{session}.jsonl": lines(*rows, *[more] * bool(more))}


def heard(space, minute, event, text, session="s"):
    with time_machine.travel(START + timedelta(minutes=minute, seconds=1)):
        make.hook(space, event, text, session=session)


def test_a_log_adds_only_what_its_hooks_missed(space):
    heard(space, 0, "UserPromptSubmit", "Go on")
    heard(space, 2, "Stop", "Fixed.")
    heard(space, 3, "UserPromptSubmit", "Go on")
    turns = ["user Go on", "assistant Looking.", "assistant Fixed.", "user Go on", "assistant Interrupted"]
    for added in (1, 0):
        assert import_files(space, log(*turns)).messages == added
        assert make.transcripts(space) == [["Go on", "Looking.\n\nFixed.", "Go on", "Interrupted"]]
    heard(space, 5, "UserPromptSubmit", "Go on")
    assert import_files(space, log(*turns, "user Go on")).messages == 0
    assert make.found(space, "looking") == [("answer", "Looking.\n\nFixed.")]


def test_a_hook_continues_an_imported_conversation_and_a_masked_prompt_still_matches(space):
    import_files(space, log("user Hello", "assistant Hi."))
    heard(space, 1, "Stop", "Hi.")
    heard(space, 2, "UserPromptSubmit", "Use password=Heron4Lock22")
    import_files(space, log("user Hello", "assistant Hi.", "user Use password=Heron4Lock22"), mask_credentials=False)
    assert make.transcripts(space) == [["Hello", "Hi.", "Use password=[credential removed]"]]
    assert space.threads.get().repository == "shop"


def test_a_fork_stores_only_its_own_turns(space):
    shared = ["user The gecko escaped", "assistant Look behind the fridge."]
    import_files(space, log(*shared) | log(*shared, "user Found it", session="fork") | log(*shared, session="idle"))
    assert make.transcripts(space) == [["The gecko escaped", "Look behind the fridge."], ["Found it"]]


def test_a_fork_does_not_bring_back_a_deleted_conversation_unless_asked(space):
    shared = ["user The gecko escaped", "assistant Poor gecko."]
    import_files(space, log(*shared))
    sessions.delete_session(space.sessions.get())
    import_files(space, log(*shared, "user Lunch?", session="fork", aiTitle="Lost gecko"))
    assert (make.transcripts(space), tables_holding("gecko")) == ([["Lunch?"]], [])
    import_files(space, log(*shared), restore_deleted=True)
    assert make.transcripts(space)[1] == ["The gecko escaped", "Poor gecko."]


def test_nor_one_that_only_a_hook_had_stored(space):
    heard(space, 0, "UserPromptSubmit", "The gecko escaped")
    sessions.delete_session(space.sessions.get())
    shared = ["user The gecko escaped", "assistant Poor gecko."]
    import_files(space, log(*shared, "user Lunch?", session="fork"))
    import_files(space, log(*shared))
    assert (make.transcripts(space), tables_holding("gecko")) == ([["Lunch?"]], [])


def test_private_text_and_paused_turns_stay_out_and_are_reported(space):
    for minute, is_paused in ((1.5, True), (2.5, False)):
        with time_machine.travel(START + timedelta(minutes=minute)):
            withheld.set_paused(space, is_paused)
    turns = ["user Hi <private>gecko</private>", "assistant Hello.", "user gecko", "assistant A gecko?"]
    report = import_files(space, log(*turns, "user <private>a gecko", "assistant Gecko!", "user Bye", aiTitle="Gecko"))
    assert (make.transcripts(space), tables_holding("gecko")) == ([["Hi", "Hello.", "Bye"]], [])
    assert "paused" in str(report.skipped)


@pytest.mark.parametrize("is_captured", [True, False])
def test_a_log_does_not_bring_back_a_deleted_message(space, is_captured):
    turns = ["user Hello", "assistant Hi.", "user A gecko", "assistant Seeking the gecko.", "assistant Poor gecko."]
    if is_captured:
        for minute, event in [(0, "UserPromptSubmit"), (1, "Stop"), (2, "UserPromptSubmit"), (4, "Stop")]:
            heard(space, minute, event, turns[minute].split(" ", 1)[1])
    else:
        import_files(space, log(*turns))
    session = space.sessions.get()
    deletion.delete_messages(session, list(sessions.list_messages(session))[2:])
    for _again in range(2):
        import_files(space, log(*turns, "user Lunch?") | log(*turns, "user Tea?", session="fork"))
    own, fork = make.transcripts(space)
    assert ([each for each in own if each != deletion.PLACEHOLDER], fork) == (["Hello", "Hi.", "Lunch?"], ["Tea?"])
    assert tables_holding("gecko") == []


@pytest.mark.parametrize(
    ("prompt", "answer", "stored"),
    [
        ("Book it <private>at the gecko clinic</private>", "Booked. The Gecko clinic opens at 9.", "Booked. {}"),
        ("帮我预约<private>壁虎诊所</private>", "已预约。壁虎诊所九点开门。", "已预约。{}"),
    ],
)
@pytest.mark.parametrize("is_captured", [True, False])
def test_an_answer_does_not_repeat_the_private_part_of_its_prompt(space, is_captured, prompt, answer, stored):
    if is_captured:
        heard(space, 0, "UserPromptSubmit", prompt)
        heard(space, 1, "Stop", answer)
    import_files(space, log(f"user {prompt}", f"assistant {answer}"))
    assert make.transcripts(space)[0][1:] == [stored.format("[private text removed]")]


@pytest.mark.parametrize(("is_captured", "is_imported"), [(True, False), (False, True), (True, True)])
@pytest.mark.parametrize("opening", ["Book it ", ""])
def test_no_later_answer_repeats_private_words_until_the_user_has(space, is_captured, is_imported, opening):
    turns = [f"{opening}<private>at the good gecko clinic</private>", "Looking."]
    turns += ["Go on", "The gecko clinic opens at 9. Good news.", "Which clinic?", "The clinic in Leeds."]
    for number, text in enumerate(turns if is_captured else ()):
        heard(space, number, ["UserPromptSubmit", "Stop"][number % 2], text)
    if is_imported:
        import_files(space, log(*map(" ".join, zip(["user", "assistant"] * 3, turns, strict=True))))
    assert make.transcripts(space)[0][-4:] == ["Go on", "[private text removed] Good news.", *turns[-2:]]
    assert tables_holding("gecko") == []


@pytest.mark.parametrize(
    ("private", "answer"),
    [
        ("I see the doctor on Monday.", "It ships on Monday."),
        ("我周三要去医院。", "版本周三发布。"),
    ],
)
def test_an_answer_stays_though_it_names_the_day_of_something_private(space, private, answer):
    heard(space, 0, "UserPromptSubmit", f"<private>{private}</private> When is the release?")
    heard(space, 1, "Stop", answer)
    assert make.transcripts(space)[0][1] == answer


@pytest.mark.parametrize("is_captured", [True, False])
def test_the_first_of_many_passwords_is_masked_where_an_answer_repeats_it(space, is_captured):
    prompt = "\n".join(f"SITE{number}_PASSWORD=Xk29@q{number}z" for number in range(60))
    if is_captured:
        heard(space, 0, "UserPromptSubmit", prompt)
        heard(space, 1, "Stop", "Xk29@q0z is refused.")
    else:
        import_files(space, log(f"user {prompt}", "assistant Xk29@q0z is refused."))
    assert make.transcripts(space)[0][1] == "[credential removed] is refused."


def test_a_password_is_masked_where_another_session_repeats_it(space):
    heard(space, 0, "UserPromptSubmit", "the staging password is Zq8vLm42xx")
    heard(space, 1, "UserPromptSubmit", "try Zq8vLm42xx again", session="next")
    assert make.transcripts(space)[1] == ["try [credential removed] again"]


@pytest.mark.parametrize(("is_captured", "is_imported"), [(True, False), (False, True), (True, True)])
def test_a_password_is_masked_where_later_turns_repeat_it(space, is_captured, is_imported):
    turns = ["测试库的密码是 Nn4@durian26，DB_PASS=postgres", "好", "再连一次", "已用Nn4@durian26连上 postgres。"]
    for number, text in enumerate(turns if is_captured else ()):
        heard(space, number, ["UserPromptSubmit", "Stop"][number % 2], text)
    if is_imported:
        import_files(
            space, log(*(f"{role} {text}" for role, text in zip(["user", "assistant"] * 2, turns, strict=True)))
        )
    assert make.transcripts(space)[0][1:] == ["好", "再连一次", "已用[credential removed]连上 postgres。"]
