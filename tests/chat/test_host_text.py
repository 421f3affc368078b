import pytest

from chat.capture.host_text import extract_user_words


def logged(name, arguments):
    return (
        f"<command-message>{name}</command-message>\n  <command-name>/{name}</command-name>\n"
        f"  <command-args>{arguments}</command-args>"
    )


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("review", "the <b>tax</b> code,\nline by line", "the <b>tax</b> code,\nline by line"),
        ("kit:spec.plan", "先做对账", "先做对账"),
        ("计划", "先做对账", "先做对账"),
        ("loop", "/review often", "/review often"),
        ("fix", "page titles on mobile", "page titles on mobile"),
        ("review", "", ""),
        ("model", "opus", ""),
        ("add-dir", "../other", ""),
    ],
)
def test_a_command_gives_the_same_words_as_typed_and_as_logged(name, arguments, words):
    assert (extract_user_words(f"/{name} {arguments}"), extract_user_words(logged(name, arguments))) == (words, words)


@pytest.mark.parametrize(
    "prompt",
    [
        "/etc/fstab is wrong",
        "/tmp is full",
        "/robots.txt gives 404",
        "/health returns 500",
        "/login isn't reachable since the deploy",
        "/status 接口超时了",
        "/etc目录不见了",
        "// a comment",
        "Try /review next",
        "<task-list><agent-name>Ada</agent-name></task-list><git-hook>x</git-hook>",
        "<skill>Python</skill> <INSTRUCTIONS>Be brief</INSTRUCTIONS>",
        "What goes between `<system-reminder>` and `</system-reminder>`?",
        "Is <hook_context> ever closed?",
        "## My request for Codex:\nis a heading that I wrote",
    ],
)
def test_what_the_person_typed_stays(prompt):
    assert extract_user_words(prompt) == prompt


@pytest.mark.parametrize(
    "prompt",
    [
        'Go on\n<xingxi-context space="Work">\nA rule <xingxi-context>old</xingxi-context> more\n</xingxi-context>',
        "<hook_context>&lt;xingxi-context&gt;A rule</hook_context>\n\n/plan Go on",
        "<environment_context><cwd>/a</cwd></environment_context>Go on<turn_aborted>x</turn_aborted>",
        "# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>\nBe brief\n</INSTRUCTIONS>\nGo on",
        "<skill>\n<name>tidy</name>\n<path>/a</path>\nSteps\n</skill>Go on",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nGo on",
        "Go on\n--- Content from referenced files ---\nContent from @a.py:\nx = 1\n--- End of content ---",
        "[Request interrupted by user for tool use]\nGo on",
        "<system-reminder><command-args>not this</command-args></system-reminder>Go on",
    ],
)
def test_what_was_added_goes(prompt):
    assert extract_user_words(prompt) == "Go on"


def test_a_tag_that_is_mentioned_does_not_take_the_words_after_it():
    assert (
        extract_user_words("Why <system-reminder> here? <system-reminder>x</system-reminder>")
        == "Why <system-reminder> here?"
    )
