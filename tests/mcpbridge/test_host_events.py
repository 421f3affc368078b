"""The ways in which the hosts' events differ from Claude Code's."""

import json

import pytest

from mcpbridge.hosts import HOSTS
from tests.support import make

RULE = "Deploy only from the heron branch."
AT = "2026-05-01T10:00:00.000Z"
SENT_BY = {
    "copilot": {"timestamp": AT, "variables": {"COPILOT_CLI": "1"}},
    "vscode": {"timestamp": AT, "transcript_path": "/log"},
}


@pytest.mark.parametrize("sender", ["copilot", "vscode"])
def test_a_prompt_that_reaches_several_hooks_is_stored_once_under_its_host(space, sender):
    for host in ("claude-code", "copilot", "vscode"):
        make.hook_output(space, "UserPromptSubmit", "Tidy the imports", host=host, **SENT_BY[sender])
    assert list(space.hook_events.values_list("host", flat=True)) == [HOSTS[sender].title]


def test_under_gemini_p_the_brief_is_not_the_users_and_nothing_is_suggested(space):
    make.rule(space, RULE)
    brief = make.hook(space, "SessionStart", host="gemini").replace("<", "&lt;").replace(">", "&gt;")
    make.hook(space, "BeforeAgent", f"<hook_context>{brief}</hook_context>\n\nno, we use uv here", host="gemini")
    assert (make.quotes(space, ""), space.memories.count()) == (["no, we use uv here"], 1)


def test_qwen_gets_the_brief_with_its_first_prompt_and_again_after_compaction(space):
    def is_briefed():
        return RULE in make.hook(space, "UserPromptSubmit", "Go on", host="qwen")

    make.rule(space, RULE)
    assert [is_briefed(), is_briefed()] == [True, False]
    assert make.hook_output(space, "SessionStart", host="qwen", source="compact") == {}
    assert [is_briefed(), is_briefed()] == [True, False]


def test_qwen_is_shown_a_notice_at_the_turns_end(space):
    assert "systemMessage" not in make.hook_output(space, "UserPromptSubmit", "no, we use uv here", host="qwen")
    assert "keep " in make.hook_output(space, "Stop", "Done.", host="qwen")["systemMessage"]


def test_vscode_is_briefed_and_holds_keep_back(space):
    make.rule(space, RULE)
    assert RULE in make.hook(space, "", host="vscode", hookEventName="SessionStart", session="", sessionId="s")
    notice = make.hook_output(space, "UserPromptSubmit", "no, we use uv here", host="vscode")["systemMessage"]
    code = space.offers.get().code
    held = make.hook_output(space, "UserPromptSubmit", f"keep {code}", host="vscode")
    assert (code in notice, held["continue"], "kept" in held["stopReason"]) == (True, False, True)


@pytest.mark.parametrize(("has_caught_up", "answers"), [(True, ["Done."]), (False, [])])
def test_copilots_answer_is_read_from_its_log_once_that_has_caught_up(space, tmp_path, has_caught_up, answers):
    events = [
        {"type": "assistant.message", "data": {"content": "Done."}},
        {"type": "assistant.message", "data": {"content": "A subagent's."}, "agentId": "a"},
        {"type": "hook.start", "timestamp": AT if has_caught_up else "2026-05-01T09:00:00.000Z"},
    ]
    (log := tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)) + '\n{"type": "unfini')
    make.hook_output(space, "UserPromptSubmit", "Tidy the imports", host="copilot", **SENT_BY["copilot"])
    make.hook_output(space, "Stop", host="copilot", transcript_path=str(log), **SENT_BY["copilot"])
    assert [each.current.body for each in space.records.filter(kind="answer")] == answers
