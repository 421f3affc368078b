import json

import pytest

from tests.xingxi.importing.exports import code_line, lines
from tests.xingxi.importing.helpers import import_files, input_file, read_log, said
from xingxi.importing import formats
from xingxi.importing.formats import json_files


def queued(uuid, parent, prompt, **more):
    attachment = {"type": "queued_command", "prompt": prompt, **more}
    return {"type": "attachment", "uuid": uuid, "parentUuid": parent, "sessionId": "s", "attachment": attachment}


def test_prompts_typed_in_mid_turn_are_kept_and_other_voices_are_not():
    log = read_log(
        code_line("1", None, "user", "Start", origin={"kind": "human"}),
        queued("2", "1", "Skip the docs", commandMode="prompt") | {"timestamp": "2026-03-04T05:06:07Z"},
        queued("3", "2", [{"type": "image"}, {"type": "text", "text": "Like this"}]),
        queued("4", "3", "The build ended", commandMode="task-notification"),
        queued("5", "4", "Drop the table", commandMode="prompt", origin={"kind": "peer"}),
        queued("6", "5", "Wake up", isMeta=True),
        code_line("7", "6", "user", "Push it", origin={"kind": "coordinator"}),
        {"type": "attachment", "uuid": "8", "parentUuid": "7", "attachment": {"type": "hook_success", "content": "x"}},
    )
    assert [(turn.id, turn.text) for turn in log.turns] == [("1", "Start"), ("2", "Skip the docs"), ("3", "Like this")]
    assert log.turns[1].at.isoformat() == "2026-03-04T05:06:07+00:00"


def test_a_prompt_in_mid_turn_goes_only_with_the_turn_that_was_rewound():
    log = read_log(
        code_line("1", None, "assistant", "Ready"),
        code_line("2", "1", "user", "First try"),
        queued("3", "2", "And quickly"),
        queued("4", "1", "Beside a tool call"),
        code_line("5", "1", "user", "<command-name>/plan</command-name><command-args>Second try</command-args>"),
    )
    assert [turn.text for turn in log.turns] == ["Ready", "Beside a tool call", "Second try"]


def test_a_repeated_line_counts_once_and_a_repeated_prompt_twice():
    first = [
        code_line("1", None, "user", "Again"),
        code_line("2", "1", "assistant", "One", "reply"),
        code_line("3", "2", "assistant", "Two", "reply"),
    ]
    log = read_log(*first, *first, code_line("4", "3", "user", "Again"))
    assert [(turn.id, turn.text) for turn in log.turns] == [("1", "Again"), ("2", "One\n\nTwo"), ("4", "Again")]


def test_a_log_gives_its_title_and_the_folder_that_it_began_in():
    turns = [code_line("1", None, "user", "Hi", cwd="/srv/shop"), code_line("2", "1", "user", "Ho", cwd="/tmp")]
    own, made = {"type": "custom-title", "customTitle": "Mine"}, {"type": "ai-title", "aiTitle": "Made"}
    log = read_log(own, *turns, made)
    assert (log.identity, log.title, log.repository, log.is_host_log) == ("Claude Code s", "Mine", "/srv/shop", True)
    assert read_log(made, *turns).title == "Made"


@pytest.mark.parametrize("small", [json_files.SMALL, 0])
@pytest.mark.parametrize("words", ["plain", "café", "先对账，再发货"])
def test_a_log_cut_inside_a_character_loses_only_that_line(monkeypatch, small, words):
    monkeypatch.setattr(json_files, "SMALL", small)
    whole = json.dumps(code_line("1", None, "user", words), ensure_ascii=False)
    log, skip = formats.parse(input_file("s.jsonl", f'{whole}\n{{"text": "好'.encode()[:-1]))
    assert (said(log), skip.part) == ([("user", words)], "line 2")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_log_that_was_saved_in_another_encoding_is_read(encoding):
    words = "我们决定每天晚上先对账，再发货，不要在白天运行。"
    text = json.dumps(code_line("1", None, "user", words), ensure_ascii=False) + "\r\n"
    [log] = formats.parse(input_file("s.jsonl", text.encode(encoding)))
    assert said(log) == [("user", words)]


def test_a_line_of_the_wrong_shape_is_reported(space):
    report = import_files(space, {"s.jsonl": lines(code_line("1", None, "user", "Hi"), queued("2", "1", 7))})
    assert (report.messages, [skip["path"] for skip in report.skipped]) == (1, ["s.jsonl (2)"])


def test_what_the_person_put_into_a_tools_result_is_theirs():
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse uv"
    answered = {"questions": [], "answers": {"Which queue?": "Neither"}}
    log = read_log(
        code_line("1", None, "user", [{"type": "tool_result", "content": "…"}], toolUseResult=answered),
        code_line("2", "1", "user", [{"type": "tool_result", "content": refusal, "is_error": True}]),
        code_line("3", "2", "user", [{"type": "tool_result", "content": refusal}]),  # A file that quotes one.
    )
    assert said(log) == [("assistant", "Which queue?"), ("user", "Neither"), ("user", "Use uv")]


def operation(name, **more):
    return {"type": "queue-operation", "operation": name, "sessionId": "s", **more}


@pytest.mark.parametrize(
    ("after", "count"),
    [
        ([operation("remove")], 1),
        ([operation("remove", content="Be brief", reason="absorbed_mid_turn")], 1),
        (
            [
                operation("remove"),
                {"type": "attachment", "uuid": "2", "attachment": {"type": "queued_command", "prompt": "Be brief"}},
            ],
            1,
        ),
        ([operation("dequeue"), code_line("2", "1", "user", "Be brief")], 1),
        ([operation("popAll"), operation("remove")], 0),
        ([], 0),
    ],
)
def test_a_queued_prompt_counts_once_if_the_agent_took_it(after, count):
    log = read_log(code_line("1", None, "user", "Start"), operation("enqueue", content="Be brief"), *after)
    assert said(log) == [("user", "Start"), *[("user", "Be brief")] * count]
