import pytest

from tests.xingxi.importing.exports import lines
from tests.xingxi.importing.helpers import import_files, input_file, read_log, said
from xingxi.importing import formats
from xingxi.importing.inputs.files import on_disk

HEADER = {"sessionId": "g1", "projectHash": "ab" * 32, "startTime": "2026-03-04T05:00:00Z"}


def message(key, kind, content, minute=0, **more):
    return {"id": key, "type": kind, "content": content, "timestamp": f"2026-03-04T05:{minute:02}:00Z", **more}


TALK = [message("1", "user", [{"text": "Count it"}], 1), message("2", "gemini", "Nine", 2)]
SAID = [("user", "Count it"), ("assistant", "Nine")]


def test_the_older_object_and_the_newer_lines_give_the_same_conversation():
    [older] = formats.parse(input_file("s.json", HEADER | {"messages": TALK, "summary": "Stock"}))
    assert older == read_log(HEADER, *TALK, {"$set": {"summary": "Stock"}})
    assert (said(older), older.identity, older.title, older.is_host_log) == (SAID, "Gemini CLI g1", "Stock", True)
    assert [turn.at.minute for turn in older.turns] == [1, 2]


def test_only_what_the_two_said_is_read():
    files = [{"text": "\n--- Content from referenced files ---"}, {"text": "x = 1"}]
    log = read_log(
        HEADER,
        message("1", "user", [{"text": "Read @a.py"}, *files, {"text": "<hook_context>A rule</hook_context>"}]),
        message("2", "info", "Update available"),
        message("3", "user", [{"functionResponse": {"name": "ls"}}]),
        message("4", "gemini", [{"text": "Hmm", "thought": True}, {"text": "It sets "}, {"text": "x"}]),
        message("5", "user", "You are a planner. Plan: the move", displayContent=[{"text": "/plan the move"}]),
        message("6", "user", "/chat save today"),
    )
    assert said(log) == [("user", "Read @a.py"), ("assistant", "It sets x"), ("user", "the move")]


def test_a_rewritten_message_keeps_its_place_and_a_rewind_takes_back_the_rest():
    later = [message("3", "user", "Wrong"), message("4", "gemini", "Oh"), message("2", "gemini", "Nine boxes", 9)]
    log = read_log(HEADER, *TALK, *later, {"$rewindTo": "3"}, {"$rewindTo": "unknown"}, message("5", "user", "Right"))
    assert [(turn.id, turn.text, turn.at.minute) for turn in log.turns] == [
        ("1", "Count it", 1),
        ("2", "Nine boxes", 2),
        ("5", "Right", 0),
    ]


@pytest.mark.parametrize("is_patched", [False, True])
def test_compression_neither_loses_turns_nor_repeats_them(is_patched):
    tail = [message("3", "user", "And now?"), message("4", "gemini", "Eight")]
    context = [
        message("5", "user", "<state_snapshot>Counting</state_snapshot>"),
        message("6", "gemini", "Got it. Thanks for the additional context!"),
        *(entry | {"id": f"copy of {entry['id']}"} for entry in tail),
    ]
    change = [*context, {"$patch": {"removeIds": list("1234")}}] if is_patched else [{"$set": {"messages": context}}]
    log = [HEADER, *TALK, *tail, *change, message("7", "user", "And now?")]
    assert [turn.id for turn in read_log(*log).turns] == list("12347")
    assert said(read_log(*log, {"$rewindTo": "copy of 3"})) == SAID


def test_the_project_is_learned_from_the_best_place_that_has_it(tmp_path):
    context = message("0", "user", "<session_context>\n- **Workspace Directories:**\n  - /srv/a\n</session_context>")
    assert read_log(HEADER, context, name="tmp/shop/chats/s.jsonl").repository == "/srv/a"
    assert read_log(HEADER, name="tmp/shop/chats/s.jsonl").repository == "shop"
    assert read_log(HEADER, name=f"tmp/{'ab' * 32}/chats/s.jsonl").repository == ""
    assert read_log(HEADER, name="Downloads/misc/s.jsonl").repository == ""
    (path := tmp_path / "shop/chats/s.jsonl").parent.mkdir(parents=True)
    path.write_bytes(lines(HEADER, *TALK))
    (tmp_path / "shop/.project_root").write_text("/srv/shop\n")
    [on_this_disk], [uploaded] = formats.parse(on_disk(path)), formats.parse(on_disk(path, str(path)))
    assert (on_this_disk.repository, uploaded.repository) == ("/srv/shop", "shop")


def test_what_is_not_the_persons_conversation_is_reported_once(space):
    files = {
        "sub.jsonl": lines(HEADER | {"kind": "subagent"}, *TALK),
        "logs.json": [{"sessionId": "g1", "messageId": number, "message": "Hi"} for number in range(3)],
        "s.json": HEADER | {"messages": [TALK[0], None, TALK[1]]},
    }
    report = import_files(space, files)
    assert (report.messages, [skip["path"] for skip in report.skipped]) == (
        2,
        ["sub.jsonl", "logs.json", "s.json (#2)"],
    )
