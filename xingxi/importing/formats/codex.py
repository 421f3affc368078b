"""Codex's logs, which can hold each message in three forms."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain
from typing import Any

from xingxi.importing.formats.host_logs import SubagentLogError, host_log, keep_own_words, unreadable
from xingxi.importing.formats.items import ImportItem
from xingxi.importing.formats.turns import MALFORMED, Json, RawTurn
from xingxi.importing.inputs.files import InputFile

ITEM_ROLES = {"UserMessage": "user", "AgentMessage": "assistant"}
EVENT_ROLES = {"user_message": "user", "agent_message": "assistant"}
TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")


class Form(Enum):
    ITEM = auto()
    OLDER_EVENT = auto()
    MODEL_INPUT = auto()  # Its `user` role also holds all that Codex injects, so it is the last resort.


@dataclass(frozen=True)
class Message:
    form: Form
    role: str
    text: str
    at: Any


class Transcript:
    """The messages that stand, each once."""

    def __init__(self, session_id: Any) -> None:
        self.session_id = session_id
        self.turns: list[RawTurn] = []
        self.last: Message | None = None
        self.times_said: Counter[tuple[str, str]] = Counter()
        self.without_twin: dict[tuple[str, str], list[Message]] = defaultdict(list)

    def add(self, message: Message) -> None:
        words = (message.role, message.text)
        waiting = self.without_twin[words]
        if waiting and waiting[-1].form != message.form and (waiting[-1] is self.last or waiting[-1].at == message.at):
            waiting.pop()
        elif message != self.last:
            waiting.append(message)
            self.last = message
            self.times_said[words] += 1
            # Older events have no id. This one is the same in every form, and however the log grows.
            key = hashlib.sha256(ascii((self.session_id, words, self.times_said[words])).encode()).hexdigest()[:32]
            self.turns.append((key, message.role, message.text, message.at))

    def take_back(self, prompts: int) -> None:
        self.last = None
        self.without_twin.clear()
        while self.turns and prompts > 0:
            prompts -= self.turns.pop()[1] == "user"


def is_line(line: Json) -> bool:
    return {"type", "payload"} <= line.keys() or {"id", "timestamp", "instructions"} <= line.keys()


def parse(file: InputFile, lines: Iterable[Json]) -> Iterator[ImportItem]:
    lines = iter(lines)
    first = next(lines)
    # Only the first header counts: a fork goes on to repeat its parent's.
    header = _read_header(first)
    if _is_subagent(header):
        raise SubagentLogError
    events = Transcript(header.get("id"))
    model_input = Transcript(header.get("id"))
    title = None
    for line in chain([first], lines):
        try:
            payload = line.get("payload", line)  # The earliest logs have no envelope.
            if message := _read_message(payload, line.get("timestamp")):
                (model_input if message.form is Form.MODEL_INPUT else events).add(message)
            elif payload.get("type") == "thread_rolled_back":
                events.take_back(payload["num_turns"])
                model_input.take_back(payload["num_turns"])
            elif payload.get("type") == "thread_name_updated":
                title = payload.get("thread_name")
        except MALFORMED:
            yield unreadable(line.get("timestamp"))
    # Until there is an answer, the events may simply not have been written yet.
    has_no_events = not events.times_said and any(role == "assistant" for role, _text in model_input.times_said)
    turns = (model_input if has_no_events else events).turns
    started = header.get("timestamp")
    yield host_log(
        "Codex",
        header.get("id"),
        turns,
        title=title,
        repository=_read_repository(header),
        started=started,
        branch=git.get("branch") if isinstance(git := header.get("git"), dict) else None,
        is_scripted=header.get("source") == "exec",
    )


def _read_header(line: Json) -> Json:
    header = line.get("payload", line)
    return header if isinstance(header, dict) and line.get("type") in ("session_meta", None) else {}


def _is_subagent(header: Json) -> bool:
    source = header.get("source")
    kinds = [header.get("thread_source"), *(source if isinstance(source, dict) else [source])]
    return "subagent" in kinds or "internal" in kinds


def _read_repository(header: Json) -> Any:
    git = header.get("git")
    return (isinstance(git, dict) and git.get("repository_url")) or header.get("cwd")


def _read_message(payload: Json, at: Any) -> Message | None:
    kind = payload.get("type")
    if kind in EVENT_ROLES:
        form = Form.OLDER_EVENT
        role = EVENT_ROLES[kind]
        texts = [payload["message"]]
    elif kind == "item_completed" and payload["item"]["type"] in ITEM_ROLES:
        form = Form.ITEM
        role = ITEM_ROLES[payload["item"]["type"]]
        texts = _read_texts(payload["item"])
    elif kind == "message" and payload["role"] in ("user", "assistant"):
        form = Form.MODEL_INPUT
        role = payload["role"]
        texts = _read_texts(payload)
    else:
        return None
    words = keep_own_words(role, texts)
    # An image alone is still a prompt when turns are counted back.
    return Message(form, role, "\n\n".join(words), at) if words or not any(texts) else None


def _read_texts(item: Json) -> list[str]:
    return [block["text"] for block in item["content"] if block["type"] in TEXT_BLOCKS]
