"""Codex's logs, which can hold each message in three forms."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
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
TIMED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")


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
    inherited_from: str = ""  # the session whose turn a fork repeats


class Lineage:
    """The sessions that a fork comes from. It repeats their turns under its own date, but with their ids."""

    def __init__(self, header: Json) -> None:
        self.is_fork = bool(header.get("forked_from_id"))
        self.own_id = str(header.get("id"))
        self.ancestors = {str(header.get("forked_from_id"))}
        self.turn_id = ""

    def follow(self, line: Json, payload: Json) -> None:
        if line.get("type") == "session_meta":
            self.ancestors.add(str(payload.get("id")))
        self.turn_id = payload.get("turn_id") or self.turn_id

    def trace(self, message: Message) -> Message:
        """Return a message with the session and the time in which it was first said. A UUIDv7 begins with its time."""
        if not (self.is_fork and TIMED_ID.match(self.turn_id) and self.turn_id < self.own_id):
            return message
        session_id = max((each for each in self.ancestors if each < self.turn_id), default=min(self.ancestors))
        return replace(message, inherited_from=session_id, at=int(self.turn_id[:13].replace("-", ""), 16))


class Transcript:
    """The messages that stand, each once."""

    def __init__(self, session_id: Any) -> None:
        self.session_id = session_id
        self.turns: list[RawTurn] = []
        self.not_own: set[str] = set()  # the ids that inherited turns would have as this session's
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
            key = self.make_key(message.inherited_from or self.session_id, words)
            self.turns.append((key, message.role, message.text, message.at))
            if message.inherited_from:
                self.not_own.add(self.make_key(self.session_id, words))

    def make_key(self, session_id: Any, words: tuple[str, str]) -> str:
        """Older events have no id. This one is the same in every form, and however the log grows."""
        return hashlib.sha256(ascii((session_id, words, self.times_said[words])).encode()).hexdigest()[:32]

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
    lineage = Lineage(header)
    title = None
    for line in chain([first], lines):
        try:
            payload = line.get("payload", line)  # The earliest logs have no envelope.
            lineage.follow(line, payload)
            if message := _read_message(payload, line.get("timestamp")):
                (model_input if message.form is Form.MODEL_INPUT else events).add(lineage.trace(message))
            elif payload.get("type") == "thread_rolled_back":
                events.take_back(payload["num_turns"])
                model_input.take_back(payload["num_turns"])
            elif payload.get("type") == "thread_name_updated":
                title = payload.get("thread_name")
        except MALFORMED:
            yield unreadable(line.get("timestamp"))
    # Until there is an answer, the events may simply not have been written yet.
    has_no_events = not events.times_said and any(role == "assistant" for role, _text in model_input.times_said)
    transcript = model_input if has_no_events else events
    started = header.get("timestamp")
    log = host_log(
        "Codex",
        header.get("id"),
        transcript.turns,
        title=title,
        repository=_read_repository(header),
        started=started,
        branch=git.get("branch") if isinstance(git := header.get("git"), dict) else None,
        is_scripted=header.get("source") == "exec",
    )
    turns = [replace(turn, has_unique_id=bool(header.get("id"))) for turn in log.turns]
    yield replace(log, turns=turns, left_out=frozenset(transcript.not_own))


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
