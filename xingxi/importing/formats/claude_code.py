"""Claude Code's logs, where most lines of type `user` are not the person."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from spaces.lib import limits
from xingxi.importing.formats.host_logs import SubagentLogError, host_log, keep_own_words, unreadable
from xingxi.importing.formats.items import ImportItem
from xingxi.importing.formats.turns import MALFORMED, Json, branch
from xingxi.importing.inputs.files import InputFile

MACHINE_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
REFUSAL = re.compile(r"The user doesn't want to proceed with this tool use\..*?the user said:\n(.+)", re.DOTALL)


def parse(file: InputFile, lines: Iterable[Json]) -> Iterator[ImportItem]:
    if file.name.name.startswith("agent-"):
        raise SubagentLogError
    openings: dict[Any, tuple[str, str, Any]] = {}  # the id, role and time of each turn's first line
    texts: dict[Any, dict[str, str]] = defaultdict(dict)  # by line, since a line can be written twice
    parents: dict[str, Any] = {}
    prompts: set[str] = set()
    wordless: dict[Any, Any] = {}  # the sessions of `user` lines that are not the person, by line
    changed: dict[str, None] = {}
    queue = Queue()
    own_title = ai_title = session_id = folder = git_branch = entry_point = None
    for line in lines:
        own_title = line.get("customTitle") or own_title
        ai_title = line.get("aiTitle") or ai_title
        folder = folder or line.get("cwd")
        git_branch = line.get("gitBranch") or git_branch
        entry_point = entry_point or line.get("entrypoint")
        try:
            changed |= dict.fromkeys(_read_changed_files(line, folder))
            if "uuid" in line and not line.get("isSidechain"):
                parent = line.get("parentUuid") or line.get("logicalParentUuid")
                parents.setdefault(line["uuid"], parent if isinstance(parent, str) else None)
            if line.get("type") == "queue-operation":
                line = queue.follow(line)
            if questions := "\n".join(_read_answers(line)):
                key = f"{line['uuid']}/asked"
                openings[key] = (key, "assistant", line.get("timestamp"))
                texts[key][key] = questions
            role = "assistant" if line.get("type") == "assistant" else "user"
            if text := "\n\n".join(keep_own_words(role, _read_texts(line))):
                session_id = session_id or line.get("sessionId")
                # The lines of one reply share its id.
                key = (role == "assistant" and line["message"].get("id")) or line["uuid"]
                openings.setdefault(key, (line["uuid"], role, line.get("timestamp")))
                texts[key][line["uuid"]] = text
                prompts |= {line["uuid"]} if line["type"] == "user" and "toolUseResult" not in line else set()
                queue.note(line, text)
            elif line.get("type") == "user":
                wordless[line.get("uuid")] = line.get("sessionId")
        except MALFORMED:
            yield unreadable(line.get("uuid"))
    left = _rewound(parents, prompts) | queue.repeats
    turns = [
        (uuid, role, "\n\n".join(dict.fromkeys(texts[key].values())), at)
        for key, (uuid, role, at) in openings.items()
        if uuid.removesuffix("/asked") not in left
    ]
    session_id = session_id if openings else next(iter(wordless.values()), None)
    log = host_log(
        "Claude Code",
        session_id,
        turns,
        title=own_title or ai_title,
        repository=folder,
        branch=git_branch,
        is_scripted=str(entry_point).startswith("sdk"),
    )
    left_out = frozenset(wordless.keys() - openings.keys() | queue.repeats)
    yield replace(log, left_out=left_out, changed_files=tuple(changed))


class Queue:
    """The prompts that were typed while the agent worked. An older log has them only as they leave its queue."""

    def __init__(self) -> None:
        self.waiting: list[Any] = []
        self.taken: dict[str, str] = {}  # their texts, by id
        self.attached: set[str] = set()  # the texts that a newer log has in a line of their own as well

    @property
    def repeats(self) -> set[str]:
        return {key for key, text in self.taken.items() if text in self.attached}

    def follow(self, line: Json) -> Json:
        """Return the operation as a line that holds its prompt, if the agent took one in."""
        if line["operation"] == "enqueue":
            self.waiting.append(line.get("content"))
            return line
        prompt = line.get("content") or next(iter(self.waiting), None)
        self.waiting = [] if line["operation"] == "popAll" else [each for each in self.waiting if each != prompt]
        if not prompt or line["operation"] != "remove" or line.get("reason") not in (None, "absorbed_mid_turn"):
            return line
        key = hashlib.sha256(ascii((line.get("timestamp"), prompt)).encode()).hexdigest()[:32]
        return line | {"type": "attachment", "uuid": key, "attachment": {"type": "queued_command", "prompt": prompt}}

    def note(self, line: Json, text: str) -> None:
        if "operation" in line:
            self.taken[line["uuid"]] = text
        elif line["type"] == "attachment":
            self.attached.add(text)


def _read_changed_files(line: Json, folder: Any) -> Iterator[str]:
    """Yield the file that a tool has changed, if the line is its result and the file is under the session's folder."""
    result = line.get("toolUseResult")
    if isinstance(result, dict) and "structuredPatch" in result:
        with suppress(TypeError, ValueError, KeyError):
            path = PureWindowsPath(result["filePath"]).relative_to(folder)  # It takes either separator.
            yield limits.make_storable(path.as_posix())[-limits.REFERENCE :]


def _rewound(parents: dict[str, Any], prompts: set[str]) -> set[str]:
    """Prompts that the person went back on, and all that followed them. Tool calls branch too, and are not that."""
    visible = set(branch(parents))
    forks = {parents[prompt] for prompt in prompts & visible} - {None}
    left: set[str] = set()
    for line, parent in parents.items():
        if line not in visible and (parent in left or (line in prompts and parent in forks)):
            left.add(line)
    return left


def _read_texts(line: Json) -> list[str]:
    kind = line.get("type")
    if kind not in ("user", "assistant", "attachment") or any(line.get(flag) for flag in MACHINE_FLAGS):
        return []
    if kind == "assistant":
        content = "" if line["message"].get("model") == "<synthetic>" else line["message"]["content"]
    elif not _is_from_person(line):
        content = ""
    elif kind == "user":
        content = _read_reply_to_tool(line) or line["message"]["content"]
    else:
        content = line["attachment"]["prompt"] if _is_typed_in_mid_turn(line["attachment"]) else ""
    return [content] if isinstance(content, str) else [block["text"] for block in content if block["type"] == "text"]


def _read_answers(line: Json) -> dict[str, str]:
    """Return the person's answers to the agent's questions, by question."""
    result = line.get("toolUseResult")
    if not isinstance(result, dict) or "questions" not in result or line.get("isSidechain"):
        return {}
    return result.get("answers") or {}


def _read_reply_to_tool(line: Json) -> str:
    """Return what the person put into a tool's result: answers, or their reason for refusing the call."""
    content = line["message"]["content"]
    failures = [block["content"] for block in content if isinstance(block, dict) and block.get("is_error")]
    reasons = [found[1] for failure in failures if (found := REFUSAL.match(str(failure)))]
    return "\n".join([*_read_answers(line).values(), *reasons])


def _is_typed_in_mid_turn(attachment: Json) -> bool:
    """Notices of finished tasks, and other agents' messages, wait in the same queue as the person's prompts."""
    is_prompt = attachment.get("type") == "queued_command" and attachment.get("commandMode") in (None, "prompt")
    return is_prompt and not attachment.get("isMeta") and _is_from_person(attachment)


def _is_from_person(entry: Json) -> bool:
    return (entry.get("origin") or {}).get("kind") in (None, "human")
