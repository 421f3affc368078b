"""Tells the person's own words from what an agent host, or Xingxi, has put among them."""

import re
from collections import defaultdict

# Named one by one, since a person's own markup can have a <task-list> or a <git-hook>.
HOST_TAGS = [
    "xingxi-context",
    # Claude Code
    "system-reminder|ide_[a-z_]{1,40}|command-(?:name|message|args|contents)|local-command-[a-z]{1,20}",
    "bash-(?:input|stdout|stderr|exit-code)|(?:task|agent|bash)-notification|(?:agent|teammate|cross-session)-message",
    "(?:user-prompt-submit|session-(?:start|end)|(?:pre|post)-tool-use|(?:pre|post)-compact|(?:subagent-)?stop)-hook",
    # Codex
    "environment_context|user_instructions|user_shell_command|turn_aborted|subagent_notification|hook_prompt",
    "codex_internal_context|goal_context|recommended_plugins|agent_message_board_notification|collaboration_mode",
    "(?:apps|plugins|skills)_instructions|permissions instructions",
    # Gemini CLI
    "hook_context|session_context|state_snapshot",
]
TAG = re.compile(rf"<(?P<closes>/?)(?P<name>{'|'.join(HOST_TAGS)})(?:\s[^<>]*+)?>")
# What hosts add with no tag of their own. Each is tied to the start, or cannot fail once begun, to keep time linear.
UNTAGGED = [
    r"^\[Request interrupted by user[^\]\n]{0,40}\]",
    r"\A# AGENTS\.md instructions[^\n]*+\s*+<INSTRUCTIONS>.*?</INSTRUCTIONS>",
    r"\A<skill>\s*+<name>[^<]*+</name>\s*+<path>.*</skill>",
    r"\A# (?:Context from my IDE setup|Files mentioned by the user):.*?^## My request(?: for Codex)?:",
    r"\A(?:<image name=[^<>]*+>|</image>)\Z",
    r"^--- Content from referenced files ---.*?(?:--- End of content ---|\Z)",
    r"\AHere is (?:a summary of changes in )?the user's editor context(?: as a JSON object|, in JSON format)\..*",
    r"\AThis is the Gemini CLI\. We are setting up the context.*",
    r"\AI ran the following shell command:\n```sh\n.*",
    r"\A\[(?:SYSTEM|AUTOMATED) (?:NOTIFICATION|NOTICE|MESSAGE|EVENT)\b[^\]\n]{0,80}\].*",
    r"\A(?:Subagent)?Stop hook feedback:\n.*",
    r"\AThis session is being continued from a previous conversation that ran out of context\..*",
    r"\ASystem: (?:Please continue\.\Z|Potential loop detected.*)",
]
HOST_TEXT = re.compile("|".join(UNTAGGED), re.DOTALL | re.MULTILINE)

# A reply to one of Xingxi's notices. A code's shape is unlike any word's, so that "keep this" stays a prompt.
DECISION = re.compile(r"[\s`'\"“]*(?P<verb>keep|drop)\s+(?P<code>[2-9][a-z][a-z0-9]{2})[\s`'\"”.。!]*", re.IGNORECASE)

COMMAND = re.compile(r"/([A-Za-z][A-Za-z0-9_:.-]*+(?!\S)|[\u4e00-\u9fff]{1,8}(?=\s))")
PATH = re.compile(
    r"(?:bin|boot|etc|home|lib|media|mnt|opt|proc|root|sbin|srv|sys|tmp|usr|var|Applications|Library|Users|Volumes)[.:]?"
    r"|.*\.(?:html?|php|[jt]sx?|css|json|xml|ya?ml|toml|txt|md|ico|png|py|sh|log)[.:]?"
)
# What follows a route that a sentence is about, as in "/health returns 500". In doubt, nothing is cut.
PREDICATE = re.compile(
    r"\s++(?:(?:endpoint|route|page) )?"
    r"(?:(?:is|was|has|does|did|should)(?:n['’]t)?|must|will|won['’]t|can['’]t|cannot|still"
    r"|(?:return|give|throw|fail|show|take|need|keep|hang|redirect|break|work|time)s|returned|failed|crashe[sd])\b"
    r"|\s++(?:这个)?(?:接口|页面|路由|返回|报错|打不开)"
)
# Built-in commands whose arguments set up the host, and say nothing about the work.
SETTINGS_COMMAND = re.compile(
    r"add-dir|agents|approvals|auth|cd|chat|color|config|context|copy|cost|dir|directory|editor|effort|exit|export"
    r"|extensions|fast|help|hooks|ide|keybindings|login|logout|mcp|model|output-style|permissions|personality|plugins?"
    r"|privacy-settings|quit|rename|restore|resume|rewind|sandbox|settings|skills|stats|status|statusline"
    r"|terminal-setup|theme|tools|usage|vim|voice"
)


def extract_user_words(prompt: str) -> str:
    """What the person said in a prompt: the same whether a hook received it or a log recorded it."""
    rest, blocks = _split_blocks(prompt)
    typed = HOST_TEXT.sub("", rest.strip()).strip()
    if not typed and (arguments := blocks.get("command-args")):
        # Put back as it was typed, which is how a hook receives it.
        name = blocks.get("command-name", "").strip().removeprefix("/").removesuffix(" (MCP)")
        typed = (f"/{name} " if name else "") + _split_blocks(arguments)[0].strip()
    return "" if DECISION.fullmatch(typed) else _strip_command(typed)


def _split_blocks(text: str) -> tuple[str, dict[str, str]]:
    """The text outside the host's blocks, and what each outermost block holds. A tag with no partner is text."""
    opened: dict[str, list[re.Match[str]]] = defaultdict(list)
    pairs: list[tuple[re.Match[str], re.Match[str]]] = []
    for tag in TAG.finditer(text):
        if text.endswith("`", 0, tag.start()) and text.startswith("`", tag.end()):
            continue  # It is being talked about.
        if not tag["closes"]:
            opened[tag["name"]].append(tag)
        elif opened[tag["name"]]:
            opening = opened[tag["name"]].pop()
            while pairs and pairs[-1][0].start() > opening.start():
                pairs.pop()
            if not pairs or pairs[-1][1].end() <= opening.start():
                pairs.append((opening, tag))
    starts = [0, *(closing.end() for _opening, closing in pairs)]
    ends = [*(opening.start() for opening, _closing in pairs), len(text)]
    rest = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return rest, {opening["name"]: text[opening.end() : closing.start()] for opening, closing in pairs}


def _strip_command(typed: str) -> str:
    if not (command := COMMAND.match(typed)) or PATH.fullmatch(command[1]) or PREDICATE.match(typed, command.end()):
        return typed
    return "" if SETTINGS_COMMAND.fullmatch(command[1]) else typed[command.end() :].strip()
